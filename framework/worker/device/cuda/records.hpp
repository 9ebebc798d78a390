// Reads CUPTI's activity records, which the GPU stamps as each kernel, copy or fill starts and
// ends.
#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "worker/device/commands.hpp"

namespace kerf::cuda {

// CUPTI's numbers for them.
enum class RecordKind : std::uint32_t {
  copy = 1,
  fill = 2,
  kernel = 10,
  copy_between_cards = 22,
  wait = 38
};

class Records {
 public:
  void read(const std::byte* record);
  void note_dropped() { dropped_ = true; }
  void clear();

  // Waits count only if they began before `end_ns`, on the records' clock.
  void move_into(Trace& trace, std::uint64_t end_ns);

 private:
  const Label& label_of(const char* symbol, const Dispatch& call);

  std::map<std::uint32_t, std::vector<std::pair<Stamps, const Label*>>> by_device_;
  std::vector<Stamps> waits_;
  std::map<std::string, Label, std::less<>> kernels_;  // by their symbols
  bool dropped_ = false;
};

// Without its return type and parameters: "fill<float>".
std::string kernel_name(const char* symbol);

}  // namespace kerf::cuda
