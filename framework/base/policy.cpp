#include "base/policy.hpp"

#include <algorithm>

#include "base/comparison.hpp"

namespace kerf {
namespace {

bool applies(const Rule& rule, const std::string& case_name, const Device& device) {
  return matches(device, rule.device) && (!rule.cases || rule.cases(case_name));
}

}  // namespace

Terms terms_for(const Policy& policy, const std::string& case_name, const Device& device,
                const std::string& metric) {
  // A few microseconds of host time swing far more than a kernel's time does.
  const bool is_enqueue = metric == enqueue_metric;
  const double floor = is_enqueue ? policy.enqueue_threshold.value_or(0.5) : 0;
  Terms terms{.threshold = std::max(policy.threshold, floor)};
  if (is_enqueue && policy.enqueue_threshold) terms = {.threshold = floor, .chosen = true};
  for (const Rule& rule : policy.rules) {
    if (!rule.metric.empty() && !names_metric(rule.metric, metric)) continue;
    if (!applies(rule, case_name, device)) continue;
    if (rule.threshold) {
      terms.threshold = std::max(*rule.threshold, rule.metric.empty() ? floor : 0);
      terms.chosen = terms.chosen || !rule.metric.empty();
    }
    if (rule.mute) terms.muted = *rule.mute;
    if (rule.better) terms.better = rule.better;
  }
  // It is one measurement, which every launch repeats, so no interval can show its noise.
  if (metric == own::compile_time.name) {
    terms.threshold = std::max(terms.threshold, own::compile_time.least_factor - 1);
  }
  return terms;
}

std::vector<std::string> judged_metrics(const Policy& policy, const Result& result) {
  std::vector<std::string> metrics{time_metric, enqueue_metric};
  if (result.launches.empty()) return metrics;
  for (const Metric& metric : result.launches.back().metrics) {
    if (is_figure(result, metric) || std::ranges::any_of(policy.rules, [&](const Rule& rule) {
          return names_metric(rule.metric, metric.name) &&
                 applies(rule, result.definition.name, result.device);
        })) {
      metrics.push_back(metric.name);
    }
  }
  return metrics;
}

}  // namespace kerf
