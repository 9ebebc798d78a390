#include "worker/device/queue.hpp"

#include "base/error.hpp"
#include "base/text.hpp"
#include "worker/device/backends.hpp"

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

}  // namespace kerf
