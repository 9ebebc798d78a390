// What a comparison can say about one metric of one case on one device.
#pragma once

#include <array>
#include <cmath>
#include <cstddef>
#include <optional>
#include <string_view>

namespace kerf {

enum class Verdict { regression, improvement, unchanged, inconclusive, added, missing, broken };

constexpr auto spellings(Verdict /*tag*/) {
  return std::to_array<std::string_view>(
      {"regression", "improvement", "unchanged", "inconclusive", "new", "missing", "broken"});
}

// Why a case is slower, or faster.
enum class Cause { code, driver, environment, machine };

constexpr auto spellings(Cause /*tag*/) {
  return std::to_array<std::string_view>({"code", "driver", "environment", "machine"});
}

// What a command comes to. The values are the exit statuses.
enum class Conclusion { fine = 0, regression = 1, broken = 3 };

// What the noise was learned from.
enum class Basis { launches, history, pairs };

constexpr auto spellings(Basis /*tag*/) {
  return std::to_array<std::string_view>({"launches", "history", "pairs"});
}

// With fewer pairs of launches, only more than a doubling can show.
inline constexpr std::size_t fewest_pairs = 6;
// With so many, a case can be `unchanged`.
inline constexpr std::size_t fewest_quiet_pairs = 3;
inline constexpr std::size_t most_pairs = 40;

// What the statistics say. A regression has a ratio beyond the threshold and an interval above 1,
// and an improvement mirrors it. Unchanged means that the whole interval lies within the threshold.
struct Finding {
  Verdict verdict = Verdict::inconclusive;
  std::optional<double> base;
  std::optional<double> ratio;  // new / base
  std::optional<double> ratio_low;
  std::optional<double> ratio_high;
  std::optional<double> detectable;  // the smallest worsening that would probably have been flagged
  std::optional<Basis> basis;
  std::size_t evidence = 0;  // how many nights of the baseline, or pairs

  // History alone has these.
  bool suspect = false;         // slow, but inconclusive until later nights confirm it
  std::size_t slow_nights = 0;  // in a row, tonight included, of a regression or a suspect
  double over_fastest = 1;      // tonight over the baseline's fastest night
};

// In either direction.
inline bool is_beyond(const Finding& finding, double threshold) {
  return std::abs(std::log(finding.ratio.value_or(1))) > std::log1p(threshold);
}

}  // namespace kerf
