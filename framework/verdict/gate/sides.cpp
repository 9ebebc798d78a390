#include "verdict/gate/sides.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "base/comparison.hpp"
#include "base/order_statistics.hpp"
#include "base/spelling.hpp"
#include "verdict/gate/comparisons.hpp"
#include "verdict/statistics/paired.hpp"

namespace kerf {
namespace {

std::vector<double> log_ratios(const Sides& sides, const Comparison& comparison) {
  const std::string& metric = comparison.metric;
  std::vector<double> logs;
  if (metric == time_metric || metric == enqueue_metric || metric == wall_metric) {
    for (const Times& pair : sides.ratios) {
      const auto ratio = metric == time_metric   ? time_on(sides.b->clock, pair)
                         : metric == wall_metric ? pair.wall_ns
                                                 : pair.enqueue_ns;
      if (ratio) logs.push_back(std::log(*ratio));
    }
    return logs;
  }
  // A counter has one value a launch, and no slices.
  const std::vector<double> a = launch_values(*sides.a, comparison);
  std::vector<double> b = launch_values(*sides.b, comparison);
  if (b.size() > a.size()) b.erase(b.begin(), b.end() - std::ssize(a));  // those it had alone
  for (std::size_t pair = 0; pair < std::min(a.size(), b.size()); ++pair) {
    if (a[pair] > 0 && b[pair] > 0) logs.push_back(std::log(b[pair] / a[pair]));
  }
  return logs;
}

// A counter's direction is left to whoever judges it, as the policy may change until then.
PairFigures figures_of(const Sides& sides, Comparison comparison) {
  if (comparison.scale) comparison.scale->inverted = false;
  return {launch_values(*sides.a, comparison), log_ratios(sides, comparison)};
}

void add_wall_figures(const Sides& sides, std::map<std::string, PairFigures>& figures) {
  if (!is_device_time(sides.b->clock)) return;
  PairFigures wall = figures_of(sides, {{.metric = wall_metric}});
  if (!wall.bases.empty() && !wall.log_ratios.empty())
    figures[are_lone(sides) ? lone_wall_metric : wall_metric] = std::move(wall);
}

std::optional<Finding> judge_wall(const PairRecord& record, double threshold,
                                  const char* metric = wall_metric) {
  const auto found = record.metrics.find(metric);
  if (found == record.metrics.end()) return std::nullopt;
  const PairedRatios wall{found->second.log_ratios, median(found->second.bases), threshold};
  return judge_pairs({&wall, 1}, 2 * record.cases).front();
}

void excuse_enqueue(Comparison& enqueue, const Comparison& time,
                    const std::optional<Finding>& wall) {
  if (!wall || enqueue.verdict != Verdict::regression || !(wall->ratio_high < 1.0) ||
      !is_beyond(*wall, time.threshold))
    return;
  enqueue.verdict = Verdict::inconclusive;
  enqueue.reasons.push_back({Reason::Kind::wall_time_improved});
}

// A verdict never contradicts what the program's user waits for.
void follow_wall_time(Comparison& time, const std::optional<Finding>& wall) {
  if (!wall) return;
  const bool has_moved =
      wall->verdict == Verdict::regression || wall->verdict == Verdict::improvement;
  if (!has_moved || time.verdict == wall->verdict) return;
  time.reasons.push_back({Reason::Kind::by_wall_time, {fmt::format("{:.2f}", *time.ratio)}});
  static_cast<Finding&>(time) = *wall;
  time.value = *wall->base * *wall->ratio;
}

// `open` have no finding yet, and those with no figures are dropped.
std::vector<Comparison> judge_figures(std::vector<Comparison> open, const PairRecord& record,
                                      double threshold_of_wall) {
  std::erase_if(open,
                [&](const Comparison& each) { return !record.metrics.contains(each.metric); });
  std::vector<PairedRatios> series;
  for (const Comparison& each : open) {
    const PairFigures& figures = record.metrics.at(each.metric);
    PairedRatios& own = series.emplace_back(
        PairedRatios{figures.log_ratios, median(figures.bases), each.threshold});
    if (!each.is_inverted()) continue;
    for (double& ratio : own.log_ratios) ratio = -ratio;
    own.base = 1 / own.base;
  }
  const std::vector<Finding> findings = judge_pairs(series, record.cases);
  for (std::size_t at = 0; at < open.size(); ++at) conclude(open[at], findings[at]);
  const auto time = std::ranges::find(open, time_metric, &Comparison::metric);
  const auto enqueue = std::ranges::find(open, enqueue_metric, &Comparison::metric);
  if (time == open.end()) return open;
  // Pairs that keep their processes take the host's times once, and go on if those are far apart.
  if (enqueue != open.end() && enqueue->evidence == 1 && time->evidence >= fewest_quiet_pairs)
    settle_lone_enqueue(*enqueue);
  const std::optional<Finding> wall = judge_wall(record, threshold_of_wall);
  if (enqueue != open.end()) {
    excuse_enqueue(*enqueue, *time,
                   wall ? wall : judge_wall(record, threshold_of_wall, lone_wall_metric));
  }
  follow_wall_time(*time, wall);
  return open;
}

// Whether one of the host's times lies beyond its threshold, with no verdict yet.
bool has_open_host_time(const Sides& sides, std::span<const Comparison> judged, std::size_t cases,
                        const Policy& policy) {
  const auto enqueue = std::ranges::find(judged, enqueue_metric, &Comparison::metric);
  if (judged.empty() || !are_comparable(sides.a, *sides.b)) return false;
  // It is often too noisy ever to be called unchanged, and would spend every budget.
  if (enqueue != judged.end() && enqueue->verdict == Verdict::inconclusive && !enqueue->muted &&
      enqueue->reasons.empty() && enqueue->ratio > 1 + enqueue->threshold)
    return true;
  PairRecord record{.cases = cases};
  add_wall_figures(sides, record.metrics);
  const double threshold = wall_threshold(*sides.b, policy);
  const std::optional<Finding> wall = judge_wall(record, threshold);
  return wall && wall->verdict == Verdict::inconclusive && is_beyond(*wall, threshold) &&
         !judged.front().muted;
}

std::optional<Speedup> speedup_on(Clock clock, std::span<const Times> ratios) {
  std::vector<double> logs;
  for (const Times& each : ratios) {
    if (const auto ratio = time_on(clock, each)) logs.push_back(std::log(*ratio));
  }
  std::optional<Speedup> found = speedup_of(logs);
  if (found) found->clock = clock;
  return found;
}

// Whether all of the wall time's speed-ups from `low` to `high` would contradict `own`.
bool contradicts(const Sides& sides, const Speedup& own, double low, double high) {
  const double far = 1 + wall_threshold(*sides.b, {});
  const double near = 1 + time_threshold(*sides.b, {});
  return is_device_time(own.clock) && !are_lone(sides) &&
         ((high * far < 1 && own.factor * near > 1) || (low > far && own.factor < near));
}

}  // namespace

bool are_lone(const Sides& sides) {
  const std::string count(own::command_count.name);
  return find_metric(*sides.a, count) == nullptr && find_metric(*sides.b, count) == nullptr;
}

double wall_threshold(const Result& result, const Policy& policy) {
  return terms_for(policy, result.definition.name, result.device, enqueue_metric).threshold;
}

double time_threshold(const Result& result, const Policy& policy) {
  return terms_for(policy, result.definition.name, result.device, time_metric).threshold;
}

std::optional<Speedup> speedup_between(const Sides& sides, Clock clock) {
  if (sides.a->status != Status::ok || sides.b->status != Status::ok) return std::nullopt;
  if (sides.a == sides.b) return Speedup{1, 1, 1, clock};
  const auto own = speedup_on(clock, sides.ratios);
  const auto wall = speedup_on(Clock::wall, sides.ratios);
  return own && wall &&
                 contradicts(sides, *own, wall->low.value_or(wall->factor),
                             wall->high.value_or(wall->factor))
             ? wall
             : own;
}

bool may_be_by_wall_time(const Sides& sides) {
  const auto own = speedup_on(Clock::device, sides.ratios);
  const auto wall = speedup_on(Clock::wall, sides.ratios);
  return !is_device_time(sides.b->clock) ||
         (own && wall && contradicts(sides, *own, wall->factor, wall->factor));
}

bool is_speedup_open(const Sides& sides) {
  // A kernel of a few microseconds repeats only within some tenths of one.
  const double shortest_ns = std::min(medians_of(*sides.a).device_ns.value_or(HUGE_VAL),
                                      medians_of(*sides.b).device_ns.value_or(HUGE_VAL));
  const double widest = 1 + std::clamp(400 / shortest_ns, 0.06, 0.2);
  const auto found =
      speedup_between(sides, sides.a->clock == sides.b->clock ? sides.b->clock : Clock::wall);
  return found && (!found->low || *found->high > widest * *found->low ||
                   (is_device_time(found->clock) && may_be_by_wall_time(sides)));
}

std::vector<Comparison> judge_sides(const Sides& sides, std::size_t cases, const Policy& policy) {
  if (sides.b == nullptr) {
    if (sides.a->status == Status::skipped) return {};
    return {missing(*sides.a, {Reason::Kind::only_on_side_a}, policy)};
  }
  if (!are_comparable(sides.a, *sides.b)) {
    auto settled = by_status(sides.a, *sides.b, policy);
    if (!settled) return {};
    // A change that mends a case must be able to pass.
    if (sides.a != nullptr && is_broken(sides.a->status) && sides.b->status == Status::ok)
      settled->reasons = {
          {Reason::Kind::side_a_broken, {to_string(sides.a->status), sides.a->message}}};
    return {*settled};
  }
  std::vector<Comparison> open = open_comparisons(*sides.a, *sides.b, policy);
  std::vector<Comparison> all = lost_figures(*sides.a, *sides.b, policy);
  PairRecord record{.cases = cases};
  for (Comparison& each : open) {
    PairFigures figures = figures_of(sides, each);
    if (figures.bases.empty()) continue;
    if (hold_against(each, {{}, *sides.a}, {{}, *sides.b})) {
      record.metrics[each.metric] = std::move(figures);
    } else {
      all.push_back(each);
    }
  }
  add_wall_figures(sides, record.metrics);
  std::ranges::move(judge_figures(std::move(open), record, wall_threshold(*sides.b, policy)),
                    std::back_inserter(all));
  return all;
}

std::map<std::string, PairFigures> pair_figures(const Sides& sides, const Policy& policy) {
  std::map<std::string, PairFigures> figures;
  if (sides.a->status != Status::ok || sides.a->clock != sides.b->clock) return figures;
  for (const Comparison& each : open_comparisons(*sides.a, *sides.b, policy)) {
    PairFigures own = figures_of(sides, each);
    if (!own.bases.empty() && !own.log_ratios.empty()) figures[each.metric] = std::move(own);
  }
  add_wall_figures(sides, figures);
  return figures;
}

std::vector<Comparison> judge_record(const Result& result, const PairRecord& record,
                                     const Policy& policy) {
  if (record.metrics.empty()) return {};
  return judge_figures(open_comparisons(result, result, policy), record,
                       wall_threshold(result, policy));
}

std::function<bool(const Sides&)> while_inconclusive(const Policy& policy, std::size_t cases,
                                                     Settle which) {
  const auto is_open = [which](const Comparison& each) {
    if (each.verdict != Verdict::inconclusive || !each.ratio || each.muted ||
        each.metric == enqueue_metric)
      return false;
    return which == Settle::every_verdict ||
           std::abs(std::log(*each.ratio)) > std::log1p(each.threshold) / 2;
  };
  return [=](const Sides& sides) {
    const std::vector<Comparison> judged = judge_sides(sides, cases, policy);
    const bool takes_host_times = !sides.ratios.empty() && sides.ratios.back().wall_ns;
    return std::ranges::any_of(judged, is_open) ||
           (takes_host_times && has_open_host_time(sides, judged, cases, policy));
  };
}

std::function<bool(const Sides&)> has_signs_of_change(const Policy& policy, std::size_t cases) {
  return [=](const Sides& sides) {
    const std::vector<Comparison> judged = judge_sides(sides, cases, policy);
    return std::ranges::any_of(judged, &Comparison::has_changed) ||
           has_open_host_time(sides, judged, cases, policy);
  };
}

}  // namespace kerf
