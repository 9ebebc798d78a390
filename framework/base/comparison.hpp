// The outcome of comparing results.
#pragma once

#include <cstddef>
#include <optional>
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

// One metric of one case on one device. Ratios are new / base.
struct Comparison {
  std::string case_name;
  std::string device_name;
  std::string driver_version;
  ResultId result = 0;       // the new one, if there is one
  ResultId base_result = 0;  // the newest of those that it is held against
  std::string metric = time_metric;
  std::string unit = "ns";
  Verdict verdict = Verdict::inconclusive;
  bool muted = false;  // the policy keeps it from the exit status
  // A slow night that history alone cannot confirm yet. Its verdict is inconclusive.
  bool suspect = false;
  // How many nights in a row, tonight included, the series has been slower than its baseline by
  // more than its noise and its threshold.
  std::size_t slow_nights = 0;
  double threshold = 0;
  std::optional<CounterScale> scale;  // unless it is `time` or `enqueue`
  std::optional<double> base;
  std::optional<double> value;
  std::optional<double> ratio;
  std::optional<double> ratio_low;
  std::optional<double> ratio_high;
  std::optional<double> detectable;  // the smallest worsening that would probably have been flagged
  std::optional<Basis> basis;
  std::size_t evidence = 0;  // how many earlier nights, or pairs
  std::string message;
  std::vector<ContextChange> changes;
  std::vector<MetricChange> moved;  // beside the time
  // Of a time that is not flagged: how many times as long it is as on the baseline's fastest night.
  double over_fastest = 1;
  std::optional<Cause> cause;
  // Of a regression:
  std::optional<std::string> last_good_commit;
  std::optional<std::string> first_bad_commit;
  std::string source;  // from the repository's root; empty if `kerf bisect` could not build it
  std::vector<ParamOverride> params;  // with which the run made its cases

  bool has_changed() const {
    return verdict == Verdict::regression || verdict == Verdict::improvement;
  }
  bool is_inverted() const { return scale && scale->inverted; }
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

}  // namespace kerf
