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

Slice slice_for(const Result& result, const MeasureOptions& options,
                std::optional<Nanoseconds> share) {
  // An error of a quarter of the launches' spread widens their interval by 3%.
  constexpr double finest = 0.0005;
  Slice slice = options.slice;
  if (options.fixed_sample_time) return slice;
  slice.precision = std::max(finest, spread(result).value_or(0) / 4);
  if (share)
    slice.time = std::min<Nanoseconds>(
        slice.time, std::max<Nanoseconds>(*share / 3, std::chrono::milliseconds(1)));
  return slice;
}

GroupAttempt launch_in_turns(std::span<const StartSide> sides, const Turns& turns,
                             std::mt19937& random) {
  const auto& now = turns.now;
  const MeasureOptions& options = turns.options;
  std::vector<std::size_t> order(sides.size());
  std::iota(order.begin(), order.end(), 0);
  // The side that starts first may get the better memory, so chance decides that too.
  std::shuffle(order.begin(), order.end(), random);
  std::vector<std::unique_ptr<ActiveLaunch>> launches(sides.size());
  for (const std::size_t side : order) launches[side] = sides[side]();

  std::size_t slices = 1;
  Slice slice = sides.size() == 1 ? turns.lone_slice : options.slice;
  // A card swings about its power limit, so the samples must span several swings.
  if (turns.is_sustained && !options.fixed_sample_time)
    slice = {10 * slice.time, slice.fewest_samples, slice.most_samples};
  if (sides.size() > 1 &&
      std::ranges::all_of(launches, [](const auto& each) { return each->can_pause(); })) {
    slices =
        std::min(std::max<std::size_t>(slice.time / slice_time, fewest_slices), slice.most_samples);
    slice = {slice_time, 1, slice.most_samples / slices};
  }
  if (sides.size() == 1 && turns.ends_early && launches[0]->can_pause() &&
      turns.ends_early(medians_of(launches[0]->take(first_look))))
    slices = 0;
  const Instant end = now() + 4 * options.slice.time;
  SideRatios ratios(sides.size());
  for (std::size_t turn = 0; turn < slices && (turn < fewest_slices || now() <= end); ++turn) {
    std::vector<Times> medians(sides.size());
    std::shuffle(order.begin(), order.end(), random);
    for (const std::size_t side : order)
      medians[side] = summarise(launches[side]->take(slice), {}, options.drop_throttled).medians;
    for (const std::size_t side : order)
      ratios[side].push_back(ratio_of(medians.front(), medians[side]));
  }
  GroupAttempt made;
  for (const std::vector<Times>& own : ratios) made.ratios.push_back(medians_of(own));
  for (const auto& launch : launches) made.sides.push_back(launch->finish());
  return made;
}

}  // namespace kerf
