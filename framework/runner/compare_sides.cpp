#include "runner/compare_sides.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/text.hpp"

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

Nanoseconds time_for_more(const StoppingRule& rule, Nanoseconds taken) {
  return rule.budget
             ? *rule.budget - taken
             : std::max<Nanoseconds>(std::chrono::round<Nanoseconds>(taken * rule.share_for_more),
                                     std::chrono::seconds(4));
}

}  // namespace

void compare_sides(WorkerPools& pools, const Observer& observer, std::vector<JobGroup>& groups,
                   const StoppingRule& rule, std::size_t threads) {
  const auto now = std::chrono::steady_clock::now;
  const Instant start = now();
  // Half of a limited time is kept for the fresh processes.
  Deadline end_in_one_process;
  if (rule.looks_changed) end_in_one_process = rule.budget ? start + *rule.budget : rule.deadline;
  if (end_in_one_process) *end_in_one_process -= (*end_in_one_process - start) / 2;
  const auto is_open = [&](const JobGroup& group) {
    if (group.has_kept_workers && end_in_one_process && now() > *end_in_one_process) return false;
    return wants_more(rule, group.jobs.size(), [&](std::size_t side) { return group.sides(side); });
  };
  Schedule schedule{.launches = rule.fewest,
                    .exact = rule.exact,
                    .deadline = rule.deadline,
                    .wants_more = is_open,
                    .time_for_more =
                        [&](Nanoseconds taken) {
                          return time_for_more(rule, rule.budget ? now() - start : taken);
                        },
                    .seed = std::random_device()()};
  if (rule.looks_changed || rule.fewest_in_one_process)
    schedule.launches_in_one_process = rule.fewest_in_one_process.value_or(rule.fewest);
  schedule.sides_swap_workers = !rule.looks_changed;
  measure_in_lanes(pools, observer, groups, schedule, threads);
  if (!rule.looks_changed) return;

  std::vector<JobGroup*> doubted;
  std::vector<JobGroup> again;
  for (JobGroup& group : groups) {
    for (std::size_t side = 1; group.has_kept_workers && side < group.jobs.size(); ++side) {
      if (!rule.looks_changed(group.sides(side))) continue;
      doubted.push_back(&group);
      again.push_back({group.jobs});
      break;
    }
  }
  if (again.empty()) return;
  observer.note(
      fmt::format("measuring {} again, in fresh processes", counted(again.size(), "case")));
  schedule.launches_in_one_process.reset();
  schedule.confirmation = true;
  measure_in_lanes(pools, observer, again, schedule, threads);
  for (std::size_t at = 0; at < again.size(); ++at) {
    for (std::size_t side = 1; side < again[at].ratios.size(); ++side) {
      std::vector<Times>& ratios = doubted[at]->ratios[side];
      // Too few would let a slowdown pass, where a deadline has cut them short.
      if (again[at].ratios[side].size() >= rule.fewest) ratios.clear();
      std::ranges::copy(again[at].ratios[side], std::back_inserter(ratios));
    }
  }
}

ComparedSides compare_sides(std::span<const StartSide> sides, const MeasureOptions& options,
                            const StoppingRule& rule) {
  using std::chrono::steady_clock;
  ComparedSides compared{std::vector<Result>(sides.size()), SideRatios(sides.size()),
                         decltype(compared.samples)(sides.size())};
  std::vector<Result>& results = compared.results;
  std::mt19937 random(std::random_device{}());
  const auto sides_at = [&](std::size_t side) {
    return Sides{results.data(), &results[side], compared.ratios[side]};
  };
  const auto needs_host_times = [&] {
    for (std::size_t side = 0; side < sides.size(); ++side) {
      if (results[side].status == Status::ok &&
          (results[side].launches.empty() || !rule.needs_host_times ||
           rule.needs_host_times(sides_at(side))))
        return true;
    }
    return false;
  };
  const auto launch = [&] {
    Turns turns{options, slice_for(results[0], options, {})};
    turns.lone_slice.precision = std::max(turns.lone_slice.precision, rule.precision);
    GroupAttempt made = launch_in_turns(sides, Pass::main, turns, random);
    const bool has_records = std::ranges::any_of(
        made, [](const Attempt& each) { return each.outcome.has_used_records; });
    join_passes(made, has_records && needs_host_times()
                          ? launch_in_turns(sides, Pass::untraced, turns, random)
                          : GroupAttempt());
    for (std::size_t side = 0; side < sides.size(); ++side) {
      if (results[side].status != Status::ok || !absorb(results[side], made[side])) continue;
      compared.samples[side].push_back(std::move(made[side].samples));
      if (side > 0) compared.ratios[side].push_back(made[side].ratio);
    }
  };
  const Instant start = steady_clock::now();
  for (std::size_t count = 0; count < rule.fewest; ++count) launch();
  const Nanoseconds taken = steady_clock::now() - start;
  const Instant last_start =
      start + taken + time_for_more(rule, taken) - taken / static_cast<int>(rule.fewest);
  while (steady_clock::now() < last_start && wants_more(rule, sides.size(), sides_at)) launch();
  return compared;
}

}  // namespace kerf
