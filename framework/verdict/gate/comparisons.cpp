#include "verdict/gate/comparisons.hpp"

#include <algorithm>
#include <functional>
#include <utility>

#include "base/comparison.hpp"
#include "base/context.hpp"
#include "base/order_statistics.hpp"
#include "base/program_cases.hpp"
#include "base/spelling.hpp"

namespace kerf {
namespace {

using Why = Reason::Kind;

Comparison start(const Result& result, const std::string& metric, const Policy& policy) {
  const Terms terms = terms_for(policy, result.definition.name, result.device, metric);
  Comparison comparison{{result.definition.name, device_name(result.device.id),
                         result.device.driver_version, metric, result.id}};
  comparison.threshold = terms.threshold;
  comparison.muted = terms.muted;
  const Metric* counter = find_metric(result, metric);
  comparison.is_figure = counter != nullptr && is_figure(result, *counter);
  comparison.is_kernel = has_tag(result.definition, kernel_tag);
  if (auto values = measured_values(result, metric); !values.empty())
    comparison.value = median(std::move(values));
  return comparison;
}

bool has_patterns(const Result& result) {
  return value_in(result.context, figures_key) == from_patterns;
}

bool has_other_unit(const Result& base, const Result& fresh, const std::string& metric) {
  const Metric* before = find_metric(base, metric);
  const Metric* now = find_metric(fresh, metric);
  return before != nullptr && now != nullptr && is_figure(base, *before) &&
         before->unit != now->unit;
}

bool launches_kernels(const Result& result) {
  const Metric* calls = find_metric(result, calls_metric);
  return calls != nullptr && calls->value > 0;
}

// It holds for both sides. A rule's direction wins over that of `fresh`.
void choose_scale(Comparison& comparison, const Result& base, const Metric& counter,
                  std::optional<Better> by_rule) {
  const std::vector<double> before = measured_values(base, comparison.metric);
  if (!before.empty()) comparison.base = median(before);
  const bool negated =
      (comparison.value != 0.0 ? comparison.value : comparison.base).value_or(0) < 0;
  const bool higher = by_rule.value_or(counter.better) == Better::higher;
  comparison.unit = counter.unit;
  comparison.scale = {negated, higher != negated,
                      !by_rule && !higher && !direction_of(counter.unit) &&
                          find_own_metric(counter.name) == nullptr && !has_patterns(base)};
}

// The statistics never saw a base on the other side of zero, so that stays as it was measured.
std::optional<double> base_off_scale(const Comparison& comparison, double scaled) {
  if (!comparison.scale) return scaled;
  const double sign = comparison.scale->negated ? -1 : 1;
  const double size = comparison.is_inverted() && scaled > 0 ? 1 / scaled : scaled;
  if (size >= 2 * least_count) return sign * size;
  return sign * comparison.base.value_or(0) >= 0 ? 0 : comparison.base;
}

}  // namespace

std::optional<Comparison> by_status(const Result* base, const Result& fresh, const Policy& policy) {
  const bool was_ok = base != nullptr && base->status == Status::ok;
  if (fresh.status == Status::skipped && (!was_ok || has_tag(fresh.definition, kernel_tag)))
    return std::nullopt;
  Comparison comparison = start(fresh, time_metric, policy);
  if (is_broken(fresh.status)) {
    comparison.verdict = Verdict::broken;
    comparison.reasons = {{Why::broken, {to_string(fresh.status), fresh.message}}};
  } else if (fresh.status == Status::skipped) {
    comparison.verdict = Verdict::missing;
    comparison.reasons = {{Why::now_skipped, {fresh.message}}};
  } else {
    comparison.verdict = Verdict::added;
    if (base != nullptr) comparison.reasons = {{Why::base_not_ok, {to_string(base->status)}}};
  }
  if (was_ok) {
    comparison.base = time_on(base->clock, medians_of(*base));
    comparison.base_result = base->id;
  }
  return comparison;
}

Comparison missing(const Result& base, Reason reason, const Policy& policy) {
  Comparison comparison = start(base, time_metric, policy);
  comparison.base_result = std::exchange(comparison.result, 0);
  comparison.base = std::exchange(comparison.value, std::nullopt);
  comparison.verdict = Verdict::missing;
  comparison.reasons = {std::move(reason)};
  return comparison;
}

std::vector<Comparison> open_comparisons(const Result& base, const Result& fresh,
                                         const Policy& policy) {
  std::vector<Comparison> comparisons;
  for (const std::string& metric : judged_metrics(policy, fresh)) {
    if (has_other_unit(base, fresh, metric)) continue;
    Comparison comparison = start(fresh, metric, policy);
    if (const Metric* counter = find_metric(fresh, metric))
      choose_scale(comparison, base, *counter,
                   terms_for(policy, fresh.definition.name, fresh.device, metric).better);
    if (comparison.value) comparisons.push_back(std::move(comparison));
  }
  return comparisons;
}

std::vector<Comparison> lost_figures(const Result& base, const Result& fresh,
                                     const Policy& policy) {
  std::vector<Comparison> lost;
  if (base.launches.empty()) return lost;
  const auto add = [&](const Metric& metric, Reason reason) {
    Comparison& made = lost.emplace_back(start(fresh, metric.name, policy));
    made.unit = metric.unit;
    made.base = metric.value;
    made.value.reset();
    made.base_result = base.id;
    made.verdict = Verdict::missing;
    made.reasons = {std::move(reason)};
  };
  for (const Metric& metric : base.launches.back().metrics) {
    const Metric* now = find_metric(fresh, metric.name);
    // A pattern that finds nothing breaks its case, so one that is gone was taken out on purpose.
    if (now == nullptr && is_figure(base, metric) && !has_patterns(base))
      add(metric, {Why::figure_lost});
    if (has_other_unit(base, fresh, metric.name))
      add(metric, {Why::other_unit, {metric.unit, now->unit}});
    // Its transfers alone would pass for a great gain.
    if (metric.name == calls_metric && has_tag(base.definition, program_tag) && now != nullptr &&
        launches_kernels(base) && !launches_kernels(fresh))
      add(metric, {Why::no_kernel});
  }
  return lost;
}

bool hold_against(Comparison& comparison, const Measured& base, const Measured& fresh) {
  comparison.base_result = base.result.id;
  comparison.changes = context_changes(base.run, base.result, fresh.run, fresh.result);
  if (comparison.metric != time_metric) return true;
  comparison.moved = moved_metrics(median_metrics(base.result), median_metrics(fresh.result));
  if (base.result.clock == fresh.result.clock) return true;
  comparison.verdict = Verdict::missing;
  comparison.reasons = {
      {Why::other_clock, {to_string(base.result.clock), to_string(fresh.result.clock)}}};
  return false;
}

void conclude(Comparison& comparison, const Finding& finding) {
  const auto base = base_off_scale(comparison, *finding.base);
  static_cast<Finding&>(comparison) = finding;
  comparison.base = base;
  if (comparison.is_inverted()) {
    std::swap(comparison.ratio_low, comparison.ratio_high);
    for (auto* ratio : {&comparison.ratio, &comparison.ratio_low, &comparison.ratio_high}) {
      if (*ratio) *ratio = 1 / **ratio;
    }
  }
  if (comparison.has_changed() && comparison.scale && comparison.scale->is_assumed)
    comparison.reasons.push_back({Why::direction_assumed});
}

void settle_lone_enqueue(Comparison& enqueue) {
  if (enqueue.verdict == Verdict::inconclusive && !enqueue.suspect &&
      !is_beyond(enqueue, enqueue.threshold / 2))
    enqueue.verdict = Verdict::unchanged;
}

// A virtual core whose sibling another guest has taken runs about 1.5 times slower, for minutes.
// A count that is the same in every launch has no such noise.
double unseen_noise(const Measured& measured, const Comparison& comparison) {
  if (measured.result.device.type != DeviceType::cpu || !ran_in_virtual_machine(measured.run))
    return 0;
  const std::vector<double> values = measured_values(measured.result, comparison.metric);
  const bool is_exact = comparison.unit != "ns" &&
                        std::ranges::adjacent_find(values, std::not_equal_to()) == values.end();
  return is_exact ? 0 : 0.7;
}

bool SeriesSet::add(Comparison& comparison, std::vector<Night> earlier, const Measured& fresh,
                    bool has_had_other_driver) {
  const bool has_baseline = !earlier.empty() && !earlier.back().superseded;
  std::erase_if(earlier, [](const Night& night) { return !(night.value > 0); });
  const double value = on_scale(*comparison.value, comparison.scale);
  if (!has_baseline) {
    comparison.verdict = Verdict::added;
    return false;
  }
  if (earlier.empty() || earlier.back().superseded || !(value > 0)) {
    comparison.reasons = {{Why::zero_time}};
    return false;
  }
  // On a CPU the kernel's threads share cores with the one that enqueues, whose time then jumps
  // severalfold with the machine's load. So it counts only beyond tenfold or half a millisecond.
  const Device& device = fresh.result.device;
  if (comparison.metric == enqueue_metric && device.type == DeviceType::cpu &&
      !terms_for(policy_, comparison.case_name, device, enqueue_metric).chosen) {
    std::vector<double> values;
    for (const Night& night : earlier) {
      if (!night.flagged) values.push_back(night.value);
    }
    const double usual = values.empty() ? earlier.front().value : median(std::move(values));
    comparison.threshold = std::max(comparison.threshold, std::min(9.0, 500e3 / usual));
  }
  earlier.push_back({fresh.run.id, value, launch_values(fresh.result, comparison)});
  const std::string group =
      comparison.device_name + '\n' + comparison.driver_version + '\n' + comparison.metric;
  // A control shows most of that noise, and a new driver is the likelier cause.
  const bool has_evidence =
      has_had_other_driver ||
      find_metric(fresh.result, std::string(own::control_arithmetic.name)) != nullptr;
  series_.push_back(
      {.nights = std::move(earlier),
       .threshold = comparison.threshold,
       .group = groups_.try_emplace(group, groups_.size()).first->second,
       .unseen_noise = std::min(unseen_noise(fresh, comparison), has_evidence ? 0.2 : HUGE_VAL),
       .fail_on_suspects = policy_.fail_on_suspects,
       .has_drawn_placements =
           comparison.metric == time_metric && has_drawn_placements(fresh.result)});
  return true;
}

bool SeriesSet::add(Comparison& comparison, const Measured& base, const Measured& fresh) {
  const std::vector<double> launches = launch_values(base.result, comparison);
  if (!add(comparison, {{base.run.id, median(launches), launches}}, fresh)) return false;
  // The devices of one run take turns round by round, so its launches show its slow periods.
  double& unseen = series_.back().unseen_noise;
  unseen = base.run.id == fresh.run.id && base.run.id != 0
               ? 0
               : std::max(unseen_noise(fresh, comparison), unseen_noise(base, comparison));
  return true;
}

}  // namespace kerf
