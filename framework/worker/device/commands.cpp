#include "worker/device/commands.hpp"

#include <algorithm>

#include "base/error.hpp"
#include "base/limits.hpp"

namespace kerf {

void Trace::add(std::vector<std::pair<Stamps, const Label*>> commands) {
  if (commands.empty()) return;
  std::ranges::stable_sort(commands, {}, [](const auto& each) { return each.first.start_ns; });
  const std::uint64_t first = commands.front().first.start_ns;
  const std::uint64_t shift = stamps.empty() || first == 0 ? 0 : stamps.front().start_ns - first;
  std::uint64_t busy_until = 0;
  for (const auto& [own, label] : commands) {
    if (const std::uint64_t shared_until = std::min(busy_until, own.end_ns);
        shared_until > own.start_ns)
      overlap_ns += static_cast<double>(shared_until - own.start_ns);
    busy_until = std::max(busy_until, own.end_ns);
    stamps.push_back({own.start_ns + shift, own.end_ns + shift});
    labels.push_back(label);
  }
  check_command_count(stamps.size());
}

void check_command_count(std::size_t count) {
  if (count <= limits::commands_in_callback) return;
  throw CaseError(Status::failed, "one callback issued more than the limit of {} commands",
                  limits::commands_in_callback);
}

}  // namespace kerf
