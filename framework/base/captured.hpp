// What `kerf capture` has found of a program's dispatches.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace kerf {

// One kernel with one grid and arrays of the same sizes; or one recorded dispatch of that.
struct CapturedKernel {
  enum class Replay { none, untried, verified, unchecked, failed };

  std::string name;  // of its case
  std::string grid;
  std::string device;  // as its driver reports it
  std::uint64_t dispatches = 0;
  std::optional<double> program_ns;  // the median of its latest dispatches
  double program_low_ns = 0;         // their first and last decile
  double program_high_ns = 0;
  double share = 0;  // of all kernels' time
  bool scalars_vary = false;
  Replay replay = Replay::none;
  std::optional<double> replay_ns;
  bool is_on_cpu = false;  // known once it is replayed
  std::string remark;
};

}  // namespace kerf
