// The metrics that kerf itself records beside the times, and which of them explain a change.
#pragma once

#include <limits>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/launch.hpp"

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

// The names from here on have a dot, as a released plugin may have a counter of any plain name.
inline constexpr double never = std::numeric_limits<double>::infinity();

inline constexpr OwnMetric groups{"grid.groups", "", Better::lower, true};
inline constexpr OwnMetric group_size{"grid.group_size", "", Better::lower, true};
inline constexpr OwnMetric command_sum{"commands.sum", "ns", Better::lower, false, 0, 1.05};
inline constexpr OwnMetric command_count{"commands.count", "", Better::lower, false, 0, 1.05};
inline constexpr OwnMetric energy{"gpu.energy", "mJ", Better::lower, false, 0, 1.1};

// What bounds a result: see base/bound.hpp.
inline constexpr OwnMetric memory_limit{"limit.memory", "GB/s", Better::higher, false, never};
inline constexpr OwnMetric arithmetic_limit{"limit.arithmetic", "GFLOP/s", Better::higher, false,
                                            never};
inline constexpr OwnMetric double_limit{"limit.double", "GFLOP/s", Better::higher, false, never};
inline constexpr OwnMetric tensor_limit{"limit.tensor", "GFLOP/s", Better::higher, false, never};
inline constexpr OwnMetric cache_limit{"limit.cache", "GB/s", Better::higher, false, never};
inline constexpr OwnMetric cache_size{"limit.cache_size", "B", Better::higher, false, never};
inline constexpr OwnMetric launch_limit{"limit.launch", "ns", Better::lower, false, never};
inline constexpr OwnMetric occupancy_limit{"limit.occupancy", "%", Better::higher, false, 5};

// See base/control.hpp.
inline constexpr OwnMetric control_arithmetic{"control.arithmetic", "ns", Better::lower, false,
                                              never};
inline constexpr OwnMetric control_memory{"control.memory", "ns", Better::lower, false, never};
inline constexpr OwnMetric control_launch{"control.launch", "ns", Better::lower, false, never};

// The hardware's counters.
inline constexpr OwnMetric dram_bytes{"hw.dram_bytes", "B", Better::lower, false, 1e6, 1.05};
inline constexpr OwnMetric dram_rate{"hw.dram_rate", "GB/s", Better::higher, false, 50, 1.05};
inline constexpr OwnMetric l1_hit_rate{"hw.l1_hit_rate", "%", Better::higher, false, 5};
inline constexpr OwnMetric l2_hit_rate{"hw.l2_hit_rate", "%", Better::higher, false, 5};
inline constexpr OwnMetric achieved_occupancy{"hw.occupancy", "%", Better::higher, false, 5};
inline constexpr OwnMetric issue_utilisation{"hw.issue_utilisation", "%", Better::higher, false, 5};
inline constexpr OwnMetric tensor_utilisation{"hw.tensor_utilisation", "%", Better::higher, false,
                                              5};
inline constexpr OwnMetric bank_conflicts{"hw.bank_conflicts", "", Better::lower, false, 1000, 1.2};
inline constexpr OwnMetric spill_traffic{"hw.spill_traffic", "B", Better::lower, false, 0, 1.05};

}  // namespace own

// Null for a case's own counter.
const OwnMetric* find_own_metric(std::string_view name);

// Whether a policy that says `named` means this metric: `registers` means every kernel's.
bool names_metric(std::string_view named, std::string_view metric);

// Nanoseconds in a unit of time, such as "ms" or "ns/op"; none for any other unit.
std::optional<double> nanoseconds_in_unit(std::string_view unit);

// Lower for a time, and higher for a rate, such as "GB/s" or "GFLOPS"; else none.
std::optional<Better> direction_of(std::string_view unit);

// Many programs choose a unit by the size of the number. This gives each time in ns, each size in
// B, and their rates in GB/s or GFLOP/s.
Metric in_usual_unit(Metric figure);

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
