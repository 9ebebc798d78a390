#include "verdict/gate/judging.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <functional>

#include "base/branches.hpp"
#include "base/spelling.hpp"

namespace kerf {
namespace {

Context full_context(const Run& run, const Result& result) {
  Context context = result.context;
  context.insert(run.context.begin(), run.context.end());
  context["driver_version"] = result.device.driver_version;
  context["clock"] = to_string(result.clock);
  for (const char* bookkeeping :
       {default_branch_key, checkout_key, joined_files_key, "icd", "plugin"})
    context.erase(bookkeeping);
  return context;
}

}  // namespace

void widen_for_rough_enqueue(Comparison& comparison, const Result& result, double base,
                             const Policy& policy) {
  if (comparison.metric != enqueue_metric || result.device.type != DeviceType::cpu) return;
  if (terms_for(policy, comparison.case_name, result.device, comparison.metric).chosen) return;
  comparison.threshold = std::max(comparison.threshold, std::min(9.0, 500e3 / std::max(base, 1.0)));
}

// A virtual core whose sibling another guest has taken runs about 1.5 times slower, for minutes.
double unseen_noise(const Run& run, const Result& result, const std::string& metric) {
  if (const Metric* count = find_metric(result, metric); count != nullptr && count->unit != "ns") {
    const std::vector<double> values = measured_values(result, metric);
    if (std::adjacent_find(values.begin(), values.end(), std::not_equal_to()) == values.end())
      return 0;
  }
  return result.device.type == DeviceType::cpu && run.context.contains("virtual_machine") ? 0.7 : 0;
}

bool should_have_run(const Selector& fresh_selector, const Run& fresh, const Run& earlier,
                     const Result& base) {
  // A value that only `--param` gave is not one of the plugin's own cases.
  const auto& repeated = fresh.selection.params;
  for (const ParamOverride& change : earlier.selection.params) {
    const bool again =
        std::ranges::any_of(repeated, [&](const auto& other) { return other.name == change.name; });
    if (!again && find_param(base.definition.params, change.name) != nullptr) return false;
  }
  const auto& devices = fresh.selection.devices;
  if (fresh.kind == RunKind::imported &&
      std::count(devices.begin(), devices.end(), device_name(base.device.id)) == 0) {
    return false;  // an import names its devices in full
  }
  return fresh_selector.covers(base.definition, base.device);
}

std::vector<ContextChange> context_changes(const Run& base_run, const Result& base,
                                           const Run& fresh_run, const Result& fresh) {
  Context before = full_context(base_run, base);
  Context after = full_context(fresh_run, fresh);
  for (const auto& entry : after) before.try_emplace(entry.first);
  std::vector<ContextChange> changes;
  for (const auto& [key, value] : before) {
    if (after[key] != value) changes.push_back({key, value, after[key]});
  }
  return changes;
}

int Groups::of(const Comparison& comparison) {
  const std::string key = fmt::format("{}\n{}\n{}", comparison.device_name,
                                      comparison.driver_version, comparison.metric);
  return numbers_.emplace(key, static_cast<int>(numbers_.size())).first->second;
}

}  // namespace kerf
