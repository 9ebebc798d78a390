// What `kerf tune` finds for one problem on one device.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "base/case.hpp"
#include "base/status.hpp"

namespace kerf {

// One launch of one setting, during the search.
struct Evaluation {
  std::string case_name;
  std::vector<Param> setting;
  Status status = Status::ok;
  std::string message;            // why it is not ok
  std::optional<double> time_ns;  // only if it is ok
  bool dropped = false;           // as clearly slow, after a few samples
};

// A setting that took turns with the winner.
struct Finalist {
  std::size_t evaluation = 0;  // its position among them
  double ratio = 1;            // its time over the winner's
  double ratio_low = 1;
  double ratio_high = 1;
  std::size_t pairs = 0;
  bool is_level = false;  // it was not shown to be slower
};

// Its figures are from launches that had no part in choosing it.
struct Winner {
  std::size_t evaluation = 0;
  double time_ns = 0;
  double time_low_ns = 0;
  double time_high_ns = 0;
  bool verified = false;
  std::string build_options;
  std::vector<Finalist> others;  // the fastest first
};

struct Tuning {
  std::int64_t id = 0;  // 0 until it is stored
  std::string problem;  // the cases' name without their settings
  std::string device;
  std::string driver_version;
  std::string started_at;
  std::string strategy;
  std::string seed;
  std::string fingerprint;  // of the code and the axes: a search resumes only under the same one
  double settings = 0;      // before constraints
  std::vector<Evaluation> evaluations;  // the default setting first
  std::optional<Winner> winner;         // none if no setting works, or if the search was stopped
};

}  // namespace kerf
