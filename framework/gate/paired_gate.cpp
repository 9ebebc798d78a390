#include "gate/paired_gate.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "analysis/paired.hpp"
#include "core/order_statistics.hpp"
#include "core/spelling.hpp"
#include "gate/judging.hpp"

namespace kerf {
namespace {

std::vector<double> log_ratios(const Sides& sides, const std::string& metric) {
  std::vector<double> logs;
  if (metric == time_metric || metric == enqueue_metric) {
    for (const Times& pair : sides.ratios) {
      const auto ratio = metric == time_metric ? time_on(sides.b->clock, pair) : pair.enqueue_ns;
      if (ratio) logs.push_back(std::log(*ratio));
    }
    return logs;
  }
  // A counter has one value a launch, and no slices.
  const std::vector<double> a = launch_values(*sides.a, metric);
  const std::vector<double> b = launch_values(*sides.b, metric);
  for (std::size_t pair = 0; pair < std::min(a.size(), b.size()); ++pair) {
    if (a[pair] > 0 && b[pair] > 0) logs.push_back(std::log(b[pair] / a[pair]));
  }
  return logs;
}

// What is to be said of a case that is not ok on both sides.
Settled settle(const Sides& sides, const Policy& policy) {
  if (sides.b != nullptr) {
    Settled status = settle_by_status(sides.a, *sides.b, policy);
    if (sides.a != nullptr && is_broken(sides.a->status) && sides.b->status == Status::ok) {
      // A change that mends a case must be able to pass.
      status.comparison->message =
          fmt::format("side a is {}: {}", to_string(sides.a->status), sides.a->message);
    }
    return status;
  }
  if (sides.a->status == Status::skipped) return {.settled = true};
  return {true, missing_comparison(*sides.a, "only side a has it", policy)};
}

}  // namespace

std::vector<std::vector<Comparison>> judge_sides(std::span<const Sides> cases,
                                                 const Policy& policy) {
  std::vector<std::vector<Comparison>> judged(cases.size());
  std::vector<PairedRatios> series;
  std::vector<std::pair<std::size_t, std::size_t>> owners;  // of each series: case, comparison
  for (std::size_t index = 0; index < cases.size(); ++index) {
    const Sides& sides = cases[index];
    if (const Settled status = settle(sides, policy); status.settled) {
      if (status.comparison) judged[index].push_back(*status.comparison);
      continue;
    }
    for (const std::string& metric : judged_metrics(policy, *sides.b)) {
      const std::vector<double> base = launch_values(*sides.a, metric);
      if (base.empty() || launch_values(*sides.b, metric).empty()) continue;
      Comparison& comparison =
          judged[index].emplace_back(start_comparison(*sides.b, metric, policy));
      explain(comparison, {}, *sides.a, {}, *sides.b);
      if (metric == time_metric && sides.a->clock != sides.b->clock) {
        refuse_clocks(comparison, sides.a->clock, sides.b->clock);
        continue;
      }
      series.push_back({log_ratios(sides, metric), median(base), comparison.threshold});
      comparison.evidence = series.back().log_ratios.size();
      owners.emplace_back(index, judged[index].size() - 1);
    }
  }
  const std::vector<Finding> findings = judge_pairs(series);
  for (std::size_t index = 0; index < findings.size(); ++index) {
    const auto [owner, position] = owners[index];
    conclude(judged[owner][position], *cases[owner].b, findings[index]);
  }
  return judged;
}

bool is_open(const std::vector<Comparison>& comparisons) {
  // The enqueue time holds a case open only while it looks worse: it is often too noisy
  // ever to be called unchanged, and every comparison would run to the end of its budget.
  return std::any_of(comparisons.begin(), comparisons.end(), [](const Comparison& each) {
    if (each.verdict != Verdict::inconclusive || !each.ratio || each.muted) return false;
    return each.metric != enqueue_metric || *each.ratio > 1 + each.threshold;
  });
}

}  // namespace kerf
