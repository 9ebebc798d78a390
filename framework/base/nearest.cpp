#include "base/nearest.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <numeric>

#include "base/text.hpp"

namespace kerf {
namespace {

// Levenshtein's distance, with a swap of neighbours as one edit.
std::size_t edits_between(const std::string& from, const std::string& to) {
  std::vector<std::size_t> row(to.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  std::vector<std::size_t> above = row;
  std::vector<std::size_t> two_above = row;
  for (std::size_t i = 1; i <= from.size(); ++i) {
    two_above = above;
    above = row;
    row[0] = i;
    for (std::size_t j = 1; j <= to.size(); ++j) {
      row[j] = std::min(
          {above[j] + 1, row[j - 1] + 1, above[j - 1] + (from[i - 1] == to[j - 1] ? 0 : 1)});
      if (i > 1 && j > 1 && from[i - 1] == to[j - 2] && from[i - 2] == to[j - 1]) {
        row[j] = std::min(row[j], two_above[j - 2] + 1);
      }
    }
  }
  return row.back();
}

}  // namespace

std::optional<std::string> nearest(std::string_view word, const std::vector<std::string>& valid) {
  constexpr std::size_t longest_word = 64;
  const std::string given = lower_case(word.substr(0, longest_word));
  const std::size_t most_edits = (given.size() + 1) / 3;
  std::optional<std::string> best;
  std::size_t fewest = most_edits + 1;
  for (const std::string& each : valid) {
    const std::string candidate = lower_case(each.substr(0, longest_word));
    std::size_t edits = edits_between(given, candidate);
    // People shorten a name, as in `global` for `global_work_size`.
    if (given.size() >= 3 && candidate.starts_with(given)) edits = std::min(edits, most_edits);
    if (edits < fewest) best = each;
    fewest = std::min(fewest, edits);
  }
  return best;
}

std::string spelling_hint(std::string_view word, const std::vector<std::string>& valid) {
  if (const auto guess = nearest(word, valid)) return fmt::format("did you mean '{}'?", *guess);
  return valid.empty() ? "there is none" : "the choices are: " + shortened(join(valid, ", "), 400);
}

}  // namespace kerf
