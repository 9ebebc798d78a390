// Chooses the settings to try. The same space, seed and costs give the same choices.
#pragma once

#include <array>
#include <deque>
#include <map>
#include <set>
#include <string_view>

#include "runner/search/promise.hpp"

namespace kerf::search {

enum class Strategy { model, random, exhaustive };

constexpr auto spellings(Strategy /*tag*/) {
  return std::to_array<std::string_view>({"model", "random", "exhaustive"});
}

// Random trials before the model has a say.
inline constexpr std::size_t opening_trials = 8;

class Search {
 public:
  // The space must outlive it. Whatever its constraints throw passes through `next`.
  Search(const Space& space, Strategy strategy, std::uint64_t seed);

  // An allowed setting that has been neither given out nor told of; none if no more are found.
  // Several may be taken before their costs are told.
  std::optional<Setting> next();

  // Also takes settings that it did not give out, such as those of a stopped search.
  void tell(Trial trial);

  bool has_seen(const Setting& setting) const { return seen_.contains(setting); }

 private:
  std::optional<Setting> next_in_walk();
  std::optional<Setting> most_promising();
  void add_neighbours(const Setting& centre, std::set<Setting>& settings);
  std::vector<Setting> allowed_among(const std::set<Setting>& settings);

  const Space& space_;
  Strategy strategy_;
  Random random_;
  Walk walk_;
  Promise promise_;
  std::deque<Setting> drawn_;  // allowed ones that the walk has met
  std::vector<Trial> trials_;  // the best first, and the failed last
  std::vector<Setting> pending_;
  std::set<Setting> seen_;
  std::map<Setting, bool> is_allowed_;
};

struct Minimum {
  std::optional<Trial> best;  // none if every trial failed
  std::vector<Trial> trials;  // in their order
};

// A whole search in this process, of `evaluations` settings at most. `where` may be empty. A cost
// that is none or not finite is a failure. What a callback throws passes through. Throws Error for
// an axis with no value, and if no setting is found that `where` allows.
Minimum minimise(const std::vector<Axis>& axes, const std::function<bool(const Setting&)>& where,
                 const std::function<std::optional<double>(const Setting&)>& cost,
                 std::size_t evaluations, std::uint64_t seed, Strategy strategy = Strategy::model);

}  // namespace kerf::search
