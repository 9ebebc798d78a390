// A result: one case on one device under one driver in one run, and the figures that follow.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/case.hpp"
#include "base/device.hpp"
#include "base/launch.hpp"
#include "base/limits.hpp"
#include "base/status.hpp"

namespace kerf {

// Only `kerf ab` has sides. A comparison of drivers has further ones, from c on.
enum class Side : std::size_t { only, a, b };

constexpr auto spellings(Side /*tag*/) {
  constexpr std::string_view letters = "abcdefghijklmnopqrstuvwxyz";
  std::array<std::string_view, limits::sides + 1> words;
  for (std::size_t at = 0; at < limits::sides; ++at) words.at(at + 1) = letters.substr(at, 1);
  return words;
}

// From 0, for a.
inline std::size_t position_of(Side side) {
  return std::max<std::size_t>(static_cast<std::size_t>(side), 1) - 1;
}
inline Side side_at(std::size_t position) { return Side{position + 1}; }

// What remains of a launch once its samples are stored.
struct Launch {
  Times medians;
  std::size_t samples = 0;
  std::size_t rejected = 0;   // samples whose device stamps were untrue
  std::size_t throttled = 0;  // samples taken while the card held its clocks down
  bool confirmation = false;  // added because the case looked like a regression
  std::vector<Metric> metrics;
  Times ratio;  // over the first of the stored results that it took turns with
  bool operator==(const Launch&) const = default;
};

using ResultId = std::int64_t;

struct Result {
  ResultId id = 0;  // set only when it is read from a database
  Case definition;
  Device device;
  Side side = Side::only;
  std::string source;  // the SOURCE that held the case
  Status status = Status::ok;
  std::string message;  // why it is not ok; or else its warnings, one a line
  std::string output;   // the end of what a broken case printed
  Clock clock = Clock::device;
  bool verified = false;
  std::optional<double> bytes;
  std::optional<double> flops;
  Context context;
  std::vector<Launch> launches;
  bool operator==(const Result&) const = default;
};

// Each time's median over the samples that have it.
Times medians_of(std::span<const Times> samples);

inline constexpr std::size_t fewest_unthrottled = 3;

// `drop_throttled` keeps such samples out of the medians, unless too few would be left.
Launch summarise(std::span<const Times> samples, std::vector<Metric> metrics,
                 bool drop_throttled = false);

// One of a launch's counts, summed over all of them.
std::size_t total(const Result& result, std::size_t Launch::*count);

std::optional<double> time_on(Clock clock, const Times& times);

// Drawn placements often give two distinct times. A median would jump between those, and its
// deviation would see only one, so such a result has a mean and a standard deviation.
bool has_drawn_placements(const Result& result);

// The medians of the launches' medians, or their inner means. A result that is not ok has none.
Times medians_of(const Result& result);

// The launches' medians of the headline time.
std::vector<double> launch_times(const Result& result);

// Each time of `b` over that of `a`, where both have it.
Times ratio_of(const Times& a, const Times& b);

// Those of `other` over `base`, for each launch of two results of one run. The launches of one
// number took turns, or else were made in one round. Enough confirming launches count alone.
std::vector<Times> ratios_between(const Result& base, const Result& other);

// Each metric's median over the launches.
std::vector<Metric> median_metrics(const Result& result);

// The launches' standard deviation, or their median distance from their median scaled to estimate
// one, as a share of that median. It needs two launches.
std::optional<double> spread(const Result& result);

// Bytes give GB/s, and FLOPs give GFLOP/s.
std::optional<double> per_nanosecond(const std::optional<double>& amount,
                                     const std::optional<double>& time_ns);

// The rate of the bytes as a share of the device's peak. Nothing if it is above that peak, as
// for data that stay in a cache.
std::optional<double> share_of_peak(const Result& result);

// Adds a line to an ok result's message, unless it is there.
void add_warning(Result& result, const std::string& warning);

// "CASE on DEVICE", as messages begin.
std::string subject(const Result& result);

bool any_broken(std::span<const Result> results);

}  // namespace kerf
