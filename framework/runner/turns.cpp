#include "runner/turns.hpp"

#include <algorithm>
#include <numeric>

namespace kerf {
namespace {

// Short enough that all sides meet the same load on the machine, and long enough for several
// samples of a small kernel.
constexpr auto slice_time = std::chrono::milliseconds(3);
constexpr std::size_t fewest_slices = 4;

constexpr Slice first_look{.time = {}, .fewest_samples = 3, .most_samples = 3};

Times ratio_of(const Times& a, const Times& b) {
  Times ratio;
  for (const auto time : each_time) {
    if (a.*time > 0.0 && b.*time > 0.0) ratio.*time = *(b.*time) / *(a.*time);
  }
  return ratio;
}

}  // namespace

GroupAttempt launch_in_turns(const std::vector<LaunchStart>& sides, const Slice& lone_slice,
                             std::mt19937& random, const Schedule& schedule) {
  const auto& now = schedule.now;
  const MeasureOptions& options = sides.front().pool.options();
  std::vector<std::size_t> order(sides.size());
  std::iota(order.begin(), order.end(), 0);
  // The side that starts first may get the better memory, so chance decides that too.
  std::shuffle(order.begin(), order.end(), random);
  std::vector<std::unique_ptr<ActiveLaunch>> launches(sides.size());
  for (const std::size_t side : order) launches[side] = sides[side].job.listing->start(sides[side]);

  std::size_t slices = 1;
  Slice slice = sides.size() == 1 ? lone_slice : options.slice;
  // A card swings about its power limit, so the samples must span several swings.
  if (is_sustained(sides.front().job.result.definition) && !options.fixed_sample_time)
    slice = {10 * slice.time, slice.fewest_samples, slice.most_samples};
  if (sides.size() > 1 &&
      std::ranges::all_of(launches, [](const auto& each) { return each->can_pause(); })) {
    slices =
        std::min(std::max<std::size_t>(slice.time / slice_time, fewest_slices), slice.most_samples);
    slice = {slice_time, 1, slice.most_samples / slices};
  }
  if (sides.size() == 1 && schedule.is_hopeless && launches[0]->can_pause() &&
      schedule.is_hopeless(medians_of(launches[0]->take(first_look))))
    slices = 0;
  const Instant end = now() + 4 * options.slice.time;
  std::vector<Times> ratios;
  while (ratios.size() < slices && (ratios.size() < fewest_slices || now() <= end)) {
    std::vector<Times> medians(sides.size());
    std::shuffle(order.begin(), order.end(), random);
    for (const std::size_t side : order)
      medians[side] = summarise(launches[side]->take(slice), {}, options.drop_throttled).medians;
    ratios.push_back(ratio_of(medians.front(), medians.back()));
  }
  GroupAttempt made{.ratio = medians_of(ratios)};
  for (const auto& launch : launches) made.sides.push_back(launch->finish());
  return made;
}

}  // namespace kerf
