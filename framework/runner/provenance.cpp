#include "runner/provenance.hpp"

#include <fmt/core.h>

#include <random>

#include "base/shards.hpp"
#include "base/system/machine.hpp"

namespace kerf {

void add_provenance(Run& run) {
  run.started_at = utc_text(std::chrono::system_clock::now());
  if (run.key.empty()) {
    std::random_device entropy;
    run.key = fmt::format("{}{:08x}{:08x}{:08x}{:08x}", own_key_prefix, entropy(), entropy(),
                          entropy(), entropy());
  }
  run.context["kerf_version"] = kerf_version();
  if (run.kind != RunKind::imported) run.context[method_key] = present_method;
  if (!run.context.contains("host")) run.context.merge(machine_context());
}

}  // namespace kerf
