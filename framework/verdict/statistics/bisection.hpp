// Finds the commits at which one figure changed, by halving each range whose ends differ.
#pragma once

#include <cstddef>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "base/verdict.hpp"

namespace kerf {

// A later commit against an earlier one.
struct PairReading {
  double ratio = 1;
  Verdict verdict = Verdict::inconclusive;
};

struct CommitStep {
  std::vector<std::string> commits;  // oldest first; all but the last could not be measured
  PairReading reading;
};

struct CommitProbe {
  // Nothing if either cannot be measured. Each `attempt` at a pair is a new measurement.
  std::function<std::optional<PairReading>(const std::string& before, const std::string& after,
                                           std::size_t attempt)>
      compare;
  // The line of commits that a merge has added to its parent, from where it forked. Empty if
  // `commit` is no merge.
  std::function<std::vector<std::string>(const std::string& parent, const std::string& commit)>
      merged_line;
};

// If not, the search looks at no commit between the two.
bool may_hold_step(const PairReading& reading, double threshold);

// In `line`, each commit is a parent of the next, and `whole` is attempt 0 at its two ends. Gives
// the steps in either direction, oldest first. Steps that cancel in full can go unseen.
std::vector<CommitStep> find_commit_steps(std::span<const std::string> line,
                                          const PairReading& whole, double threshold,
                                          const CommitProbe& probe);

// The part of an established change that the steps do not account for, unless noise could be why.
std::optional<double> unexplained_ratio(const PairReading& whole, std::span<const CommitStep> steps,
                                        double threshold);

}  // namespace kerf
