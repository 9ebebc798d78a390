// What a run and its verdicts come to as a whole.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "base/comparison.hpp"
#include "base/observer.hpp"
#include "base/policy.hpp"

namespace kerf {

Conclusion conclude(const Run& run, std::span<const Comparison> comparisons);

// A misspelt metric would leave a gate other than its owner believes.
void warn_of_idle_rules(const Policy& policy, std::span<const Comparison> comparisons,
                        const Observer& observer);

// A run that measured nothing, at all or on a required device, must not pass for one that found
// nothing wrong. Throws Error.
void refuse_if_all_skipped(std::span<const Result> results, std::vector<std::string> required);

}  // namespace kerf
