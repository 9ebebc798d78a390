// The metrics that kerf itself records beside the times, and which of them explain a change.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/launch.hpp"

namespace kerf {

struct OwnMetric {
  std::string_view name;
  std::string_view unit;
  Better better = Better::lower;
  bool per_kernel = false;  // then it is stored as NAME:KERNEL
  // It has moved if it differs by more than both of these. With neither, it is an exact count.
  double least_step = 0;
  double least_factor = 1;

  Metric of(double value, std::string_view kernel = {}) const;
};

namespace own {

inline constexpr OwnMetric share{"share", "%", Better::lower, true, 5};
inline constexpr OwnMetric registers{"registers", "", Better::lower, true};
inline constexpr OwnMetric spill_bytes{"spill_bytes", "B", Better::lower, true};
inline constexpr OwnMetric private_bytes{"private_bytes", "B", Better::lower, true};
inline constexpr OwnMetric local_bytes{"local_bytes", "B", Better::lower, true};
inline constexpr OwnMetric compile_time{"compile_time", "ns", Better::lower, false, 20e6, 1.5};
inline constexpr OwnMetric gpu_clock{"gpu_clock", "MHz", Better::higher, false, 0, 1.02};
inline constexpr OwnMetric gpu_memory_clock{
    "gpu_memory_clock", "MHz", Better::higher, false, 0, 1.02};
inline constexpr OwnMetric gpu_temperature{"gpu_temperature", "°C", Better::lower, false, 10};
inline constexpr OwnMetric gpu_power{"gpu_power", "W", Better::lower, false, 0, 1.5};
inline constexpr OwnMetric gpu_other_processes{"gpu_other_processes", ""};

}  // namespace own

// Null for a case's own counter.
const OwnMetric* find_own_metric(std::string_view name);

// Whether a policy that says `named` means this metric: `registers` means every kernel's.
bool names_metric(std::string_view named, std::string_view metric);

struct MetricChange {
  std::string name;
  std::string unit;
  double before = 0;
  double after = 0;
  bool exact = false;  // it cannot be noise
  bool operator==(const MetricChange&) const = default;
};

// Of the metrics that both have, those that differ by enough to tell something.
std::vector<MetricChange> moved_metrics(std::span<const Metric> before,
                                        std::span<const Metric> after);

}  // namespace kerf
