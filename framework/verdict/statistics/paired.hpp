// Judges two builds that took turns in fresh pairs of workers.
#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "base/launch.hpp"
#include "base/verdict.hpp"

namespace kerf {

struct PairedRatios {
  std::vector<double> log_ratios;  // log(new / base), one for each pair of workers
  double base;
  double threshold;
};

// One finding a case, in order. It may be asked again after every added pair, and a case stopped
// as soon as it is not inconclusive. Pass the stopped cases too: they share the false alarms.
// If they are judged in several calls, `calls` is the number of those.
std::vector<Finding> judge_pairs(std::span<const PairedRatios> cases, std::size_t calls = 1);

// For two pairs or more that are looked at once and gate nothing. Its interval is a 99% one.
Finding judge_once(const PairedRatios& pairs);

// How many times as fast as the base, with a 95% interval from two pairs on.
struct Speedup {
  double factor;
  std::optional<double> low;
  std::optional<double> high;
  Clock clock = Clock::device;
};
std::optional<Speedup> speedup_of(const std::vector<double>& log_ratios);

}  // namespace kerf
