#include "base/run.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <ctime>

namespace kerf {

bool any_fails_run(const std::vector<Fault>& faults) {
  return std::ranges::any_of(faults, [](const Fault& fault) { return fault.fails_run; });
}

std::string utc_text(std::chrono::system_clock::time_point time) {
  const auto seconds = std::chrono::floor<std::chrono::seconds>(time);
  const std::time_t whole = std::chrono::system_clock::to_time_t(seconds);
  std::tm parts{};
  gmtime_r(&whole, &parts);
  std::array<char, 32> text{};
  std::strftime(text.data(), text.size(), "%Y-%m-%dT%H:%M:%S", &parts);
  return fmt::format("{}.{:03}Z", text.data(), (time - seconds) / std::chrono::milliseconds(1));
}

std::string_view kerf_version() { return KERF_VERSION; }

}  // namespace kerf
