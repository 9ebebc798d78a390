// Times functions of the calling program, by the same launches and verdicts as a worker's cases.
#pragma once

#include <functional>
#include <vector>

#include "base/comparison.hpp"
#include "base/quantity.hpp"
#include "base/system/caller.hpp"
#include "verdict/statistics/paired.hpp"

namespace kerf::in_process {

// `verify` fails by a CaseError. All else that one of them throws passes through.
struct Callables {
  std::function<void()> run;
  std::function<void()> reset;   // may be empty
  std::function<void()> verify;  // may be empty
};

struct Options {
  Environment environment;
  Clock clock = Clock::device;
  std::optional<Nanoseconds> sample_time;
  std::optional<Nanoseconds> warm_up;
  std::string other_profiler;  // unless it is empty, the one that is using the driver's records
  bool is_cold = false;
};

struct Timed {
  Result result;
  std::vector<Device> devices;
  std::size_t commands = 0;  // of one iteration
  std::vector<Times> samples;
  std::vector<std::vector<Times>> launch_samples;  // as they are stored
  bool has_used_records = false;  // which leaves a cost in the wall and enqueue times
};

// A process makes one such measurement at a time, and throws Error for a second.
Timed time(const Callables& callables, const Options& options);

struct Compared {
  Timed base;
  Timed fresh;
  std::vector<Comparison> comparisons;
};

// In turns, until the verdict is clear or the budget is spent.
Compared ab(const Callables& base, const Callables& fresh, const Options& options, double threshold,
            Nanoseconds budget);

struct Rival {
  Timed timed;  // whose result may be broken
  std::optional<Speedup> speedup;
};

// Any number in turns, against the first, until each speed-up is known to a few percent or the
// budget is spent. A CaseError costs one of them its result, and none is trusted.
std::vector<Rival> compare(const std::vector<Callables>& rivals, const Options& options,
                           Nanoseconds budget);

}  // namespace kerf::in_process
