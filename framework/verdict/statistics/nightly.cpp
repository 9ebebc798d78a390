#include "verdict/statistics/nightly.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>
#include <optional>

#include "base/order_statistics.hpp"
#include "verdict/statistics/baseline.hpp"
#include "verdict/statistics/estimate.hpp"

namespace kerf {
namespace {

// The chance of a red night under normal noise, over all series.
constexpr double false_alarms = 0.01;

// References are sought among this many series on either side. More would only fit by chance.
constexpr std::size_t neighbours = 12;

// What a series' past says about tonight's rise.
struct Forecast {
  const Baseline* baseline;
  Spread spread;               // of a rise
  double machine = 0;          // the part of tonight's rise that its references have too
  double deviation = 0;        // of a rise, before the references' part is taken out
  std::vector<double> scores;  // past rises in that unit, by the group's runs; 0 where it has none
};

double dot(std::span<const double> left, std::span<const double> right) {
  return std::inner_product(left.begin(), left.end(), right.begin(), 0.0);
}

void score_rises(Forecast& forecast, const std::map<std::int64_t, std::size_t>& columns) {
  const Baseline& baseline = *forecast.baseline;
  const double limit = baseline.outlier_limit();
  forecast.scores.resize(columns.size());
  if (limit == 0) return;
  for (const auto& [night, rise] : baseline.rises())
    forecast.scores[columns.at(baseline.series().nights[night].run)] =
        std::clamp(rise, -limit, limit) / forecast.deviation;
}

// Regresses the series on the median of the three that have moved most like it, which is unmoved if
// one of them regresses along with it. They explain two deviations at most. Beyond four they may
// have regressed themselves, and explain nothing, so a device that slows as a whole is flagged.
void allow_for_machine(Forecast& own, std::span<Forecast* const> others) {
  std::vector<std::pair<double, const Forecast*>> alike;
  for (const Forecast* other : others) {
    if (other != &own && other->deviation > 0)
      alike.emplace_back(dot(own.scores, other->scores), other);
  }
  if (alike.size() < 3) return;
  std::ranges::stable_sort(alike, std::greater(), [](const auto& each) { return each.first; });
  const auto middle = [&](const auto& of) {
    const auto [low, high] = std::minmax({of(*alike[0].second), of(*alike[1].second)});
    return std::clamp(of(*alike[2].second), low, high);
  };
  std::vector<double> machine(own.scores.size());
  for (std::size_t at = 0; at < machine.size(); ++at)
    machine[at] = middle([&](const Forecast& each) { return each.scores[at]; });
  const double shared = dot(own.scores, machine);
  if (shared <= 0) return;
  const double slope = shared / dot(machine, machine);
  const double explained = slope * shared / own.spread.degrees;
  const double tonight = middle([](const Forecast& each) {
    return (each.baseline->tonight() - each.baseline->level()) / each.deviation;
  });
  if (std::abs(tonight) > 4) return;
  own.machine = own.deviation * slope * std::clamp(tonight, -2.0, 2.0);
  own.spread.variance *= std::max(1 - explained, 0.0);
}

// A quiet series has its bad nights too, so none counts as quieter than its device's median one,
// which the other series help to estimate.
void forecast_group(const std::vector<Forecast*>& group) {
  std::vector<Forecast*> long_ones;
  std::map<std::int64_t, std::size_t> columns;
  for (Forecast* each : group) {
    const Baseline& baseline = *each->baseline;
    each->spread = baseline.is_short()
                       ? baseline.spread_by_launches(baseline.series().nights.size() - 1)
                       : baseline.spread_of_rises();
    each->deviation = std::sqrt(each->spread.variance);
    if (baseline.is_short()) continue;
    long_ones.push_back(each);
    for (const auto& past : baseline.rises())
      columns.try_emplace(baseline.series().nights[past.night].run, columns.size());
  }
  for (Forecast* each : long_ones) score_rises(*each, columns);
  const std::size_t window = std::min(2 * neighbours + 1, long_ones.size());
  for (std::size_t at = 0; at < long_ones.size(); ++at) {
    const std::size_t first = std::min(at - std::min(at, neighbours), long_ones.size() - window);
    allow_for_machine(*long_ones[at], std::span(long_ones).subspan(first, window));
  }
  std::vector<double> deviations;
  for (const Forecast* each : group) deviations.push_back(each->deviation);
  const double usual = median(std::move(deviations));
  for (Forecast* each : group) {
    if (each->spread.degrees == 0) continue;
    each->spread.variance = std::max(each->spread.variance, usual * usual);
    each->spread.degrees +=
        static_cast<double>(std::min<std::size_t>(group.size() - 1, neighbours));
  }
}

// The interval of tonight's rise, from normal noise.
std::optional<Estimate> estimate_of(const Forecast& forecast, double tail) {
  const Baseline& baseline = *forecast.baseline;
  if (forecast.spread.degrees < 2) return std::nullopt;
  const double rise = baseline.tonight() - baseline.level();
  const double error = std::sqrt(forecast.spread.variance);
  const double margin =
      std::max(t_critical(forecast.spread.degrees, tail) * error, baseline.least_margin());
  return Estimate{rise, rise - forecast.machine - margin, rise - forecast.machine + margin, error};
}

NightFinding judge(Baseline& baseline, const Forecast& forecast, double tail) {
  const MetricSeries& series = baseline.series();
  const double threshold = std::log1p(series.threshold);
  const Basis basis = baseline.is_short() ? Basis::launches : Basis::history;
  const bool is_lone = baseline.is_lone();
  const bool was_flagged = baseline.stays_slow();
  auto estimate = estimate_of(forecast, tail);
  const bool stays_slow = was_flagged && (is_lone || !estimate || estimate->low > 0);
  // A series that was flagged before has not been picked out of many.
  if (was_flagged && !stays_slow) estimate = estimate_of(forecast, false_alarms);
  const auto streak = baseline.streak();
  const bool is_suspect = is_lone && !streak && !stays_slow && baseline.is_suspect();
  if (streak) baseline.exclude(*streak);
  const double rise = baseline.tonight() - baseline.level();
  // Measuring again is worth it from three quarters of the margin on.
  const bool looks_slower =
      rise > threshold && (!estimate || streak || stays_slow || 3 * estimate->low + rise > 0);

  if (streak || stays_slow || (is_suspect && series.fail_on_suspects)) {
    double margin = streak ? streak->noise : rise / 2;
    if (estimate) margin = std::min(margin, (estimate->high - estimate->low) / 2);
    estimate = {rise, rise - margin, rise + margin, estimate ? estimate->error : 0};
  } else if (estimate && std::abs(rise) > threshold &&
             (is_lone ? rise > 0 : baseline.has_launch_at_base(series.nights.size() - 1))) {
    estimate->low = std::min(estimate->low, 0.0);
    estimate->high = std::max(estimate->high, 0.0);
  }
  const double base = std::exp(baseline.level());
  Finding finding =
      estimate ? decide(*estimate, series.threshold, base, basis) : undecided(rise, base, basis);
  if (finding.verdict == Verdict::inconclusive && series.has_drawn_placements && estimate &&
      !is_suspect) {
    const auto narrow = estimate_of(forecast, unchanged_tail);
    if (narrow && std::max(-narrow->low, narrow->high) <= threshold)
      finding = decide(*narrow, series.threshold, base, basis);
  }
  finding.evidence = baseline.nights().size();
  finding.suspect = is_suspect && finding.verdict != Verdict::regression;
  if (is_lone) finding.detectable = std::exp(baseline.lasting_bar());
  if (finding.suspect || finding.verdict == Verdict::regression)
    finding.slow_nights = baseline.slow_nights(std::max(threshold, rise / 2));
  for (const std::size_t night : baseline.nights())
    finding.over_fastest =
        std::max(finding.over_fastest, series.nights.back().value / series.nights[night].value);
  return {finding,
          streak,
          baseline.nights().back(),
          {baseline.unjudged().begin(), baseline.unjudged().end()},
          was_flagged,
          looks_slower};
}

}  // namespace

std::vector<NightFinding> judge_nights(std::span<const MetricSeries> all_series) {
  const double tail = false_alarms / static_cast<double>(all_series.size());
  std::vector<Baseline> baselines;
  for (const MetricSeries& series : all_series) baselines.emplace_back(series, tail);
  std::vector<Forecast> forecasts;
  for (const Baseline& baseline : baselines) forecasts.push_back({&baseline});
  std::map<int, std::vector<Forecast*>> groups;
  for (std::size_t at = 0; at < all_series.size(); ++at)
    groups[all_series[at].group].push_back(&forecasts[at]);
  for (const auto& group : groups) forecast_group(group.second);
  std::vector<NightFinding> findings;
  for (std::size_t at = 0; at < all_series.size(); ++at)
    findings.push_back(judge(baselines[at], forecasts[at], tail));
  return findings;
}

}  // namespace kerf
