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

// How the message of a skip begins if the driver has found no memory.
inline constexpr std::string_view short_of_memory = "too little device memory";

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
  teardown
};

// Each completes "crashed in ...".
constexpr auto spellings(Phase /*tag*/) {
  return std::to_array<std::string_view>(
      {"start-up", "the driver's start-up", "the plugin's loading", "the timer check", "setup",
       "the kernel compiler", "reset", "run", "verify", "teardown"});
}

}  // namespace kerf
