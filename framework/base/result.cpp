#include "base/result.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <utility>

#include "base/comparison.hpp"
#include "base/order_statistics.hpp"

namespace kerf {
namespace {

Times centres_of(std::span<const Times> samples, double (*centre)(std::vector<double>)) {
  Times medians;
  for (const auto time : each_time) {
    std::vector<double> values;
    for (const Times& sample : samples) {
      if (sample.*time) values.push_back(*(sample.*time));
    }
    if (!values.empty()) medians.*time = centre(std::move(values));
  }
  return medians;
}

}  // namespace

Times medians_of(std::span<const Times> samples) { return centres_of(samples, median); }

bool has_drawn_placements(const Result& result) { return result.context.contains(placement_key); }

Launch summarise(std::span<const Times> samples, std::vector<Metric> metrics, bool drop_throttled) {
  const auto rejected = std::ranges::count_if(samples, &Times::rejected);
  std::vector<Times> free(samples.begin(), samples.end());
  const std::size_t throttled =
      std::erase_if(free, [](const Times& each) { return each.throttled; });
  Times medians = medians_of(samples);
  const Times of_free = drop_throttled ? medians_of(free) : Times();
  // Each time by itself, as a launch of two passes has each in only some of its samples.
  for (const auto time : each_time) {
    const auto count =
        std::ranges::count_if(free, [&](const Times& each) { return (each.*time).has_value(); });
    if (drop_throttled && count >= std::ptrdiff_t{fewest_unthrottled})
      medians.*time = of_free.*time;
  }
  return {.medians = medians,
          .samples = samples.size(),
          .rejected = static_cast<std::size_t>(rejected),
          .throttled = throttled,
          .metrics = std::move(metrics)};
}

std::size_t total(const Result& result, std::size_t Launch::*count) {
  std::size_t sum = 0;
  for (const Launch& launch : result.launches) sum += launch.*count;
  return sum;
}

std::optional<double> time_on(Clock clock, const Times& times) {
  if (is_device_time(clock)) return times.device_ns;
  return clock == Clock::span ? times.span_ns : times.wall_ns;
}

Times medians_of(const Result& result) {
  if (result.status != Status::ok) return {};
  std::vector<Times> launches;
  for (const Launch& launch : result.launches) launches.push_back(launch.medians);
  return centres_of(launches, has_drawn_placements(result) ? inner_mean : median);
}

std::vector<double> launch_times(const Result& result) {
  return measured_values(result, time_metric);
}

Times ratio_of(const Times& a, const Times& b) {
  Times ratio;
  for (const auto time : each_time) {
    if (a.*time > 0.0 && b.*time > 0.0) ratio.*time = *(b.*time) / *(a.*time);
  }
  return ratio;
}

std::vector<Times> ratios_between(const Result& base, const Result& other) {
  std::vector<Times> all;
  std::vector<Times> confirming;
  for (std::size_t at = 0; at < std::min(base.launches.size(), other.launches.size()); ++at) {
    const Launch& a = base.launches[at];
    const Launch& b = other.launches[at];
    const bool took_turns = time_on(base.clock, a.ratio) && time_on(other.clock, b.ratio);
    all.push_back(took_turns ? ratio_of(a.ratio, b.ratio) : ratio_of(a.medians, b.medians));
    if (took_turns && b.confirmation) confirming.push_back(all.back());
  }
  return confirming.size() >= fewest_pairs ? confirming : all;
}

std::vector<Metric> median_metrics(const Result& result) {
  std::map<std::string, std::pair<Metric, std::vector<double>>> by_name;
  for (const Launch& launch : result.launches) {
    for (const Metric& metric : launch.metrics) {
      auto& [latest, values] = by_name[metric.name];
      latest = metric;
      values.push_back(metric.value);
    }
  }
  std::vector<Metric> medians;
  for (auto& [name, entry] : by_name) {
    entry.first.value = median(entry.second);
    medians.push_back(entry.first);
  }
  return medians;
}

std::optional<double> spread(const Result& result) {
  constexpr double deviation_per_mad = 1.4826;
  std::vector<double> times = launch_times(result);
  if (times.size() < 2) return std::nullopt;
  const double centre = median(times);
  if (centre <= 0) return std::nullopt;
  if (has_drawn_placements(result)) return standard_deviation(times) / centre;
  for (double& time : times) time = std::abs(time - centre);
  return deviation_per_mad * median(times) / centre;
}

std::optional<double> per_nanosecond(const std::optional<double>& amount,
                                     const std::optional<double>& time_ns) {
  if (!amount || !(time_ns > 0.0)) return std::nullopt;
  return *amount / *time_ns;
}

std::optional<double> share_of_peak(const Result& result) {
  const auto rate = per_nanosecond(result.bytes, time_on(result.clock, medians_of(result)));
  const auto& peak = result.device.memory.peak_gb_per_s;
  if (!rate || !(peak > 0.0) || rate > peak) return std::nullopt;
  return *rate / *peak;
}

void add_warning(Result& result, const std::string& warning) {
  if (("\n" + result.message + "\n").find("\n" + warning + "\n") != std::string::npos) return;
  if (!result.message.empty()) result.message += '\n';
  result.message += warning;
}

std::string subject(const Result& result) {
  return fmt::format("{} on {}", result.definition.name, device_name(result.device.id));
}

bool any_broken(std::span<const Result> results) {
  return std::ranges::any_of(results,
                             [](const Result& result) { return is_broken(result.status); });
}

}  // namespace kerf
