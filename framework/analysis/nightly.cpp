#include "analysis/nightly.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <set>
#include <utility>

#include "analysis/device_noise.hpp"
#include "analysis/estimate.hpp"
#include "analysis/levels.hpp"
#include "analysis/margins.hpp"
#include "analysis/profile.hpp"
#include "analysis/references.hpp"

namespace kerf {
namespace {

// References are sought among this many series on either side. More would only fit by chance.
constexpr std::size_t neighbours = 12;

// A change of this share of its margin may pass it with more launches.
constexpr double near_miss = 0.75;

struct Judgement {
  Finding finding;
  bool suspect = false;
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

// A night is also a regression if it is one against the highest level that its history has held.
std::vector<Judgement> judge_all(std::span<const MetricSeries> all_series) {
  std::vector<std::optional<Profile>> profiles;
  profiles.reserve(all_series.size());
  for (const MetricSeries& series : all_series) profiles.push_back(profile_of(series));
  std::vector<Judgement> judgements = judge_profiles(all_series, profiles);
  std::vector<std::size_t> layered;
  for (std::size_t i = 0; i < all_series.size(); ++i) {
    auto history = on_highest_level(all_series[i].history);
    if (!history) continue;
    MetricSeries raised = all_series[i];
    raised.history = std::move(*history);
    profiles[i] = profile_of(raised);
    layered.push_back(i);
  }
  if (layered.empty()) return judgements;
  const std::vector<Judgement> second = judge_profiles(all_series, profiles);
  for (const std::size_t i : layered) {
    if (judgements[i].finding.verdict == Verdict::regression) continue;
    if (second[i].finding.verdict == Verdict::regression) judgements[i] = second[i];
  }
  return judgements;
}

}  // namespace

std::vector<Finding> judge_night(std::span<const MetricSeries> all_series) {
  std::vector<Finding> findings;
  findings.reserve(all_series.size());
  for (const Judgement& judgement : judge_all(all_series)) findings.push_back(judgement.finding);
  return findings;
}

std::vector<std::size_t> series_to_confirm(std::span<const MetricSeries> all_series) {
  const std::vector<Judgement> judgements = judge_all(all_series);
  std::set<std::size_t> chosen;
  for (std::size_t i = 0; i < judgements.size(); ++i) {
    if (!judgements[i].suspect) continue;
    chosen.insert(i);
    chosen.insert(judgements[i].references.begin(), judgements[i].references.end());
  }
  return {chosen.begin(), chosen.end()};
}

}  // namespace kerf
