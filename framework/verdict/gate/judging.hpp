// What the comparisons of results from different times have in common.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "base/comparison.hpp"
#include "base/launch_values.hpp"
#include "base/policy.hpp"
#include "base/result.hpp"
#include "base/run.hpp"

namespace kerf {

// For runs made at different times. On a CPU device the kernel's threads share cores with the one
// that enqueues, whose time then jumps severalfold with the machine's load. So there, unless the
// policy has chosen, the enqueue time counts only beyond tenfold or half a millisecond.
void widen_for_rough_enqueue(Comparison& comparison, const Result& result, double base,
                             const Policy& policy);

// How far times may move between runs with no sign of it in their launches: see MetricSeries.
// A count that is the same in every launch has none.
double unseen_noise(const Run& run, const Result& result, const std::string& metric);

// Whether `fresh` should have a result like `base` of the run `earlier`, by what each asked for.
bool should_have_run(const Selector& fresh_selector, const Run& fresh, const Run& earlier,
                     const Result& base);

std::vector<ContextChange> context_changes(const Run& base_run, const Result& base,
                                           const Run& fresh_run, const Result& fresh);

// Numbers the sets of comparisons that share a device, a driver and a metric.
class Groups {
 public:
  int of(const Comparison& comparison);

 private:
  std::map<std::string, int> numbers_;
};

}  // namespace kerf
