#include "base/metrics.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "base/text.hpp"

namespace kerf {
namespace {

constexpr std::array all_own{&own::share,
                             &own::registers,
                             &own::spill_bytes,
                             &own::local_bytes,
                             &own::compile_time,
                             &own::gpu_clock,
                             &own::gpu_memory_clock,
                             &own::gpu_temperature,
                             &own::gpu_power,
                             &own::gpu_other_processes,
                             &own::private_bytes,
                             &own::groups,
                             &own::group_size,
                             &own::command_sum,
                             &own::command_count,
                             &own::double_limit,
                             &own::tensor_limit,
                             &own::cache_limit,
                             &own::cache_size,
                             &own::energy,
                             &own::control_arithmetic,
                             &own::control_memory,
                             &own::control_launch,
                             &own::memory_limit,
                             &own::arithmetic_limit,
                             &own::launch_limit,
                             &own::occupancy_limit,
                             &own::dram_bytes,
                             &own::dram_rate,
                             &own::l1_hit_rate,
                             &own::l2_hit_rate,
                             &own::achieved_occupancy,
                             &own::issue_utilisation,
                             &own::tensor_utilisation,
                             &own::bank_conflicts,
                             &own::spill_traffic};

constexpr OwnMetric any_counter{.least_factor = 1.05};

}  // namespace

Metric OwnMetric::of(double value, std::string_view kernel) const {
  std::string full(name);
  if (per_kernel) full.append(":").append(kernel);
  return {full, std::string(unit), better, value};
}

const OwnMetric* find_own_metric(std::string_view name) {
  const std::size_t colon = name.find(':');
  for (const OwnMetric* each : all_own) {
    if (each->name == name.substr(0, colon) && each->per_kernel == (colon != name.npos))
      return each;
  }
  return nullptr;
}

bool names_metric(std::string_view named, std::string_view metric) {
  const OwnMetric* kind = find_own_metric(metric);
  return named == metric || (kind != nullptr && named == kind->name);
}

std::optional<double> nanoseconds_in_unit(std::string_view unit) {
  const std::string word = lower_case(trimmed(unit.substr(0, unit.find('/'))));
  for (const auto& [spellings, nanoseconds] : {std::pair{"ns nsec nanoseconds", 1.0},
                                               {"us µs μs usec microseconds", 1e3},
                                               {"ms msec milliseconds", 1e6},
                                               {"s sec secs second seconds", 1e9}}) {
    if (std::ranges::count(split(spellings, ' '), word) > 0) return nanoseconds;
  }
  return std::nullopt;
}

std::optional<Better> direction_of(std::string_view unit) {
  if (nanoseconds_in_unit(unit)) return Better::lower;
  const std::string text = lower_case(unit);
  const std::size_t per =
      text.find(" per ") != text.npos ? text.find(" per ") + 4 : text.rfind('/');
  const std::string under = per == text.npos ? "" : trimmed(text.substr(per + 1));
  const bool is_rate = nanoseconds_in_unit(under) ||
                       std::ranges::count(split("min minute h hr hour day", ' '), under) > 0 ||
                       std::ranges::any_of(split("flops tops iops fps bps hz", ' '),
                                           [&](const auto& end) { return text.ends_with(end); });
  return is_rate ? std::optional(Better::higher) : std::nullopt;
}

Metric in_usual_unit(Metric figure) {
  if (const auto nanoseconds = nanoseconds_in_unit(figure.unit))
    return {figure.name, "ns", figure.better, figure.value * *nanoseconds};
  constexpr std::string_view prefixes = "KMGTP";
  std::string_view rest = figure.unit;
  double factor = 1;
  if (const std::size_t at = prefixes.find(rest.starts_with('k') ? "K" : rest.substr(0, 1));
      at != prefixes.npos && rest.size() > 1) {
    const bool is_binary = rest[1] == 'i';
    factor = std::pow(is_binary ? 1024 : 1000, at + 1);
    rest.remove_prefix(is_binary ? 2 : 1);
  }
  const std::string lower = lower_case(rest);
  if (rest == "B") return {figure.name, "B", figure.better, figure.value * factor};
  if (rest == "B/s" || rest == "B/sec")
    return {figure.name, "GB/s", figure.better, figure.value * (factor / 1e9)};
  if (lower == "flops" || lower == "flop/s")
    return {figure.name, "GFLOP/s", figure.better, figure.value * (factor / 1e9)};
  return figure;
}

std::vector<MetricChange> moved_metrics(std::span<const Metric> before,
                                        std::span<const Metric> after) {
  std::vector<MetricChange> moved;
  for (const Metric& now : after) {
    const auto then = std::ranges::find(before, now.name, &Metric::name);
    if (then == before.end()) continue;
    const OwnMetric* found = find_own_metric(now.name);
    const OwnMetric& kind = found != nullptr ? *found : any_counter;
    const double step = std::abs(now.value - then->value);
    const double smaller = std::min(std::abs(now.value), std::abs(then->value));
    if (step > kind.least_step && step > (kind.least_factor - 1) * smaller) {
      moved.push_back({now.name, now.unit, then->value, now.value,
                       kind.least_step == 0 && kind.least_factor == 1});
    }
  }
  return moved;
}

}  // namespace kerf
