#include "runner/search/promise.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <utility>

namespace kerf::search {
namespace {

// The first half of what fits, and an even sample of the rest.
std::vector<Trial> thinned(std::span<const Trial> trials, std::size_t most) {
  if (trials.size() <= most) return {trials.begin(), trials.end()};
  const std::size_t head = most / 2;
  std::vector<Trial> kept(trials.begin(), trials.begin() + static_cast<std::ptrdiff_t>(head));
  for (std::size_t at = 0; at < most - head; ++at)
    kept.push_back(trials[head + at * (trials.size() - head) / (most - head)]);
  return kept;
}

// Only the order of costs counts, so neither their unit nor a few very slow settings matter. The
// logit spreads the ranks about as a normal distribution would. Equal costs share a rank.
std::vector<double> rank_scores(std::span<const Trial> sorted) {
  std::vector<double> scores;
  for (const Trial& trial : sorted) {
    const auto equal = std::ranges::equal_range(sorted, trial.cost, {}, &Trial::cost);
    const auto twice_rank = (equal.begin() - sorted.begin()) + (equal.end() - sorted.begin());
    const double share = static_cast<double>(twice_rank) / static_cast<double>(2 * sorted.size());
    scores.push_back(std::log(share / (1 - share)) * std::numbers::sqrt3 / std::numbers::pi);
  }
  return scores;
}

double expected_gain(double best, const Prediction& prediction) {
  const double lead = (best - prediction.mean) / prediction.deviation;
  const double chance = std::erfc(-lead / std::numbers::sqrt2) / 2;
  const double density = std::exp(-lead * lead / 2) / std::sqrt(2 * std::numbers::pi);
  return prediction.deviation * std::max(lead * chance + density, 0.0);
}

}  // namespace

void Promise::learn(std::span<const Trial> trials, std::span<const Setting> pending) {
  const std::size_t worked = std::ranges::count_if(trials, [](auto& each) { return !!each.cost; });
  const std::vector<Trial> failed =
      thinned(trials.subspan(worked), most_modelled - std::min(worked, most_modelled * 3 / 4));
  const std::vector<Trial> timed = thinned(trials.first(worked), most_modelled - failed.size());
  std::vector<Setting> settings;
  for (const auto* part : {&timed, &failed}) {
    for (const Trial& trial : *part) settings.push_back(trial.setting);
  }

  // One more trial moves the weights much while there are few, and steps are cheap then.
  const std::size_t fresh = trials.size() - std::exchange(learnt_, trials.size());
  const std::size_t steps =
      std::min<std::size_t>(fresh * std::max<std::size_t>(200 / trials.size(), 1), 30);
  any_failed_ = !failed.empty();
  if (any_failed_ && fresh > 0) {
    std::vector<double> signs(timed.size(), -1);
    signs.resize(settings.size(), 1);
    failure_.fit(settings, signs, steps);
  }

  // A failure gets no cost: the fastest settings often lie just short of a limit.
  settings.insert(settings.end(), pending.begin(), pending.end());
  const std::vector<double> scores = rank_scores(timed);
  cost_.fit(std::move(settings), scores, steps);
  best_ = scores.front();
  for (const double mean : cost_.means(pending)) best_ = std::min(best_, mean);
}

std::vector<double> Promise::of(std::span<const Setting> settings) const {
  std::vector<double> gains;
  for (const Prediction& each : cost_.predict(settings))
    gains.push_back(expected_gain(best_, each));
  if (!any_failed_) return gains;
  const std::vector<double> signs = failure_.means(settings);
  for (std::size_t at = 0; at < gains.size(); ++at) gains[at] /= 1 + std::exp(5 * signs[at]);
  return gains;
}

}  // namespace kerf::search
