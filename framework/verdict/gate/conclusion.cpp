#include "verdict/gate/conclusion.hpp"

#include <algorithm>
#include <functional>
#include <set>

#include "base/error.hpp"

namespace kerf {

Conclusion conclude(const Run& run, std::span<const Comparison> comparisons) {
  const auto any = [&](auto test) { return std::ranges::any_of(comparisons, std::mem_fn(test)); };
  if (any(&Comparison::is_lost) || any_fails_run(run.faults)) return Conclusion::broken;
  return any(&Comparison::is_red) ? Conclusion::regression : Conclusion::fine;
}

void warn_of_idle_rules(const Policy& policy, std::span<const Comparison> comparisons,
                        const Observer& observer) {
  std::set<std::string> known{"", time_metric, enqueue_metric};
  bool judged = false;
  for (const Comparison& each : comparisons) {
    known.insert(each.metric);
    if (const OwnMetric* kind = find_own_metric(each.metric)) known.emplace(kind->name);
    judged = judged || each.ratio;
  }
  for (const Rule& rule : policy.rules) {
    if (judged && known.insert(rule.metric).second) {
      observer.warn(
          fmt::format("the policy names the metric '{}', which no case that it applies to has here",
                      rule.metric));
    }
  }
}

void refuse_if_all_skipped(std::span<const Result> results, std::vector<std::string> required) {
  required.insert(required.begin(), "");  // matches every device
  for (const std::string& text : required) {
    const Result* skipped = nullptr;
    bool measured = false;
    for (const Result& result : results) {
      if (!matches(result.device, text)) continue;
      measured = measured || result.status != Status::skipped;
      if (skipped == nullptr) skipped = &result;
    }
    if (measured || skipped == nullptr) continue;
    throw Error("every case was skipped{}, so nothing was measured; {}: {}",
                text.empty() ? "" : " on the required device", subject(*skipped), skipped->message);
  }
}

}  // namespace kerf
