#include "runner/search/search.hpp"

#include <algorithm>
#include <cmath>

#include "base/error.hpp"

namespace kerf::search {
namespace {

// These bound the time that one choice takes, and the memory of a long search.
constexpr std::size_t draws_a_choice = 512;
constexpr std::size_t most_drawn = 20'000;
constexpr std::size_t leaders = 4;  // whose neighbours are candidates
constexpr std::size_t climbs = 3;
constexpr std::size_t most_steps_on_axis = 16;
constexpr std::size_t most_remembered = 100'000;

}  // namespace

Search::Search(const Space& space, Strategy strategy, std::uint64_t seed)
    : space_(space),
      strategy_(strategy),
      random_(seed),
      walk_(space, strategy == Strategy::exhaustive ? std::nullopt : std::optional(random_())),
      promise_(space.axes) {}

std::optional<Setting> Search::next() {
  std::optional<Setting> chosen;
  if (strategy_ == Strategy::model && trials_.size() >= opening_trials && trials_[1].cost)
    chosen = most_promising();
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
std::optional<Setting> Search::most_promising() {
  promise_.learn(trials_, pending_);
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

  std::optional<Setting> best;
  double most = -1;
  for (std::size_t climb = 0; !candidates.empty(); ++climb) {
    const std::vector<double> promises = promise_.of(candidates);
    const auto top = std::ranges::max_element(promises);
    if (*top <= most) break;
    most = *top;
    best = candidates[top - promises.begin()];
    if (climb == climbs) break;
    near.clear();
    add_neighbours(*best, near);
    candidates = allowed_among(near);
  }
  return best;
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
                 std::size_t evaluations, std::uint64_t seed, Strategy strategy) {
  for (const Axis& axis : axes) {
    if (axis.values.empty()) throw Error("the axis {} has no values", axis.name);
  }
  if (evaluations == 0) throw Error("a search needs at least one evaluation");
  const Space space{axes, [&](std::vector<Setting> settings) {
                      if (where) std::erase_if(settings, std::not_fn(std::cref(where)));
                      return settings;
                    }};
  Search search(space, strategy, seed);
  Minimum found;
  while (found.trials.size() < evaluations) {
    const std::optional<Setting> setting = search.next();
    if (!setting) break;
    Trial trial{*setting, cost(*setting)};
    if (trial.cost && !std::isfinite(*trial.cost)) trial.cost.reset();
    if (trial.cost && (!found.best || trial.cost < found.best->cost)) found.best = trial;
    search.tell(found.trials.emplace_back(std::move(trial)));
  }
  if (found.trials.empty()) throw Error("no setting was found that meets the constraints");
  return found;
}

}  // namespace kerf::search
