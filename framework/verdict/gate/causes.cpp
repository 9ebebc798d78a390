#include "verdict/gate/causes.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/context.hpp"
#include "verdict/statistics/nightly.hpp"

namespace kerf {
namespace {

const MetricChange* moved_metric(const Comparison& each, const OwnMetric& metric) {
  const auto found = std::ranges::find(each.moved, metric.name, &MetricChange::name);
  return found == each.moved.end() ? nullptr : &*found;
}

bool has_new_neighbour(const Comparison& each) {
  const MetricChange* others = moved_metric(each, own::gpu_other_processes);
  return others != nullptr && others->after > others->before;
}

Comparison because(Comparison comparison, std::optional<Cause> cause, std::vector<Reason> reasons) {
  comparison.cause = cause;
  comparison.reasons.insert(comparison.reasons.end(), reasons.begin(), reasons.end());
  return comparison;
}

// The pairs' finding, beside what history knows to have changed.
Comparison by_pairs(Comparison paired, const Comparison& history) {
  paired.base_result = history.base_result;
  paired.changes = history.changes;
  paired.moved = history.moved;
  return paired;
}

// Why a level old build does not clear the code of what history has found, if so.
std::optional<Reason> why_not_cleared(const Evidence& evidence) {
  if (!evidence.note.empty()) return Reason{Reason::Kind::not_paired, {evidence.note}};
  const auto& builds = evidence.builds;
  const double slowdown = evidence.history.worsening();
  if (builds && builds->evidence < fewest_pairs && !builds->is_inverted() &&
      builds->ratio_high.value_or(slowdown) >= slowdown)
    return Reason{Reason::Kind::too_few_pairs};
  // A program that loads its kernels by itself gives both sides tonight's.
  if (!evidence.sees_kernels && slowdown > gross_slowdown && !has_new_neighbour(evidence.history))
    return Reason{Reason::Kind::files_unseen};
  return std::nullopt;
}

// The old build, or the very same one, is as slow as tonight's.
Comparison slow_on_both_sides(const Evidence& evidence, Comparison level) {
  using enum Reason::Kind;
  const Comparison& history = evidence.history;
  const Reason code{evidence.builds ? old_build_as_slow : pinned_build};
  Comparison red = history;
  red.verdict = Verdict::regression;
  red.suspect = level.suspect = false;
  red.reasons = level.reasons = {};
  const bool clears_settings =
      evidence.settings && evidence.settings->worsening() <= 1 + history.threshold;
  if (std::ranges::any_of(history.changes, is_driver_change) && !clears_settings)
    return because(red, Cause::driver, {code, {driver_changed}});
  if (evidence.is_history && history.slow_nights >= lasting_nights && !has_new_neighbour(history))
    return because(red, Cause::machine,
                   {code, {lasting_slow_machine, {std::to_string(history.slow_nights)}}});
  if (!evidence.builds) level.verdict = Verdict::inconclusive;
  return because(level, Cause::machine,
                 {{slow_machine, {fmt::format("{:.0f}", 100 * (history.worsening() - 1))}}, code});
}

Comparison verdict_of(const Evidence& evidence) {
  const auto& [history, builds, settings, state, note, sees_kernels, is_history] = evidence;
  if (builds && (builds->verdict == Verdict::regression ||
                 (state == PairState::paired && builds->is_cleared_by_wall_time())))
    return because(by_pairs(*builds, history),
                   builds->has_changed() ? std::optional(Cause::code) : std::nullopt, {});
  if (settings && settings->verdict == Verdict::regression)
    return because(by_pairs(*settings, history), Cause::driver,
                   {{Reason::Kind::earlier_settings_faster}});

  const bool is_time = history.metric == time_metric;
  const auto by_history = [&](const Reason& reason) {
    return is_time ? because(evidence.history, {}, {reason}) : evidence.history;
  };
  const bool has_old_side = state == PairState::same || (state == PairState::paired && builds);
  if (!has_old_side || history.verdict == Verdict::missing)
    return note.empty() ? history : by_history({Reason::Kind::not_paired, {note}});

  Comparison level = builds ? by_pairs(*builds, history) : history;
  if (builds && builds->verdict == Verdict::improvement) level.cause = Cause::code;
  if (history.verdict != Verdict::regression && !history.suspect)
    return !builds && history.ratio ? by_history({Reason::Kind::needs_no_pairs}) : level;

  const double by_code = builds ? builds->worsening() : 1;
  if (by_code > 1 + history.threshold) return history;
  if (const auto reason = why_not_cleared(evidence)) return by_history(*reason);
  // The old build is then within its own history.
  if (builds && history.worsening() / by_code <= 1 + history.threshold) return level;
  return slow_on_both_sides(evidence, std::move(level));
}

}  // namespace

Comparison weigh(const Evidence& evidence) {
  Comparison verdict = verdict_of(evidence);
  if (has_new_neighbour(verdict)) verdict.reasons.push_back({Reason::Kind::neighbour});
  // The note of a changed case lists all that moved.
  if (const MetricChange* clock = moved_metric(verdict, own::gpu_clock);
      clock != nullptr && !verdict.has_changed())
    verdict.reasons.push_back(
        {Reason::Kind::gpu_clock,
         {fmt::format("{:.0f}", clock->before), fmt::format("{:.0f}", clock->after)}});
  return verdict;
}

// A night that merely passes leaves the pin, so that small slowdowns add up.
PinMove pin_move(PinState pin, std::span<const Comparison> pairs, bool looks_slow) {
  if (pin == PinState::absent) return looks_slow ? PinMove::none : PinMove::first;
  if (pin == PinState::unusable) return looks_slow ? PinMove::none : PinMove::moved;
  if (pin == PinState::unused || std::ranges::any_of(pairs, &Comparison::is_red))
    return PinMove::none;
  // The same build under other settings that cost nothing is pinned again, to be paired no more.
  const auto moves_it = [&](const Comparison& each) {
    return (each.metric != enqueue_metric && each.verdict == Verdict::improvement) ||
           (each.metric == time_metric && pin == PinState::same &&
            each.verdict == Verdict::unchanged);
  };
  return std::ranges::any_of(pairs, moves_it) ? PinMove::moved : PinMove::none;
}

}  // namespace kerf
