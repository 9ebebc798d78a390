#include "verdict/statistics/nightly.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <set>
#include <utility>

#include "base/order_statistics.hpp"
#include "verdict/statistics/device_noise.hpp"
#include "verdict/statistics/estimate.hpp"
#include "verdict/statistics/levels.hpp"
#include "verdict/statistics/margins.hpp"
#include "verdict/statistics/profile.hpp"
#include "verdict/statistics/references.hpp"
#include "verdict/statistics/suspects.hpp"

namespace kerf {
namespace {

// References are sought among this many series on either side. More would only fit by chance.
constexpr std::size_t neighbours = 12;

// A change of this share of its margin may pass it with more launches.
constexpr double near_miss = 0.75;

struct Judgement {
  Finding finding;
  bool looks_slower = false;
  std::vector<std::size_t> references;
};

Judgement judge(const MetricSeries& series, const Profile& profile, const Forecast& forecast,
                const DeviceNoise& device_noise, std::size_t all_series) {
  const Basis basis = profile.is_long() ? Basis::history : Basis::launches;
  const double base = std::exp(profile.base);
  const double seen = profile.tonight.median - profile.base;
  const bool large = seen > std::log1p(series.threshold);
  const auto margins = margins_of(profile, forecast, device_noise, all_series);
  if (!margins) return {undecided(seen, base, basis), large, {}};

  // A standing regression was not picked out of many. It shows for as long as tonight is nearer to
  // it than to the base.
  const bool stands =
      series.standing && *series.standing > 1 && seen > std::log(*series.standing) / 2;
  const double unseen = profile.is_long() ? 0 : std::log1p(series.unseen_noise);
  const double margin = stands ? margins->alone : std::max(margins->among_all, unseen);
  const double corrected = profile.tonight.level - forecast.band.centre;
  const Finding finding =
      decide({seen, corrected, margin, margins->error}, series.threshold, base, basis);
  return {finding, large && corrected > near_miss * margin, {}};
}

// `members` are positions in `series`, and `profiles` theirs.
void judge_group(std::span<const MetricSeries> all_series, const std::vector<std::size_t>& members,
                 const std::vector<const Profile*>& profiles, std::vector<Judgement>& judgements) {
  const DeviceNoise device_noise = device_noise_of(profiles);
  const std::size_t window = std::min(2 * neighbours + 1, members.size());
  for (std::size_t i = 0; i < members.size(); ++i) {
    std::vector<const Profile*> candidates;
    std::vector<std::size_t> positions;
    const std::size_t first = std::min(i - std::min(i, neighbours), members.size() - window);
    for (std::size_t j = first; j < first + window; ++j) {
      if (j == i || all_series[members[j]].standing) continue;
      candidates.push_back(profiles[j]);
      positions.push_back(members[j]);
    }
    const Profile& profile = *profiles[i];
    const auto references = choose_references(profile, candidates);
    const auto adjusted =
        references ? forecast_from(profile, candidates, *references) : std::nullopt;
    const Forecast alone{profile.band, 1 / static_cast<double>(profile.levels.size())};

    Judgement& judgement = judgements[members[i]];
    judgement = judge(all_series[members[i]], profile, adjusted.value_or(alone), device_noise,
                      all_series.size());
    if (!references) continue;
    for (const std::size_t chosen : *references) judgement.references.push_back(positions[chosen]);
  }
}

std::vector<Judgement> judge_profiles(std::span<const MetricSeries> all_series,
                                      const std::vector<std::optional<Profile>>& profiles) {
  std::map<int, std::vector<std::size_t>> groups;
  for (std::size_t i = 0; i < all_series.size(); ++i) {
    if (profiles[i]) groups[all_series[i].group].push_back(i);
  }
  std::vector<Judgement> judgements(all_series.size());
  for (const auto& [group, members] : groups) {
    std::vector<const Profile*> own;
    own.reserve(members.size());
    for (const std::size_t member : members) own.push_back(&*profiles[member]);
    judge_group(all_series, members, own, judgements);
  }
  return judgements;
}

// The history without its newest nights, if those and tonight lie above nearly all before them.
// Left in, the first nights of a slowdown would pass for noise, and excuse the next.
std::optional<std::vector<Night>> before_slow_nights(const MetricSeries& series) {
  if (series.open_nights == 0 || series.history.empty() || series.tonight.empty())
    return std::nullopt;
  std::vector<double> levels;
  for (const Night& night : series.history) levels.push_back(median(night.launches));
  std::optional<std::vector<Night>> before;
  double fastest = median(series.tonight);
  for (std::size_t nights = 1; nights <= series.open_nights && levels.size() > 1; ++nights) {
    fastest = std::min(fastest, levels.back());
    levels.pop_back();
    if (fastest > (1 + series.threshold) * quantile(levels, 0.9))
      before.emplace(series.history.begin(), series.history.begin() + std::ssize(levels));
  }
  return before;
}

// Whether each night has the rise that `finding` needed. A night that is only a little slow
// does belong to the noise.
bool are_all_slow(std::span<const Night> nights, const Finding& finding) {
  const double margin = finding.interval ? finding.ratio / finding.interval->low : 1;
  const double bar = finding.base * margin;
  return std::ranges::all_of(nights,
                             [&](const Night& night) { return median(night.launches) > bar; });
}

// A night is also a regression if it is one against the highest level that its history has held,
// or against the history before the slow nights that lead up to it.
std::vector<Judgement> judge_all(std::span<const MetricSeries> all_series) {
  std::vector<std::optional<Profile>> profiles;
  profiles.reserve(all_series.size());
  for (const MetricSeries& series : all_series) profiles.push_back(profile_of(series));
  std::vector<Judgement> judgements = judge_profiles(all_series, profiles);
  std::vector<std::size_t> reread;
  std::vector<std::size_t> kept(all_series.size());
  for (std::size_t i = 0; i < all_series.size(); ++i) {
    auto shortened = before_slow_nights(all_series[i]);
    auto raised = on_highest_level(shortened ? *shortened : all_series[i].history);
    if (!shortened && !raised) continue;
    MetricSeries other = all_series[i];
    other.history = std::move(raised ? *raised : *shortened);
    profiles[i] = profile_of(other);
    reread.push_back(i);
    kept[i] = other.history.size();
  }
  if (reread.empty()) return judgements;
  const std::vector<Judgement> second = judge_profiles(all_series, profiles);
  for (const std::size_t i : reread) {
    const Finding& finding = second[i].finding;
    if (finding.verdict != Verdict::regression) continue;
    const auto set_aside = std::span(all_series[i].history).subspan(kept[i]);
    const bool is_known = judgements[i].finding.verdict == Verdict::regression;
    if (is_known ? !set_aside.empty() : are_all_slow(set_aside, finding)) judgements[i] = second[i];
  }
  return judgements;
}

std::size_t count_slow_nights(const MetricSeries& series, const Finding& finding) {
  if (!finding.suspect && finding.verdict != Verdict::regression) return 0;
  // A night is slow if it is nearer to tonight than to the base, or would show on its own.
  const double noise = std::min(std::sqrt(finding.ratio), finding.detectable.value_or(1));
  const double bar = std::log(finding.base * std::max(noise, 1 + series.threshold));
  const auto ordinary = std::find_if(series.past.rbegin(), series.past.rend(),
                                     [&](const PastLevel& night) { return night.level <= bar; });
  return 1 + static_cast<std::size_t>(ordinary - series.past.rbegin());
}

}  // namespace

std::vector<Finding> judge_night(std::span<const MetricSeries> all_series) {
  std::vector<Finding> findings;
  findings.reserve(all_series.size());
  for (const Judgement& judgement : judge_all(all_series)) findings.push_back(judgement.finding);
  weigh_lone_launches(all_series, findings);
  for (std::size_t i = 0; i < findings.size(); ++i)
    findings[i].slow_nights = count_slow_nights(all_series[i], findings[i]);
  return findings;
}

std::vector<std::size_t> series_to_confirm(std::span<const MetricSeries> all_series) {
  const std::vector<Judgement> judgements = judge_all(all_series);
  std::set<std::size_t> chosen;
  for (std::size_t i = 0; i < judgements.size(); ++i) {
    if (!judgements[i].looks_slower) continue;
    chosen.insert(i);
    chosen.insert(judgements[i].references.begin(), judgements[i].references.end());
  }
  return {chosen.begin(), chosen.end()};
}

}  // namespace kerf
