// One launch of a case: the first iteration, the warm-up, slices of samples, and the last
// iteration.
#pragma once

#include <vector>

#include "worker/measure/checked_iteration.hpp"

namespace kerf {

// All that it is given must outlive it. Each step throws CaseError if the case stops. It sets the
// clock in the outcome, and adds to its warnings, metrics and context.
class Launcher {
 public:
  Launcher(const Instruments& instruments, const Workload& workload, const LaunchSettings& settings,
           LaunchOutcome& outcome);

  // The first iteration, its check, and the warm-up.
  void begin();
  std::vector<Times> take(Slice slice);
  // The last iteration, its check, and the outcome.
  void finish();

  // All steps in turn. `exchange` hands over the samples of the last slice (none, the first time)
  // and waits for the next order; nothing means that the launch is to finish.
  using Exchange = std::function<std::optional<Slice>(Samples)>;
  void run(const Exchange& exchange);

  bool is_brief() const { return traits().is_brief; }
  const std::vector<Times>& samples() const { return samples_; }
  std::size_t commands() const { return commands_; }  // of the latest sample's `run`

 private:
  void warm_up();
  void warm_up_again();
  void size_samples(const Times& typical);
  Times sample();
  std::size_t draw_spot_check(const Slice& slice) const;
  double finest_precision(double time_ns) const;
  std::size_t next_count(const Slice& slice, Nanoseconds left, std::size_t taken) const;
  void report();
  void add_counters(const Times& typical);
  bool is_coarse(const Times& typical) const;
  Clock choose_clock();
  void add_metrics(const std::vector<Metric>& metrics);
  ClockTraits traits() const { return iteration_.source().traits(); }

  const Instruments& instruments_;
  const Workload& workload_;
  const LaunchSettings& settings_;
  LaunchOutcome& outcome_;
  CheckedIteration iteration_;
  std::size_t commands_ = 0;
  std::size_t iterations_in_sample_ = 1;
  bool has_paused_ = false;  // since the latest iteration
  Shares shares_;
  std::vector<Times> samples_;
};

}  // namespace kerf
