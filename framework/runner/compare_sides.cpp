#include "runner/compare_sides.hpp"

#include <algorithm>

namespace kerf {
namespace {

template <class SidesAt>
bool wants_more(const StoppingRule& rule, std::size_t count, const SidesAt& sides_at) {
  for (std::size_t side = 1; side < count; ++side) {
    const Sides sides = sides_at(side);
    if (sides.b->status == Status::ok && sides.ratios.size() < rule.most && rule.is_open(sides))
      return true;
  }
  return false;
}

// The default keeps a night within about three times a plain run.
Nanoseconds time_for_more(const StoppingRule& rule, Nanoseconds taken) {
  return rule.budget ? *rule.budget - taken
                     : std::max<Nanoseconds>(taken / 3, std::chrono::seconds(4));
}

}  // namespace

void compare_sides(WorkerPools& pools, const Observer& observer, std::vector<JobGroup>& groups,
                   const StoppingRule& rule, std::size_t threads) {
  const auto is_open = [&](const JobGroup& group) {
    return wants_more(rule, group.jobs.size(), [&](std::size_t side) { return group.sides(side); });
  };
  measure_in_lanes(pools, observer, groups,
                   {.launches = rule.fewest,
                    .exact = rule.exact,
                    .deadline = rule.deadline,
                    .wants_more = is_open,
                    .time_for_more = [&](Nanoseconds taken) { return time_for_more(rule, taken); },
                    .seed = std::random_device()()},
                   threads);
}

ComparedSides compare_sides(std::span<const StartSide> sides, const MeasureOptions& options,
                            const StoppingRule& rule) {
  using std::chrono::steady_clock;
  ComparedSides compared{std::vector<Result>(sides.size()), SideRatios(sides.size())};
  std::vector<Result>& results = compared.results;
  std::mt19937 random(std::random_device{}());
  const auto launch = [&] {
    const GroupAttempt made =
        launch_in_turns(sides, {options, slice_for(results[0], options, {})}, random);
    for (std::size_t side = 0; side < sides.size(); ++side) {
      if (absorb(results[side], made.sides[side]) && side > 0)
        compared.ratios[side].push_back(made.ratios[side]);
    }
  };
  const Instant start = steady_clock::now();
  for (std::size_t count = 0; count < rule.fewest; ++count) launch();
  const Nanoseconds taken = steady_clock::now() - start;
  const Instant last_start =
      start + taken + time_for_more(rule, taken) - taken / static_cast<int>(rule.fewest);
  const auto sides_at = [&](std::size_t side) {
    return Sides{results.data(), &results[side], compared.ratios[side]};
  };
  while (steady_clock::now() < last_start && wants_more(rule, sides.size(), sides_at)) launch();
  return compared;
}

}  // namespace kerf
