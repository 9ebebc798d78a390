#include "verdict/gate/pinned_result.hpp"

#include <algorithm>
#include <cmath>

#include "base/metrics.hpp"
#include "base/program_cases.hpp"
#include "verdict/gate/sides.hpp"
#include "verdict/gate/two_runs.hpp"

namespace kerf {
namespace {

// Its placements, or a program's runs, have shown that a few pairs will not agree by chance.
bool is_quiet(const std::optional<Result>& pinned, double threshold) {
  return pinned && (has_drawn_placements(*pinned) || is_from_program(pinned->definition)) &&
         spread(*pinned).value_or(threshold) < threshold / 4;
}

}  // namespace

bool is_slower(const Result& tonight, const std::optional<Result>& pinned, double by) {
  return pinned && pinned->clock == tonight.clock &&
         time_on(tonight.clock, medians_of(tonight)) >
             (1 + by) * time_on(tonight.clock, medians_of(*pinned)).value_or(0);
}

bool may_need_no_pairs(const Result& pinned, const Policy& policy) {
  const double error = spread(pinned).value_or(HUGE_VAL) / std::sqrt(pinned.launches.size());
  return is_from_program(pinned.definition) && pinned.clock == Clock::records &&
         error <= time_threshold(pinned, policy) / 4;
}

bool reads_as_before(const Result& earlier, const Result& tonight, const Policy& policy) {
  const auto is_of_card = [](const MetricChange& each) {
    const OwnMetric* kind = find_own_metric(each.name);
    return kind == &own::gpu_clock || kind == &own::gpu_memory_clock ||
           kind == &own::gpu_other_processes;
  };
  const auto is_level = [&](const Comparison& each) {
    return each.verdict == Verdict::unchanged && !is_beyond(each, each.threshold / 2) &&
           each.changes.empty() && std::ranges::none_of(each.moved, is_of_card);
  };
  const Finding wall{.ratio = ratio_of(medians_of(earlier), medians_of(tonight)).wall_ns};
  const std::vector<Comparison> judged = compare_runs({{}, {earlier}}, {{}, {tonight}}, {}, policy);
  return !judged.empty() && std::ranges::all_of(judged, is_level) &&
         (are_lone({&earlier, &tonight}) || !is_beyond(wall, wall_threshold(tonight, policy) / 2));
}

bool needs_more_pairs(const std::optional<Result>& pinned, const Sides& sides, std::size_t cases,
                      const Policy& policy) {
  const Result& tonight = *sides.b;
  const auto is_open = [&](Settle which) {
    return while_inconclusive(policy, cases, which)(sides);
  };
  const bool has_few = sides.ratios.size() < fewest_pairs;
  // Fewer pairs could not clear the build of a slowness that history will see.
  if (tonight.clock != Clock::records)
    return (has_few && is_slower(tonight, pinned)) || is_open(Settle::only_changes);
  const double threshold = time_threshold(tonight, policy);
  if (has_few && (!is_quiet(pinned, threshold) || is_slower(tonight, pinned, threshold / 2)))
    return true;
  // One that varies so much would hardly ever be called unchanged.
  constexpr std::size_t enough_to_tell = 8;
  const bool varies = sides.ratios.size() >= enough_to_tell && spread(tonight) > threshold;
  return is_open(varies ? Settle::only_changes : Settle::every_verdict);
}

}  // namespace kerf
