#include "gate/judging.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <functional>
#include <utility>

#include "core/order_statistics.hpp"
#include "core/spelling.hpp"

namespace kerf {
namespace {

constexpr double least_count = 1e-9;

const Metric* find_metric(const Launch& launch, const std::string& name) {
  const auto found = std::find_if(launch.metrics.begin(), launch.metrics.end(),
                                  [&](const Metric& metric) { return metric.name == name; });
  return found == launch.metrics.end() ? nullptr : &*found;
}

const Metric* find_metric(const Result& result, const std::string& name) {
  return result.launches.empty() ? nullptr : find_metric(result.launches.back(), name);
}

std::optional<double> value_of(const Result& result, const Launch& launch,
                               const std::string& name) {
  if (name == time_metric) return time_on(result.clock, launch.medians);
  if (name == enqueue_metric) return launch.medians.enqueue_ns;
  const Metric* metric = find_metric(launch, name);
  if (metric == nullptr) return std::nullopt;
  return metric->value;
}

Context full_context(const Run& run, const Result& result) {
  Context context = result.context;
  context.insert(run.context.begin(), run.context.end());
  context["driver_version"] = result.device.driver_version;
  context["clock"] = to_string(result.clock);
  for (const char* bookkeeping : {"default_branch", "icd", "plugin"}) context.erase(bookkeeping);
  return context;
}

}  // namespace

std::vector<double> launch_values(const Result& result, const std::string& metric, Launches which) {
  std::vector<double> values;
  if (result.status != Status::ok) return values;
  const Metric* counter = find_metric(result, metric);
  const bool turned = counter != nullptr && counter->better == Better::higher;
  for (const Launch& launch : result.launches) {
    if (which != Launches::all && launch.confirmation != (which == Launches::confirming)) continue;
    auto value = value_of(result, launch, metric);
    if (!value) continue;
    // A counter that leaves zero, or a rate that reaches it, has changed more than any other.
    if (counter != nullptr) value = std::max(*value, least_count);
    values.push_back(turned ? 1 / *value : *value);
  }
  return values;
}

Comparison start_comparison(const Result& result, const std::string& metric, const Policy& policy) {
  const Terms terms = terms_for(policy, result.definition.name, result.device, metric);
  Comparison comparison{.case_name = result.definition.name,
                        .device_name = device_name(result.device.id),
                        .driver_version = result.device.driver_version,
                        .result = result.id,
                        .metric = metric,
                        .muted = terms.muted,
                        .threshold = terms.threshold};
  if (const Metric* counter = find_metric(result, metric)) comparison.unit = counter->unit;
  std::vector<double> values;
  for (const Launch& launch : result.launches) {
    if (const auto value = value_of(result, launch, metric)) values.push_back(*value);
  }
  if (result.status == Status::ok && !values.empty()) comparison.value = median(values);
  return comparison;
}

void widen_for_shared_cores(Comparison& comparison, const Result& result, double base,
                            const Policy& policy) {
  if (comparison.metric != enqueue_metric || result.device.type != DeviceType::cpu) return;
  if (terms_for(policy, comparison.case_name, result.device, comparison.metric).chosen) return;
  comparison.threshold = std::max(comparison.threshold, std::min(9.0, 500e3 / std::max(base, 1.0)));
}

// A virtual core whose sibling another guest has taken runs about 1.5 times slower, for minutes.
double unseen_noise(const Run& run, const Result& result, const std::string& metric) {
  if (const Metric* count = find_metric(result, metric); count != nullptr && count->unit != "ns") {
    const std::vector<double> values = launch_values(result, metric);
    if (std::adjacent_find(values.begin(), values.end(), std::not_equal_to()) == values.end())
      return 0;
  }
  return result.device.type == DeviceType::cpu && run.context.contains("virtual_machine") ? 0.7 : 0;
}

void conclude(Comparison& comparison, const Result& fresh, const Finding& finding) {
  const Metric* counter = find_metric(fresh, comparison.metric);
  const bool turned = counter != nullptr && counter->better == Better::higher;
  const auto back = [&](double value) { return turned && value > 0 ? 1 / value : value; };
  comparison.verdict = finding.verdict;
  comparison.base = back(finding.base);
  if (counter != nullptr && comparison.base < 2 * least_count) comparison.base = 0;
  comparison.ratio = back(finding.ratio);
  if (finding.interval) {
    comparison.ratio_low = back(turned ? finding.interval->high : finding.interval->low);
    comparison.ratio_high = back(turned ? finding.interval->low : finding.interval->high);
  }
  comparison.detectable = finding.detectable;
  comparison.basis = finding.basis == Basis::history ? "history"
                     : finding.basis == Basis::pairs ? "pairs"
                                                     : "launches";
}

Settled settle_by_status(const Result* base, const Result& fresh, const Policy& policy) {
  const bool was_ok = base != nullptr && base->status == Status::ok;
  if (fresh.status == Status::ok && was_ok) return {};
  if (fresh.status == Status::skipped && !was_ok) return {.settled = true};
  Comparison comparison = start_comparison(fresh, time_metric, policy);
  if (is_broken(fresh.status)) {
    comparison.verdict = Verdict::broken;
    comparison.message = fmt::format("{}: {}", to_string(fresh.status), fresh.message);
  } else if (fresh.status == Status::skipped) {
    comparison.verdict = Verdict::missing;
    comparison.message = "it was ok, and is now skipped: " + fresh.message;
  } else {
    comparison.verdict = Verdict::added;
    if (base != nullptr) comparison.message = "its base is " + to_string(base->status);
  }
  if (was_ok) {
    comparison.base = time_on(base->clock, medians_of(*base));
    comparison.base_result = base->id;
  }
  return {true, comparison};
}

Comparison missing_comparison(const Result& base, const std::string& message,
                              const Policy& policy) {
  Comparison comparison = start_comparison(base, time_metric, policy);
  comparison.base_result = std::exchange(comparison.result, 0);
  comparison.base = std::exchange(comparison.value, std::nullopt);
  comparison.verdict = Verdict::missing;
  comparison.message = message;
  return comparison;
}

void refuse_clocks(Comparison& comparison, Clock base, Clock fresh) {
  comparison.verdict = Verdict::inconclusive;
  comparison.message = fmt::format("not compared: the base is {} time, and this is {} time",
                                   to_string(base), to_string(fresh));
}

bool should_have_run(const Selector& fresh_selector, const Run& fresh, const Run& earlier,
                     const Result& base) {
  // A value that only `--param` gave is not one of the plugin's own cases.
  const auto& repeated = fresh.selection.params;
  for (const ParamOverride& change : earlier.selection.params) {
    const bool again = std::any_of(repeated.begin(), repeated.end(),
                                   [&](const auto& other) { return other.name == change.name; });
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

void explain(Comparison& comparison, const Run& base_run, const Result& base, const Run& fresh_run,
             const Result& fresh) {
  comparison.base_result = base.id;
  comparison.changes = context_changes(base_run, base, fresh_run, fresh);
  if (comparison.metric == time_metric) {
    comparison.moved = moved_metrics(median_metrics(base), median_metrics(fresh));
  }
}

int Groups::of(const Comparison& comparison) {
  const std::string key = fmt::format("{}\n{}\n{}", comparison.device_name,
                                      comparison.driver_version, comparison.metric);
  return numbers_.emplace(key, static_cast<int>(numbers_.size())).first->second;
}

}  // namespace kerf
