#include "verdict/statistics/bisection.hpp"

#include <algorithm>
#include <cmath>
#include <set>
#include <utility>

#include "base/order_statistics.hpp"

namespace kerf {
namespace {

using CommitLine = std::span<const std::string>;

bool is_established(const PairReading& reading) {
  return reading.verdict == Verdict::regression || reading.verdict == Verdict::improvement;
}

bool is_beyond(double ratio, double threshold) {
  return std::abs(std::log(ratio)) > std::log1p(threshold);
}

// What is left of a large change after its steps may be only the error of measuring those.
bool is_real_rest(double rest, double whole, double threshold) {
  return is_beyond(rest, threshold) && std::abs(std::log(rest)) > std::abs(std::log(whole)) / 4;
}

double joint_ratio(std::span<const CommitStep> steps) {
  double ratio = 1;
  for (const CommitStep& step : steps) ratio *= step.reading.ratio;
  return ratio;
}

class Bisector {
 public:
  Bisector(double threshold, const CommitProbe& probe) : threshold_(threshold), probe_(probe) {}

  std::vector<CommitStep> search(CommitLine line, const PairReading& whole) {
    while (const auto at = next_to_try(line)) {
      const auto left = probe_.compare(line.front(), line[*at], 0);
      const auto right = left ? probe_.compare(line[*at], line.back(), 0) : std::nullopt;
      if (!left || !right) {
        unusable_.insert(line[*at]);
        continue;
      }
      std::vector<CommitStep> steps;
      const auto search_half = [&](CommitLine half, const PairReading& own, double other_ratio) {
        // What the other half leaves of the whole is a second witness where this one is in doubt.
        const PairReading implied{whole.ratio / other_ratio};
        const bool is_seen = may_hold_step(own, threshold_);
        if (!is_seen && (own.verdict != Verdict::inconclusive ||
                         !is_real_rest(implied.ratio, whole.ratio, threshold_)))
          return;
        for (CommitStep& step : search(half, is_seen ? own : implied))
          steps.push_back(std::move(step));
      };
      search_half(line.first(*at + 1), *left, right->ratio);
      search_half(line.subspan(*at), *right, left->ratio);
      return steps;
    }
    const auto reading = confirm(line, whole);
    if (!reading) return {};
    if (line.size() == 2) {
      std::vector<CommitStep> steps = search_merge(line[0], line[1], reading->ratio);
      if (!steps.empty()) return steps;
    }
    return {{{line.begin() + 1, line.end()}, *reading}};
  }

 private:
  // The middle of the longest stretch of untried commits, since those that do not build come in
  // runs.
  std::optional<std::size_t> next_to_try(CommitLine line) const {
    std::optional<std::size_t> middle;
    std::size_t longest = 0;
    std::size_t length = 0;
    for (std::size_t at = 1; at + 1 < line.size(); ++at) {
      length = unusable_.contains(line[at]) ? 0 : length + 1;
      if (length <= longest) continue;
      longest = length;
      middle = at - length / 2;
    }
    return middle;
  }

  // A search looks at many pairs, and so meets false alarms. Before a commit is blamed, one reading
  // must establish the step, and a second must put it beyond the threshold too.
  std::optional<PairReading> confirm(CommitLine line, const PairReading& first) const {
    constexpr std::size_t most_attempts = 5;
    std::vector<PairReading> readings{first};
    std::vector<double> ratios{first.ratio};
    const auto is_small = [&](double ratio) { return !is_beyond(ratio, threshold_); };
    while (readings.size() < most_attempts && std::ranges::count_if(ratios, is_small) < 2) {
      const auto next = probe_.compare(line.front(), line.back(), readings.size());
      if (!next) break;
      readings.push_back(*next);
      ratios.push_back(next->ratio);
      const auto established = std::ranges::find_if(readings, is_established);
      if (established == readings.end()) continue;
      const auto agrees = [&](double ratio) {
        return !is_small(ratio) && (ratio > 1) == (established->ratio > 1);
      };
      if (std::ranges::count_if(ratios, agrees) >= 2 && agrees(median(ratios)))
        return PairReading{median(ratios), established->verdict};
    }
    return std::nullopt;
  }

  // Nothing unless the merged commits explain most of the step: else it took both sides to make it.
  std::vector<CommitStep> search_merge(const std::string& parent, const std::string& commit,
                                       double ratio) {
    const std::vector<std::string> line = probe_.merged_line(parent, commit);
    const auto whole = line.empty() ? std::nullopt : probe_.compare(line.front(), line.back(), 0);
    if (!whole || !may_hold_step(*whole, threshold_)) return {};
    std::vector<CommitStep> steps = search(line, *whole);
    if (std::log(joint_ratio(steps)) / std::log(ratio) < 0.5) steps.clear();
    return steps;
  }

  double threshold_;
  const CommitProbe& probe_;
  std::set<std::string> unusable_;
};

}  // namespace

// Looking in vain costs a build, and not looking loses a step, so doubt counts from half the
// threshold on.
bool may_hold_step(const PairReading& reading, double threshold) {
  return is_established(reading) ||
         (reading.verdict == Verdict::inconclusive && is_beyond(reading.ratio, threshold / 2));
}

std::vector<CommitStep> find_commit_steps(std::span<const std::string> line,
                                          const PairReading& whole, double threshold,
                                          const CommitProbe& probe) {
  if (!may_hold_step(whole, threshold)) return {};
  return Bisector(threshold, probe).search(line, whole);
}

std::optional<double> unexplained_ratio(const PairReading& whole, std::span<const CommitStep> steps,
                                        double threshold) {
  const double rest = whole.ratio / joint_ratio(steps);
  if (!is_established(whole) || (!steps.empty() && !is_real_rest(rest, whole.ratio, 2 * threshold)))
    return std::nullopt;
  return rest;
}

}  // namespace kerf
