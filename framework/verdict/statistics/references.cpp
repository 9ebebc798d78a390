#include "verdict/statistics/references.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>
#include <vector>

namespace kerf {
namespace {

constexpr std::size_t fewest_to_correlate = 10;

// In standard errors of a correlation, and in deviations of the references' own history.
constexpr double least_correlation = 2;
constexpr double widest_shift = 3;

// The best of several candidates fits by chance too: each reference costs a degree of freedom.
constexpr double spent_degrees = std::tuple_size_v<References>;

double dot(const std::vector<double>& a, const std::vector<double>& b) {
  return std::inner_product(a.begin(), a.end(), b.begin(), 0.0);
}

double correlation(const std::vector<double>& a, const std::vector<double>& b) {
  const double scale = std::sqrt(dot(a, a) * dot(b, b));
  return scale > 0 ? dot(a, b) / scale : 0;
}

// The scores of `other` on the nights of `series`. A night that it lacks counts as ordinary.
std::vector<double> aligned_scores(const Profile& series, const Profile& other) {
  if (series.runs == other.runs) return other.scores;
  std::vector<double> scores(series.runs.size());
  // Nights are in order of date, which after a merge is not the order of their ids.
  auto next = other.runs.begin();
  for (std::size_t night = 0; night < scores.size(); ++night) {
    const auto found = std::find(next, other.runs.end(), series.runs[night]);
    if (found == other.runs.end()) continue;
    scores[night] = other.scores[static_cast<std::size_t>(found - other.runs.begin())];
    next = found + 1;
  }
  return scores;
}

double middle_of(double a, double b, double c) {
  return std::clamp(c, std::min(a, b), std::max(a, b));
}

}  // namespace

std::optional<References> choose_references(const Profile& series,
                                            std::span<const Profile* const> candidates) {
  References references{};
  if (series.runs.size() < fewest_to_correlate || candidates.size() < references.size()) {
    return std::nullopt;
  }
  std::vector<std::pair<double, std::size_t>> ranking;
  ranking.reserve(candidates.size());
  for (std::size_t i = 0; i < candidates.size(); ++i) {
    ranking.emplace_back(-correlation(series.scores, aligned_scores(series, *candidates[i])), i);
  }
  std::sort(ranking.begin(), ranking.end());
  for (std::size_t i = 0; i < references.size(); ++i) references[i] = ranking[i].second;
  return references;
}

std::optional<Forecast> forecast_from(const Profile& series,
                                      std::span<const Profile* const> candidates,
                                      const References& references) {
  const Profile& first = *candidates[references[0]];
  const Profile& second = *candidates[references[1]];
  const Profile& third = *candidates[references[2]];
  std::vector<double> shifts = aligned_scores(series, first);
  const std::vector<double> seconds = aligned_scores(series, second);
  const std::vector<double> thirds = aligned_scores(series, third);
  for (std::size_t i = 0; i < shifts.size(); ++i) {
    shifts[i] = middle_of(shifts[i], seconds[i], thirds[i]);
  }
  const auto nights = static_cast<double>(shifts.size());
  const double mean = std::accumulate(shifts.begin(), shifts.end(), 0.0) / nights;
  for (double& shift : shifts) shift -= mean;
  if (correlation(shifts, series.scores) * std::sqrt(nights) < least_correlation)
    return std::nullopt;

  const double squares = dot(shifts, shifts);
  const double tonight =
      middle_of(first.tonight_score, second.tonight_score, third.tonight_score) - mean;
  const double known =
      std::max(widest_shift * std::sqrt(squares / (nights - 1)), band_of(shifts).held + 1);
  if (std::abs(tonight) > known) return std::nullopt;

  // The history as it would have been had every night been like tonight.
  const double slope =
      dot(shifts, series.scores) / squares * std::sqrt(series.band.spread.variance);
  std::vector<double> levels = series.levels;
  for (std::size_t i = 0; i < levels.size(); ++i) levels[i] += slope * (tonight - shifts[i]);
  Band band = band_of(levels);
  const double degrees = band.spread.degrees - spent_degrees;
  band.spread = {band.spread.variance * band.spread.degrees / degrees, degrees};
  return Forecast{band, 1 / nights + tonight * tonight / squares};
}

}  // namespace kerf
