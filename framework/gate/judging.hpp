// What every kind of comparison shares: from results to numbers, and from findings to comparisons.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "analysis/finding.hpp"
#include "core/comparison.hpp"
#include "core/policy.hpp"
#include "core/result.hpp"
#include "core/run.hpp"

namespace kerf {

enum class Launches { all, first, confirming };

// One value a launch, turned so that lower is better. None if the result lacks the metric.
std::vector<double> launch_values(const Result& result, const std::string& metric,
                                  Launches which = Launches::all);

// A comparison with its names, terms and new value, and no verdict yet.
Comparison start_comparison(const Result& result, const std::string& metric, const Policy& policy);

// For runs made at different times. On a CPU device the kernel's threads share cores with the one
// that enqueues, whose time then jumps severalfold with the machine's load. So there, unless the
// policy has chosen, it counts only beyond tenfold or half a millisecond.
void widen_for_shared_cores(Comparison& comparison, const Result& result, double base,
                            const Policy& policy);

// How far times may move between runs with no sign of it in their launches: see Track.
// A count that is the same in every launch has none.
double unseen_noise(const Run& run, const Result& result, const std::string& metric);

// Sets the verdict and the figures, turning them back where higher is better.
void conclude(Comparison& comparison, const Result& fresh, const Finding& finding);

// The single comparison that says it all, if `fresh` is not ok or has nothing to be held against.
// `base` may be null. A case that is skipped, and was never ok, gets none.
struct Settled {
  bool settled = false;
  std::optional<Comparison> comparison;
};
Settled settle_by_status(const Result* base, const Result& fresh, const Policy& policy);

Comparison missing_comparison(const Result& base, const std::string& message, const Policy& policy);

// Sets `inconclusive`, and says why.
void refuse_clocks(Comparison& comparison, Clock base, Clock fresh);

// Whether `fresh` should have a result like `base` of the run `earlier`, by what each asked for.
bool should_have_run(const Selector& fresh_selector, const Run& fresh, const Run& earlier,
                     const Result& base);

std::vector<ContextChange> context_changes(const Run& base_run, const Result& base,
                                           const Run& fresh_run, const Result& fresh);

// Sets the base result, and what else differs between the two results.
void explain(Comparison& comparison, const Run& base_run, const Result& base, const Run& fresh_run,
             const Result& fresh);

// Numbers the sets of comparisons that share a device, a driver and a metric.
class Groups {
 public:
  int of(const Comparison& comparison);

 private:
  std::map<std::string, int> numbers_;
};

}  // namespace kerf
