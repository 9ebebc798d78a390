#include "verdict/gate/sides.hpp"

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
  if (metric == time_metric || metric == enqueue_metric) {
    for (const Times& pair : sides.ratios) {
      const auto ratio = metric == time_metric ? time_on(sides.b->clock, pair) : pair.enqueue_ns;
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

// `open` have no finding yet, and those with no figures are dropped.
std::vector<Comparison> judge_figures(std::vector<Comparison> open, const PairRecord& record) {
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
  return open;
}

// A counter's direction is left to whoever judges it, as the policy may change until then.
PairFigures figures_of(const Sides& sides, Comparison comparison) {
  if (comparison.scale) comparison.scale->inverted = false;
  return {launch_values(*sides.a, comparison), log_ratios(sides, comparison)};
}

}  // namespace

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
  std::vector<Comparison> all;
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
  std::ranges::move(judge_figures(std::move(open), record), std::back_inserter(all));
  return all;
}

std::map<std::string, PairFigures> pair_figures(const Sides& sides, const Policy& policy) {
  std::map<std::string, PairFigures> figures;
  if (sides.a->status != Status::ok || sides.a->clock != sides.b->clock) return figures;
  for (const Comparison& each : open_comparisons(*sides.a, *sides.b, policy)) {
    PairFigures own = figures_of(sides, each);
    if (!own.bases.empty() && !own.log_ratios.empty()) figures[each.metric] = std::move(own);
  }
  return figures;
}

std::vector<Comparison> judge_record(const Result& result, const PairRecord& record,
                                     const Policy& policy) {
  if (record.metrics.empty()) return {};
  return judge_figures(open_comparisons(result, result, policy), record);
}

std::function<bool(const Sides&)> while_inconclusive(const Policy& policy, std::size_t cases,
                                                     Settle which) {
  const auto is_open = [which](const Comparison& each) {
    if (each.verdict != Verdict::inconclusive || !each.ratio || each.muted) return false;
    // The enqueue time is often too noisy ever to be called unchanged, and would spend every
    // budget.
    if (each.metric == enqueue_metric) return *each.ratio > 1 + each.threshold;
    return which == Settle::every_verdict ||
           std::abs(std::log(*each.ratio)) > std::log1p(each.threshold) / 2;
  };
  return [=](const Sides& sides) {
    return std::ranges::any_of(judge_sides(sides, cases, policy), is_open);
  };
}

}  // namespace kerf
