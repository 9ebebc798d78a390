// The steps from results to comparisons that are the same whatever a result is held against.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "base/comparison.hpp"
#include "base/policy.hpp"
#include "verdict/statistics/nightly.hpp"

namespace kerf {

// A result and the run that holds it.
struct Measured {
  const Run& run;
  const Result& result;
};

// Whether both are ok, so that their figures can be compared. `base` may be null.
inline bool are_comparable(const Result* base, const Result& fresh) {
  return base != nullptr && base->status == Status::ok && fresh.status == Status::ok;
}

// What the statuses say of two that are not; nothing if `fresh` is skipped and never was ok.
std::optional<Comparison> by_status(const Result* base, const Result& fresh, const Policy& policy);

// For a result that has no successor.
Comparison missing(const Result& base, Reason reason, const Policy& policy);

// One for each judged metric that `fresh` has, with no finding yet.
std::vector<Comparison> open_comparisons(const Result& base, const Result& fresh,
                                         const Policy& policy);

// `missing` for each of the base's figures that `fresh` lacks.
std::vector<Comparison> lost_figures(const Result& base, const Result& fresh, const Policy& policy);

// Sets the base result and what else differs between the two. False if their times are of
// different clocks, so that the time to compare is `missing`.
bool hold_against(Comparison& comparison, const Measured& base, const Measured& fresh);

// Takes in what the statistics found on the comparison's scale.
void conclude(Comparison& comparison, const Finding& finding);

// For an enqueue time that was taken once, and so has no interval that could call it unchanged.
void settle_lone_enqueue(Comparison& enqueue);

// As MetricSeries has it.
double unseen_noise(const Measured& measured, const Comparison& comparison);

// Gathers the series of results from different times, which share the chance of a false alarm.
class SeriesSet {
 public:
  explicit SeriesSet(const Policy& policy) : policy_(policy) {}

  // `earlier` are on the comparison's scale. False, and nothing is added, if there is no ratio: a
  // time is zero, or no night is left of the baseline. It may widen the comparison's threshold.
  bool add(Comparison& comparison, std::vector<Night> earlier, const Measured& fresh,
           bool has_had_other_driver = false);

  // The same with one earlier run.
  bool add(Comparison& comparison, const Measured& base, const Measured& fresh);

  const std::vector<MetricSeries>& series() const { return series_; }

 private:
  const Policy& policy_;
  std::vector<MetricSeries> series_;
  std::map<std::string, int> groups_;
};

}  // namespace kerf
