// The outcome of comparing results: what was compared, what was found, and why.
#pragma once

#include <algorithm>
#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "base/launch.hpp"
#include "base/metrics.hpp"
#include "base/result.hpp"
#include "base/run.hpp"
#include "base/verdict.hpp"

namespace kerf {

inline constexpr const char* time_metric = "time";
inline constexpr const char* enqueue_metric = "enqueue";
// Pairs keep it beside those, where an iteration has several commands.
inline constexpr const char* wall_metric = "commands.wall";
// The same where it has one. That can only excuse a longer enqueue time.
inline constexpr const char* lone_wall_metric = "commands.lone_wall";

// One case on two sides that have taken turns. A side that lacks the case is null.
struct Sides {
  const Result* a = nullptr;
  const Result* b = nullptr;
  std::span<const Times> ratios;  // b over a, for each pair of launches
};

// One metric of one case on one device.
struct ComparisonKey {
  std::string case_name;
  std::string device_name;
  std::string driver_version;
  std::string metric = time_metric;
  ResultId result = 0;       // the new one, if there is one
  ResultId base_result = 0;  // the newest of those that it is held against
};

// What a verdict rests on, where its figures do not say so. report/verdict_wording.cpp has the
// sentences, into which the details go.
struct Reason {
  enum class Kind {
    broken,
    now_skipped,
    base_not_ok,
    side_a_broken,
    only_on_side_a,
    only_in_base_run,
    vanished,
    figure_lost,
    other_unit,
    no_kernel,
    shard_absent,
    other_clock,
    clock_not_accepted,
    zero_time,
    baseline_starts,
    gain_pending,
    suspect,
    lasting_suspect,
    streak,
    not_accepted,
    direction_assumed,
    by_wall_time,
    wall_time_improved,
    pinned_build,
    old_build_as_slow,
    needs_no_pairs,
    not_paired,
    too_few_pairs,
    old_side_has_moved,
    control_explains,
    control_is_level,
    no_control,
    earlier_settings_faster,
    driver_changed,
    slow_machine,
    lasting_slow_machine,
    neighbour,
    gpu_clock,
    worded,  // as read back from a file
  };

  Kind kind;
  std::vector<std::string> details;
};

// Something other than the figures that differs between two results. Empty means unset.
struct ContextChange {
  std::string key;
  std::string before;
  std::string after;
  bool operator==(const ContextChange&) const = default;
};

// How both sides' values of a counter become what the statistics take: positive, with lower better.
struct CounterScale {
  bool negated = false;
  bool inverted = false;
  bool is_assumed = false;  // lower is better only because nothing says otherwise
};

// Where a regression came in, with what `kerf bisect` needs to search there.
struct CommitRange {
  std::optional<std::string> last_good;
  std::optional<std::string> first_bad;
  std::string source;          // from the repository's root; empty if it is not in there
  std::vector<Param> options;  // of the night, without which the case or its verdict would differ
};

struct Comparison : ComparisonKey, Finding {
  // From the policy and the new result:
  double threshold = 0;
  bool muted = false;  // it is kept from the exit status
  std::string unit = "ns";
  std::optional<CounterScale> scale;  // unless it is `time` or `enqueue`
  std::optional<double> value;
  bool is_figure = false;  // one that a program reports
  bool is_kernel = false;  // of a program, which may have thousands

  std::optional<Cause> cause;
  std::vector<Reason> reasons;
  std::vector<ContextChange> changes;
  std::vector<MetricChange> moved;  // beside the time
  CommitRange commits;

  bool has_changed() const {
    return verdict == Verdict::regression || verdict == Verdict::improvement;
  }
  // Whatever its own figure says, pairs have shown that the wall time has improved.
  bool is_cleared_by_wall_time() const {
    return verdict != Verdict::regression && std::ranges::any_of(reasons, [](const Reason& each) {
             return each.kind == Reason::Kind::by_wall_time ||
                    each.kind == Reason::Kind::wall_time_improved;
           });
  }
  bool is_inverted() const { return scale && scale->inverted; }
  // As a factor by which it is worse, whichever way the metric runs.
  double worsening() const { return is_inverted() ? 1 / ratio.value_or(1) : ratio.value_or(1); }
  bool is_red() const { return verdict == Verdict::regression && !muted; }
  bool is_slowed_by_machine() const {
    return cause == Cause::machine && metric == time_metric && !has_changed() && !muted;
  }
  bool is_lost() const {
    return (verdict == Verdict::missing || verdict == Verdict::broken) && !muted;
  }
};

// What `kerf noise` saw of one case on one device.
struct CaseNoise {
  std::string case_name;
  std::string device_name;
  std::string metric;
  std::size_t false_alarms = 0;      // trials that called it changed, either way
  std::optional<double> detectable;  // the median over the trials
};

struct NoiseReport {
  std::size_t trials = 0;
  std::size_t red_trials = 0;
  std::vector<CaseNoise> cases;
  bool broken = false;  // a case or a source was
};

// A counter is never read as less, so that one that leaves zero has a ratio.
inline constexpr double least_count = 1e-9;

// As its last launch has it. Null for `time` and `enqueue`.
const Metric* find_metric(const Result& result, const std::string& name);

// Whether the program has reported the metric as one of its results.
bool is_figure(const Result& result, const Metric& metric);

// As they were measured. None if the result lacks the metric.
std::vector<double> measured_values(const Result& result, const std::string& metric);

// A value as the statistics take it: positive, with lower better.
double on_scale(double value, const std::optional<CounterScale>& scale);

// Those of the comparison's metric, on its scale.
std::vector<double> launch_values(const Result& result, const Comparison& comparison);

}  // namespace kerf
