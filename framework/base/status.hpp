// How a case ended, and what it was doing at the time.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <map>
#include <string_view>

namespace kerf {

enum class Status { ok, skipped, wrong, failed, crashed, timeout };

constexpr auto spellings(Status /*tag*/) {
  return std::to_array<std::string_view>(
      {"ok", "skipped", "wrong", "failed", "crashed", "timeout"});
}

constexpr bool is_broken(Status status) {
  return status != Status::ok && status != Status::skipped;
}

// The failures that kerf reacts to in a way of their own. A message only explains one to people.
enum class Failure {
  other,
  no_device_memory,
  write_outside_buffer,
  not_a_library,
  library_absent,
  dependency_absent,  // the library is there, but one that it needs is not
  shard_absent
};

constexpr auto spellings(Failure /*tag*/) {
  return std::to_array<std::string_view>({"other", "no_device_memory", "write_outside_buffer",
                                          "not_a_library", "library_absent", "dependency_absent",
                                          "shard_absent"});
}

using StatusCounts = std::map<Status, std::size_t>;

enum class Phase : std::uint8_t {
  start,
  driver,
  plugin,
  timer,
  setup,
  build,
  reset,
  run,
  verify,
  teardown,
  reset_or_run  // as a worker reports the iterations that are timed
};

// Each completes "crashed in ...".
constexpr auto spellings(Phase /*tag*/) {
  return std::to_array<std::string_view>(
      {"start-up", "the driver's start-up", "the plugin's loading", "the timer check", "setup",
       "the kernel compiler", "reset", "run", "verify", "teardown", "reset or run"});
}

}  // namespace kerf
