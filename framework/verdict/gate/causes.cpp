#include "verdict/gate/causes.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <tuple>

#include "base/context.hpp"
#include "base/program_cases.hpp"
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
  return std::nullopt;
}

// Those of the context, but for the driver's.
bool has_changed_environment(const Comparison& history) {
  return std::ranges::any_of(history.changes, [](const ContextChange& change) {
    return change.key == "python" || change.key == command_key ||
           (change.key.starts_with(variable_prefix) && !is_driver_change(change));
  });
}

// History finds the case slow, and no pairs put that down to its build. `level` is what it would
// otherwise be; it is null where nothing has cleared the build.
Comparison weigh_slow_night(const Evidence& evidence, const Comparison* level) {
  using enum Reason::Kind;
  const Comparison& history = evidence.history;
  const double slowdown = history.worsening() /
                          (level != nullptr && evidence.builds ? evidence.builds->worsening() : 1);
  const double control = evidence.control.value_or(1);
  const std::vector<std::string> factor{fmt::format("{:.2f}", control)};
  Comparison red = history;
  Comparison green = level != nullptr ? *level : history;
  green.suspect = false;
  green.reasons.clear();
  if (level == nullptr || !evidence.builds) green.verdict = Verdict::inconclusive;
  if (level != nullptr) {
    red.verdict = Verdict::regression;
    red.suspect = false;
    red.reasons = green.reasons = {{evidence.builds ? old_build_as_slow : pinned_build}};
  }
  const Reason slower{slow_machine, {fmt::format("{:.0f}", 100 * (history.worsening() - 1))}};
  const auto as_red = [&](std::optional<Cause> cause, std::vector<Reason> reasons) {
    return red.verdict == Verdict::regression ? because(red, cause, std::move(reasons)) : red;
  };

  const bool clears_settings =
      evidence.settings && evidence.settings->worsening() <= 1 + history.threshold;
  if (std::ranges::any_of(history.changes, is_driver_change) && !clears_settings)
    return as_red(Cause::driver, {{driver_changed}});

  // The host's enqueue time swings severalfold by itself, so only its lasting counts. A neighbour's
  // load differs from night to night, in ways that no control follows closely.
  const bool is_noisy = history.metric == enqueue_metric &&
                        (level != nullptr || slowdown <= 1 + evidence.unseen_noise);
  const bool has_neighbour = has_new_neighbour(history) || evidence.has_neighbour;
  const bool may_be_neighbour = has_neighbour && level != nullptr && slowdown < gross_slowdown &&
                                !has_changed_environment(history);
  if (is_noisy || may_be_neighbour ||
      (evidence.control && is_explained(slowdown, control, history.threshold))) {
    std::vector<Reason> reasons{slower};
    if (control > 1 + history.threshold) reasons.push_back({control_explains, factor});
    if (!evidence.is_history || history.slow_nights < lasting_nights || has_neighbour ||
        slowdown <= 1 + evidence.unseen_noise)
      return because(green, Cause::machine, reasons);
    return as_red(Cause::machine, {{lasting_slow_machine, {std::to_string(history.slow_nights)}}});
  }

  const Reason unexplained =
      evidence.control ? Reason{control_is_level, factor} : Reason{no_control};
  if (evidence.state == PairState::partly || has_changed_environment(history))
    return as_red(Cause::environment, {});
  if (level == nullptr) {
    const bool has_new_source =
        std::ranges::count(history.changes, source_hash_key, &ContextChange::key) > 0;
    return as_red(
        has_new_source && !evidence.note.empty() ? std::optional(Cause::code) : std::nullopt, {});
  }
  if (slowdown >= gross_slowdown || evidence.was_unexplained)
    return as_red(Cause::environment, {unexplained});
  green.verdict = Verdict::inconclusive;
  green.suspect = true;
  return because(green, Cause::environment, {slower, unexplained, {suspect}});
}

Comparison verdict_of(const Evidence& evidence) {
  const Comparison& history = evidence.history;
  const bool has_moved = has_old_side_moved(evidence);
  const std::optional<Comparison> builds = has_moved ? std::nullopt : evidence.builds;
  const bool is_paired = builds && evidence.state == PairState::paired;
  if (builds && builds->verdict == Verdict::regression)
    return because(by_pairs(*builds, history), Cause::code, {});
  if (evidence.settings && evidence.settings->verdict == Verdict::regression)
    return because(by_pairs(*evidence.settings, history), Cause::driver,
                   {{Reason::Kind::earlier_settings_faster}});
  if (is_paired && builds->is_cleared_by_wall_time())
    return because(by_pairs(*builds, history),
                   builds->has_changed() ? std::optional(Cause::code) : std::nullopt, {});

  const bool is_slow = history.verdict == Verdict::regression || history.suspect;
  const auto by_history = [&](std::optional<Reason> reason) {
    // Imports and nights with no old side have no cause, unless a control speaks.
    const bool has_evidence = evidence.control || !evidence.note.empty();
    Comparison verdict = is_slow && has_evidence ? weigh_slow_night(evidence, nullptr) : history;
    if (reason && history.metric == time_metric) verdict.reasons.push_back(*reason);
    return verdict;
  };
  if (has_moved) return by_history(Reason{Reason::Kind::old_side_has_moved});
  if ((evidence.state != PairState::same && !is_paired) || history.verdict == Verdict::missing)
    return by_history(evidence.note.empty()
                          ? std::nullopt
                          : std::optional(Reason{Reason::Kind::not_paired, {evidence.note}}));

  Comparison level = builds ? by_pairs(*builds, history) : history;
  if (builds && builds->verdict == Verdict::improvement) level.cause = Cause::code;
  if (!is_slow)
    return !builds && history.ratio ? by_history(Reason{Reason::Kind::needs_no_pairs}) : level;

  const double by_code = builds ? builds->worsening() : 1;
  if (by_code > 1 + history.threshold) return history;
  if (const auto reason = why_not_cleared(evidence)) return by_history(reason);
  // The old build is then within its own history.
  if (builds && history.worsening() / by_code <= 1 + history.threshold) return level;
  return weigh_slow_night(evidence, &level);
}

}  // namespace

// A control tracks no case exactly: some feel a busy machine far more. But only a control that has
// slowed nearly as much explains a gross slowdown.
bool is_explained(double slowdown, double control, double threshold) {
  const double most = slowdown < gross_slowdown ? control * control : 2 * control;
  return control > 1 + threshold / 2 && slowdown <= most * (1 + threshold);
}

bool has_old_side_moved(const Evidence& evidence) {
  const auto& [history, builds] = std::tie(evidence.history, evidence.builds);
  if (!evidence.has_pin || !builds || !builds->has_changed() || !builds->reasons.empty() ||
      !history.ratio || history.metric != time_metric)
    return false;
  const double by_pairs = std::log(*builds->ratio);
  // A slow machine explains an old side that reads slow, and never one that reads as it did.
  const double of_new =
      std::log(*history.ratio / (by_pairs < 0 ? evidence.control.value_or(1) : 1));
  return std::abs(of_new - by_pairs) > std::log(gross_slowdown) &&
         std::abs(of_new) < std::abs(by_pairs) / 3 &&
         std::ranges::none_of(history.changes, is_driver_change);
}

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
