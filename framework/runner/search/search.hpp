// Chooses the settings to try. The same space, seed and costs give the same choices.
#pragma once

#include <array>
#include <deque>
#include <map>
#include <set>
#include <span>
#include <string_view>
#include <vector>

#include "runner/search/model.hpp"

namespace kerf::search {

// The acquisition function: the expected improvement of a setting on the best trial so far, times
// the chance that it works at all.
class ExpectedImprovement {
 public:
  explicit ExpectedImprovement(const std::vector<Axis>& axes) : cost_(axes), failure_(axes) {}

  // `trials` are sorted, the best first and the failed last, and at least one worked. `pending` are
  // chosen, but not yet tried.
  void learn(std::span<const Trial> trials, std::span<const Setting> pending);

  std::vector<double> of(std::span<const Setting> settings) const;

 private:
  Model cost_;
  Model failure_;
  std::size_t learnt_ = 0;  // trials
  bool any_failed_ = false;
  double best_ = 0;
};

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
  void plan_by_model();
  std::optional<Setting> step_from_best();
  void add_neighbours(const Setting& centre, std::set<Setting>& settings);
  std::vector<Setting> allowed_among(const std::set<Setting>& settings);

  const Space& space_;
  Strategy strategy_;
  Random random_;
  Walk walk_;
  ExpectedImprovement improvement_;
  std::deque<Setting> drawn_;     // allowed ones that the walk has met
  std::vector<Trial> trials_;     // the best first, and the failed last
  std::vector<Setting> planned_;  // by the model, the most promising first
  std::vector<Setting> pending_;
  std::set<Setting> seen_;
  std::map<Setting, bool> is_allowed_;
};

struct Minimum {
  std::optional<Trial> best;  // none if every trial failed
  std::vector<Trial> trials;  // in their order
};

// So many settings are chosen at a time, and handed to `prepare`, which may compile them together.
struct Batching {
  std::size_t size = 1;
  std::function<void(const std::vector<Setting>&)> prepare;
};

// A whole search in this process, of `evaluations` settings at most. `where` may be empty. A cost
// that is none or not finite is a failure. What a callback throws passes through. Throws Error for
// an axis with no value, for evaluations above the limit, and if no setting is found that `where`
// allows.
Minimum minimise(const std::vector<Axis>& axes, const std::function<bool(const Setting&)>& where,
                 const std::function<std::optional<double>(const Setting&)>& cost,
                 std::size_t evaluations, std::uint64_t seed, Strategy strategy = Strategy::model,
                 const Batching& batching = {});

}  // namespace kerf::search
