#include "runner/turns.hpp"

#include <algorithm>
#include <numeric>

#include "base/order_statistics.hpp"

namespace kerf {
namespace {

// Short enough that all sides meet the same load on the machine, and long enough for several
// samples of a small kernel.
constexpr auto slice_time = std::chrono::milliseconds(3);
constexpr std::size_t fewest_slices = 4;
constexpr std::size_t fewest_brief_slices = 2;
constexpr int brief_divisor = 10;
constexpr std::size_t fewest_host_samples = 7;

constexpr Slice first_look{.time = {}, .fewest_samples = 3, .most_samples = 3};

// Whether more slices would tell nothing of a brief launch's ratio.
bool is_ratio_known(std::span<const Times> ratios, const Times& latest, double precision) {
  constexpr double finest_share = 0.002;
  constexpr double finest_ns = 20;
  std::vector<double> values;
  for (const Times& each : ratios) {
    if (each.device_ns) values.push_back(*each.device_ns);
  }
  return latest.device_ns && values.size() >= fewest_brief_slices &&
         relative_error_of_median(values) <=
             std::max({precision, finest_share, finest_ns / *latest.device_ns});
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

GroupAttempt launch_in_turns(std::span<const StartSide> sides, Pass pass, const Turns& turns,
                             std::mt19937& random) {
  const auto& now = turns.now;
  const MeasureOptions& options = turns.options;
  std::vector<std::size_t> order(sides.size());
  std::iota(order.begin(), order.end(), 0);
  // The side that starts first may get the better memory, so chance decides that too.
  std::shuffle(order.begin(), order.end(), random);
  std::vector<std::unique_ptr<ActiveLaunch>> launches(sides.size());
  for (const std::size_t side : order) launches[side] = sides[side](pass);

  std::size_t slices = 1;
  Slice slice = sides.size() == 1 ? turns.lone_slice : options.slice;
  // A card swings about its power limit, so the samples must span several swings.
  if (turns.is_sustained && !options.fixed_sample_time)
    slice = {10 * slice.time, slice.fewest_samples, slice.most_samples};
  const bool is_brief =
      !turns.is_sustained && !options.fixed_sample_time &&
      std::ranges::all_of(launches, [](const auto& each) { return each->is_brief(); });
  if (is_brief && pass == Pass::untraced) {
    // The first iterations after a turn take the host many times as long, so each side has only
    // one.
    slice = {options.slice.time, std::min(fewest_host_samples, slice.most_samples),
             slice.most_samples, turns.lone_slice.precision};
  } else if (sides.size() > 1 &&
             std::ranges::all_of(launches, [](const auto& each) { return each->can_pause(); })) {
    slices =
        std::min(std::max<std::size_t>(slice.time / slice_time, fewest_slices), slice.most_samples);
    slice = {slice_time, 1, slice.most_samples / slices};
  }
  if (is_brief) slice.time /= brief_divisor;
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
    if (is_brief && std::ranges::all_of(order, [&](std::size_t side) {
          return is_ratio_known(ratios[side], medians[side], turns.lone_slice.precision);
        }))
      break;
  }
  GroupAttempt made;
  for (const auto& launch : launches) {
    const Times ratio = medians_of(ratios[made.size()]);
    made.emplace_back(launch->finish()).ratio = ratio;
  }
  return made;
}

void join_passes(GroupAttempt& main, const GroupAttempt& untraced) {
  for (std::size_t side = 0; side < main.size(); ++side) {
    Attempt& own = main[side];
    const bool has_pass = !untraced.empty() && untraced[side].outcome.has_only_host_times;
    if (own.has_own_host_times || (!has_pass && own.outcome.clock != Clock::records)) continue;
    // Only a tracer sees a wait for the device. So a time that is longer without it holds one.
    const std::optional<double> most_enqueue_ns = medians_of(own.samples).enqueue_ns;
    for (Times& sample : own.samples) sample.wall_ns = sample.enqueue_ns = std::nullopt;
    own.ratio.wall_ns = has_pass ? untraced[side].ratio.wall_ns : std::nullopt;
    for (Times sample : has_pass ? untraced[side].samples : std::vector<Times>()) {
      if (most_enqueue_ns)
        sample.enqueue_ns =
            std::clamp(sample.enqueue_ns.value_or(0), 1.0, std::max(*most_enqueue_ns, 1.0));
      own.samples.push_back(sample);
    }
    own.ratio.enqueue_ns =
        ratio_of(medians_of(main[0].samples), medians_of(own.samples)).enqueue_ns;
  }
}

}  // namespace kerf
