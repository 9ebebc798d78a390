#include "session/in_process/callables.hpp"

#include "base/limits.hpp"
#include "runner/compare_sides.hpp"
#include "session/in_process/callable_launch.hpp"
#include "verdict/gate/sides.hpp"

namespace kerf::in_process {
namespace {

using TimedSide = std::pair<const Callables&, Timed&>;

SideRatios measure(const std::vector<TimedSide>& sides, const Options& options,
                   const StoppingRule& rule) {
  MeasureOptions measuring{.fixed_sample_time = options.sample_time.has_value()};
  measuring.slice.time = options.sample_time.value_or(measuring.slice.time);
  if (options.sample_time) measuring.slice.most_samples = limits::samples_in_launch;
  measuring.launch.fixed_warm_up = options.warm_up.has_value();
  measuring.launch.warm_up = options.warm_up.value_or(measuring.launch.warm_up);
  CallableLaunches launches(options);
  std::vector<StartSide> starts;
  for (const TimedSide& side : sides)
    starts.emplace_back([&] { return launches.start(side.first, measuring.launch, side.second); });
  ComparedSides compared = compare_sides(starts, measuring, rule);
  for (std::size_t at = 0; at < sides.size(); ++at)
    sides[at].second.result = std::move(compared.results[at]);
  return compared.ratios;
}

}  // namespace

Timed time(const Callables& callables, const Options& options) {
  Timed timed;
  measure({{callables, timed}}, options, {.fewest = 1});
  return timed;
}

Compared ab(const Callables& base, const Callables& fresh, const Options& options, double threshold,
            Nanoseconds budget) {
  const Policy policy{.threshold = threshold};
  Compared compared;
  const SideRatios ratios = measure({{base, compared.base}, {fresh, compared.fresh}}, options,
                                    {.is_open = while_inconclusive(policy, 1), .budget = budget});
  compared.comparisons =
      judge_sides({&compared.base.result, &compared.fresh.result, ratios[1]}, 1, policy);
  return compared;
}

}  // namespace kerf::in_process
