#include "verdict/gate/pipeline.hpp"

#include <utility>

#include "base/order_statistics.hpp"
#include "base/spelling.hpp"
#include "verdict/gate/counters.hpp"
#include "verdict/gate/judging.hpp"

namespace kerf {

bool hold_against(Comparison& comparison, const Measured& base, const Measured& fresh) {
  comparison.base_result = base.result.id;
  comparison.changes = context_changes(base.run, base.result, fresh.run, fresh.result);
  if (comparison.metric != time_metric) return true;
  comparison.moved = moved_metrics(median_metrics(base.result), median_metrics(fresh.result));
  if (base.result.clock == fresh.result.clock) return true;
  comparison.verdict = Verdict::missing;
  comparison.message = fmt::format("not compared: the base is {} time, and this is {} time",
                                   to_string(base.result.clock), to_string(fresh.result.clock));
  return false;
}

Comparison VerdictPipeline::start(const Result& result, const std::string& metric) const {
  const Terms terms = terms_for(policy_, result.definition.name, result.device, metric);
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

Comparison* VerdictPipeline::settle(const Result* base, const Result& fresh) {
  const bool was_ok = base != nullptr && base->status == Status::ok;
  if (fresh.status == Status::skipped && !was_ok) return nullptr;
  Comparison& comparison = comparisons_.emplace_back(start(fresh, time_metric));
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
  return &comparison;
}

Comparison* VerdictPipeline::add(const Result* base, const Result& fresh,
                                 std::span<const std::string> metrics, const Gather& gather) {
  if (base == nullptr || base->status != Status::ok || fresh.status != Status::ok)
    return settle(base, fresh);
  for (const std::string& metric : metrics) {
    Comparison comparison = start(fresh, metric);
    choose_scale(comparison, *base, fresh,
                 terms_for(policy_, fresh.definition.name, fresh.device, metric).better);
    const Evidence evidence = comparison.value ? gather(comparison) : Evidence::leave_out;
    if (evidence == Evidence::queued) queued_.push_back(size());
    if (evidence != Evidence::leave_out) comparisons_.push_back(std::move(comparison));
  }
  return nullptr;
}

void VerdictPipeline::add_missing(const Result& base, const std::string& message) {
  Comparison& comparison = comparisons_.emplace_back(start(base, time_metric));
  comparison.base_result = std::exchange(comparison.result, 0);
  comparison.base = std::exchange(comparison.value, std::nullopt);
  comparison.verdict = Verdict::missing;
  comparison.message = message;
}

std::vector<Comparison> VerdictPipeline::conclude(
    std::span<const Finding> findings, const std::function<void(Comparison&, std::size_t)>& each) {
  for (std::size_t at = 0; at < findings.size(); ++at) {
    const Finding& finding = findings[at];
    Comparison& comparison = comparisons_[queued_.at(at)];
    // The statistics saw the inverse of a value where higher is better.
    const bool turned = comparison.is_inverted();
    const auto back = [&](double value) { return turned && value > 0 ? 1 / value : value; };
    comparison.verdict = finding.verdict;
    comparison.suspect = finding.suspect;
    comparison.slow_nights = finding.slow_nights;
    set_base(comparison, finding.base);
    comparison.ratio = back(finding.ratio);
    if (finding.interval) {
      comparison.ratio_low = back(turned ? finding.interval->high : finding.interval->low);
      comparison.ratio_high = back(turned ? finding.interval->low : finding.interval->high);
    }
    comparison.detectable = finding.detectable;
    comparison.basis = finding.basis;
    if (each) each(comparison, at);
    note_direction(comparison);
  }
  return std::move(comparisons_);
}

}  // namespace kerf
