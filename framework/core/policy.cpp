#include "core/policy.hpp"

#include <algorithm>

#include "core/comparison.hpp"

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
    if (!rule.metric.empty() && rule.metric != metric) continue;
    if (!applies(rule, case_name, device)) continue;
    if (rule.threshold) {
      terms.threshold = std::max(*rule.threshold, rule.metric.empty() ? floor : 0);
      terms.chosen = terms.chosen || !rule.metric.empty();
    }
    if (rule.mute) terms.muted = *rule.mute;
  }
  return terms;
}

std::vector<std::string> judged_metrics(const Policy& policy, const std::string& case_name,
                                        const Device& device) {
  std::vector<std::string> metrics{time_metric, enqueue_metric};
  for (const Rule& rule : policy.rules) {
    if (!rule.metric.empty() && std::count(metrics.begin(), metrics.end(), rule.metric) == 0 &&
        applies(rule, case_name, device)) {
      metrics.push_back(rule.metric);
    }
  }
  return metrics;
}

}  // namespace kerf
