#include "runner/search/search.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>
#include <utility>

#include "base/add_absent.hpp"
#include "base/error.hpp"
#include "base/limits.hpp"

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
  const double z_score = (best - prediction.mean) / prediction.deviation;
  const double chance = std::erfc(-z_score / std::numbers::sqrt2) / 2;
  const double density = std::exp(-z_score * z_score / 2) / std::sqrt(2 * std::numbers::pi);
  return prediction.deviation * std::max(z_score * chance + density, 0.0);
}

// Until then, steps from the best setting would take too much from exploring.
constexpr std::size_t trials_before_steps = 50;

// These bound the time that one choice takes, and the memory of a long search.
constexpr std::size_t draws_a_choice = 512;
constexpr std::size_t most_drawn = 20'000;
constexpr std::size_t leaders = 4;  // whose neighbours are candidates
constexpr std::size_t climbs = 3;
constexpr std::size_t most_steps_on_axis = 16;
constexpr std::size_t most_remembered = 100'000;

}  // namespace

void ExpectedImprovement::learn(std::span<const Trial> trials, std::span<const Setting> pending) {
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
      std::min<std::size_t>(std::max(fresh * (200 / trials.size()), std::size_t{fresh > 0}), 30);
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

std::vector<double> ExpectedImprovement::of(std::span<const Setting> settings) const {
  std::vector<double> gains;
  for (const Prediction& each : cost_.predict(settings))
    gains.push_back(expected_gain(best_, each));
  if (!any_failed_) return gains;
  const std::vector<double> signs = failure_.means(settings);
  for (std::size_t at = 0; at < gains.size(); ++at) gains[at] /= 1 + std::exp(5 * signs[at]);
  return gains;
}

Search::Search(const Space& space, Strategy strategy, std::uint64_t seed)
    : space_(space),
      strategy_(strategy),
      random_(seed),
      walk_(space, strategy == Strategy::exhaustive ? std::nullopt : std::optional(random_())),
      improvement_(space.axes) {}

std::optional<Setting> Search::next() {
  std::optional<Setting> chosen;
  std::erase_if(planned_, [&](const Setting& each) { return has_seen(each); });
  if (planned_.empty() && strategy_ == Strategy::model && trials_.size() >= opening_trials &&
      trials_[1].cost)
    plan_by_model();
  if (!planned_.empty() && seen_.size() >= trials_before_steps && seen_.size() % 3 == 0)
    chosen = step_from_best();
  if (!chosen && !planned_.empty()) chosen = planned_.front();
  if (!chosen) chosen = next_in_walk();
  if (chosen) {
    seen_.insert(*chosen);
    pending_.push_back(*chosen);
  }
  return chosen;
}

void Search::tell(Trial trial) {
  std::erase(pending_, trial.setting);
  seen_.insert(trial.setting);
  const auto order = [](const Trial& each) { return each.cost.value_or(INFINITY); };
  const auto place = std::ranges::upper_bound(trials_, order(trial), {}, order);
  trials_.insert(place, std::move(trial));
}

std::optional<Setting> Search::next_in_walk() {
  // An endless walk meets only old settings once the few allowed ones have all been tried.
  for (std::size_t repeats = 0; repeats <= seen_.size() + most_steps_on_axis; ++repeats) {
    for (; !drawn_.empty(); drawn_.pop_front()) {
      if (!has_seen(drawn_.front())) return drawn_.front();
    }
    const std::vector<Setting> found = walk_.find_some();
    if (found.empty()) break;
    drawn_.assign(found.begin(), found.end());
  }
  return std::nullopt;
}

// The candidates are random settings and the leaders' neighbours. From the best of them it climbs.
void Search::plan_by_model() {
  improvement_.learn(trials_, pending_);
  if (drawn_.size() < most_drawn) {
    for (Setting& setting : walk_.advance(draws_a_choice)) drawn_.push_back(std::move(setting));
  }
  std::set<Setting> near;
  for (std::size_t at = 0; at < leaders && trials_[at].cost; ++at)
    add_neighbours(trials_[at].setting, near);
  std::vector<Setting> candidates = allowed_among(near);
  for (std::size_t count = 0; count < std::min(draws_a_choice, drawn_.size()); ++count) {
    const Setting& drawn =
        drawn_[drawn_.size() > draws_a_choice ? below(drawn_.size(), random_) : count];
    if (!has_seen(drawn)) candidates.push_back(drawn);
  }

  std::multimap<double, Setting, std::greater<>> ranked;
  for (std::size_t climb = 0; !candidates.empty(); ++climb) {
    const std::vector<double> gains = improvement_.of(candidates);
    const bool is_better = ranked.empty() || std::ranges::max(gains) > ranked.begin()->first;
    for (std::size_t at = 0; at < gains.size(); ++at)
      ranked.emplace(gains[at], std::move(candidates[at]));
    if (!is_better || climb == climbs) break;
    near.clear();
    add_neighbours(ranked.begin()->second, near);
    candidates = allowed_among(near);
  }
  // One more trial tells the less the more there are, while a plan's cost grows with their square.
  // So a long search takes several settings from each plan, and a choice never grows dearer.
  const std::size_t known = std::min(trials_.size(), most_modelled);
  const std::size_t count = std::max<std::size_t>(known * known / 5000, 1);
  for (auto each = ranked.begin(); each != ranked.end() && planned_.size() < count; ++each)
    add_absent(planned_, {each->second});
}

// A model can be sure, and wrong, of a setting that differs from the best one on a single axis. So
// those get tried whatever it expects of them, the most promising first.
std::optional<Setting> Search::step_from_best() {
  const Setting& best = trials_.front().setting;
  std::set<Setting> near;
  add_neighbours(best, near);
  std::erase_if(near, [&](const Setting& each) {
    return std::inner_product(each.begin(), each.end(), best.begin(), 0, std::plus(),
                              std::not_equal_to()) > 1;
  });
  const std::vector<Setting> steps = allowed_among(near);
  if (steps.empty()) return std::nullopt;
  const std::vector<double> gains = improvement_.of(steps);
  return steps[std::ranges::max_element(gains) - gains.begin()];
}

// Those that differ on one axis, and some that differ on two: a constraint may tie two together.
void Search::add_neighbours(const Setting& centre, std::set<Setting>& settings) {
  for (std::size_t axis = 0; axis < centre.size(); ++axis) {
    const std::size_t count = space_.axes[axis].values.size();
    for (std::size_t step = 0; step < std::min(count, most_steps_on_axis); ++step) {
      Setting other = centre;
      if (count <= most_steps_on_axis) {
        other[axis] = step;
      } else {  // as many are near as far
        const std::size_t reach = step % 2 == 0 ? step / 2 + 1 : count / 2;
        other[axis] = (centre[axis] + count - reach + below(2 * reach + 1, random_)) % count;
      }
      settings.insert(other);
      const std::size_t second = below(centre.size(), random_);
      other[second] = below(space_.axes[second].values.size(), random_);
      settings.insert(std::move(other));
    }
  }
}

std::vector<Setting> Search::allowed_among(const std::set<Setting>& settings) {
  if (is_allowed_.size() > most_remembered) is_allowed_.clear();
  std::vector<Setting> allowed;
  std::vector<Setting> unknown;
  for (const Setting& setting : settings) {
    if (has_seen(setting)) continue;
    const auto [known, fresh] = is_allowed_.try_emplace(setting, false);
    if (fresh || known->second) (fresh ? unknown : allowed).push_back(setting);
  }
  if (unknown.empty()) return allowed;
  for (Setting& setting : space_.allowed(std::move(unknown))) {
    is_allowed_[setting] = true;
    allowed.push_back(std::move(setting));
  }
  return allowed;
}

Minimum minimise(const std::vector<Axis>& axes, const std::function<bool(const Setting&)>& where,
                 const std::function<std::optional<double>(const Setting&)>& cost,
                 std::size_t evaluations, std::uint64_t seed, Strategy strategy,
                 const Batching& batching) {
  for (const Axis& axis : axes) {
    if (axis.values.empty()) throw Error("the axis {} has no values", axis.name);
  }
  if (evaluations == 0) throw Error("a search needs at least one evaluation");
  if (evaluations > limits::evaluations_in_search) {
    throw Error("the search is above the limit of {} evaluations; ask for fewer",
                limits::evaluations_in_search);
  }
  const Space space{axes, [&](std::vector<Setting> settings) {
                      if (where) std::erase_if(settings, std::not_fn(std::cref(where)));
                      return settings;
                    }};
  Search search(space, strategy, seed);
  Minimum found;
  for (std::vector<Setting> batch;; batch.clear()) {
    while (batch.size() < std::min(batching.size, evaluations - found.trials.size())) {
      std::optional<Setting> setting = search.next();
      if (!setting) break;
      batch.push_back(std::move(*setting));
    }
    if (batch.empty()) break;
    if (batching.prepare) batching.prepare(batch);
    for (const Setting& setting : batch) {
      Trial trial{setting, cost(setting)};
      if (trial.cost && !std::isfinite(*trial.cost)) trial.cost.reset();
      if (trial.cost && (!found.best || trial.cost < found.best->cost)) found.best = trial;
      search.tell(found.trials.emplace_back(std::move(trial)));
    }
  }
  if (found.trials.empty()) throw Error("no setting was found that meets the constraints");
  return found;
}

}  // namespace kerf::search
