#include "device/queue.hpp"

#include "core/error.hpp"
#include "core/limits.hpp"
#include "core/text.hpp"

namespace kerf {

void check_command_count(std::size_t count) {
  if (count <= limits::commands_in_callback) return;
  throw CaseError(Status::failed, "one callback issued more than the limit of {} commands",
                  limits::commands_in_callback);
}

void refuse_kernel_name(const std::string& name, const std::vector<std::string>& known) {
  throw CaseError(Status::failed, "the program has no kernel named '{}'; it has: {}", name,
                  known.empty() ? "none" : join(known, ", "));
}

}  // namespace kerf
