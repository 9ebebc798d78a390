#include "verdict/gate/paired_gate.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "base/launch_values.hpp"
#include "base/order_statistics.hpp"
#include "base/spelling.hpp"
#include "verdict/gate/counters.hpp"
#include "verdict/gate/judging.hpp"
#include "verdict/gate/pipeline.hpp"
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

}  // namespace

std::vector<Comparison> judge_sides(const Sides& sides, std::size_t cases, const Policy& policy) {
  VerdictPipeline pipeline(policy);
  if (sides.b == nullptr) {
    if (sides.a->status != Status::skipped) pipeline.add_missing(*sides.a, "only side a has it");
    return pipeline.conclude({});
  }
  std::vector<PairedRatios> series;
  const auto gather = [&](Comparison& comparison) {
    const std::vector<double> base = launch_values(*sides.a, comparison);
    if (base.empty()) return Evidence::leave_out;
    if (!hold_against(comparison, {{}, *sides.a}, {{}, *sides.b})) return Evidence::none;
    series.push_back({log_ratios(sides, comparison), median(base), comparison.threshold});
    comparison.evidence = series.back().log_ratios.size();
    return Evidence::queued;
  };
  Comparison* settled = pipeline.add(sides.a, *sides.b, judged_metrics(policy, *sides.b), gather);
  // A change that mends a case must be able to pass.
  if (settled != nullptr && sides.a != nullptr && is_broken(sides.a->status) &&
      sides.b->status == Status::ok)
    settled->message =
        fmt::format("side a is {}: {}", to_string(sides.a->status), sides.a->message);
  return pipeline.conclude(judge_pairs(series, cases));
}

std::map<std::string, PairFigures> pair_figures(const Sides& sides, const Policy& policy) {
  std::map<std::string, PairFigures> figures;
  if (sides.a->status != Status::ok || sides.a->clock != sides.b->clock) return figures;
  for (const std::string& metric : judged_metrics(policy, *sides.b)) {
    if (measured_values(*sides.b, metric).empty()) continue;
    // A counter's direction is left to whoever judges it, as the policy may change until then.
    Comparison plain{.metric = metric, .value = median(measured_values(*sides.b, metric))};
    choose_scale(plain, *sides.a, *sides.b, std::nullopt);
    if (plain.scale) plain.scale->inverted = false;
    PairFigures own{launch_values(*sides.a, plain), log_ratios(sides, plain)};
    if (!own.bases.empty() && !own.log_ratios.empty()) figures[metric] = std::move(own);
  }
  return figures;
}

std::vector<Comparison> judge_record(const Result& result, const PairRecord& record,
                                     const Policy& policy) {
  VerdictPipeline pipeline(policy);
  std::vector<PairedRatios> series;
  pipeline.add(&result, result, judged_metrics(policy, result), [&](Comparison& comparison) {
    const auto found = record.metrics.find(comparison.metric);
    if (found == record.metrics.end()) return Evidence::leave_out;
    PairedRatios own{found->second.log_ratios, median(found->second.bases), comparison.threshold};
    if (comparison.is_inverted()) {
      for (double& ratio : own.log_ratios) ratio = -ratio;
      own.base = 1 / own.base;
    }
    comparison.evidence = own.log_ratios.size();
    series.push_back(std::move(own));
    return Evidence::queued;
  });
  return pipeline.conclude(judge_pairs(series, record.cases));
}

bool is_open(const std::vector<Comparison>& comparisons) {
  // The enqueue time holds a case open only while it looks worse: it is often too noisy
  // ever to be called unchanged, and every comparison would run to the end of its budget.
  return std::ranges::any_of(comparisons, [](const Comparison& each) {
    if (each.verdict != Verdict::inconclusive || !each.ratio || each.muted) return false;
    return each.metric != enqueue_metric || *each.ratio > 1 + each.threshold;
  });
}

}  // namespace kerf
