// The one way from results to verdicts, whatever they are held against: a status settles what it
// can, each judged metric gets a comparison, and the statistics' findings conclude those.
#pragma once

#include <functional>
#include <span>

#include "base/comparison.hpp"
#include "base/policy.hpp"
#include "verdict/statistics/finding.hpp"

namespace kerf {

// A result and the run that holds it.
struct Measured {
  const Run& run;
  const Result& result;
};

// Sets the base result and what else differs between the two. False if their times are of
// different clocks: the time to compare is then `missing`, with the reason in the message.
bool hold_against(Comparison& comparison, const Measured& base, const Measured& fresh);

// `queued` means that the statistics have been given one more input, and owe it a finding.
enum class Evidence { queued, none, leave_out };

class VerdictPipeline {
 public:
  using Gather = std::function<Evidence(Comparison&)>;

  explicit VerdictPipeline(const Policy& policy) : policy_(policy) {}

  // Calls `gather` for each metric, unless the statuses say it all. `base` may be null. Returns the
  // comparison that a status has settled, if there is one, until the next call.
  Comparison* add(const Result* base, const Result& fresh, std::span<const std::string> metrics,
                  const Gather& gather);
  void add_missing(const Result& base, const std::string& message);

  // Takes one finding for each queued input, in order, and shows `each` what came of it.
  std::vector<Comparison> conclude(std::span<const Finding> findings,
                                   const std::function<void(Comparison&, std::size_t)>& each = {});

  std::size_t size() const { return comparisons_.size(); }

 private:
  Comparison start(const Result& result, const std::string& metric) const;
  Comparison* settle(const Result* base, const Result& fresh);

  const Policy& policy_;
  std::vector<Comparison> comparisons_;
  std::vector<std::size_t> queued_;  // their positions
};

}  // namespace kerf
