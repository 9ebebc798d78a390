#include "worker/device/queue.hpp"

#include <algorithm>

#include "base/error.hpp"
#include "base/limits.hpp"
#include "base/text.hpp"
#include "worker/device/backends.hpp"
#include "worker/device/commands.hpp"

namespace kerf {

std::string Queue::other_backend_in_use() const {
  for (const Backend& each : backend_table) {
    if (each.names.key != device().id.backend && each.is_in_use())
      return fmt::format("it uses {}", each.names.title);
  }
  return {};
}

Tracer& Queue::tracer() { throw Error("this back end has no tracer"); }

std::vector<Metric> Queue::count(const std::function<void()>& /*reset*/,
                                 const std::function<void()>& /*run*/) {
  throw Error("only the CUDA back end reads them; on an NVIDIA card, use --backend cuda");
}

void refuse_kernel_name(const std::string& name, const std::vector<std::string>& known) {
  throw CaseError(Status::failed, "the program has no kernel named '{}'; it has: {}", name,
                  known.empty() ? "none" : join(known, ", "));
}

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
