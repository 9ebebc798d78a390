// The order and the words of verdicts, which every format shares.
#pragma once

#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "base/comparison.hpp"

namespace kerf {

using ComparisonRows = std::vector<const Comparison*>;

// The rows that a table shows unasked, and that its tally counts.
bool stands_out(const Comparison& each);

// Broken and missing cases, then regressions, improvements and suspects by their size, then the
// rest.
ComparisonRows worst_first(std::span<const Comparison> comparisons);

// By device_title, each in the given order.
std::map<std::string, ComparisonRows> by_device(const ComparisonRows& rows);

// What changed for every case of a device, and so is said once.
std::vector<ContextChange> shared_changes(const ComparisonRows& rows);

// "driver_version 3.1 → 7.1; host a → b"
std::string changes_text(std::span<const ContextChange> changes);

// Each is empty where there is nothing to say.
std::string value_cell(const Comparison& each, const std::optional<double>& value);
std::string change_cell(const Comparison& each);
std::string factor_cell(const Finding& finding);  // "1.25× (1.20 to 1.30)"
std::string interval_cell(const Comparison& each);
std::string verdict_cell(const Comparison& each);
std::string remarks_cell(const Comparison& each, const std::vector<ContextChange>& shared);

// For each of the first few ranges of commits in which code has regressed, the command that would
// find the commit, by the worst case.
std::vector<std::string> bisect_commands(std::span<const Comparison> comparisons);
inline constexpr const char* bisect_advice =
    "To find the commit, run this with a COMMAND that builds a fresh clone (`true` for none):";

// "1 regression, 12 unchanged"
std::string tally_of(std::span<const Comparison> comparisons);

// Its reasons, as sentences.
std::string message_of(const Comparison& each);

inline constexpr const char* very_wide = "very wide";  // an interval that says nothing

// For one regression; empty if it has no range of commits to search.
std::string bisect_command(const Comparison& each);

// A sentence on the slowdowns that the inconclusive cases could not have shown, or nothing.
std::string unseen_text(std::span<const Comparison> comparisons);

}  // namespace kerf
