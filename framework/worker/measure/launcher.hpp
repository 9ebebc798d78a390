// The steps of one launch, for a caller that takes turns between several.
#pragma once

#include <string>
#include <vector>

#include "worker/measure/iteration_timer.hpp"
#include "worker/measure/launch.hpp"
#include "worker/measure/shares.hpp"

namespace kerf {

// All that it is given must outlive it. Each step throws CaseError if the case stops.
class Launcher {
 public:
  Launcher(const Instruments& instruments, const Workload& workload, const LaunchSettings& settings,
           const LaunchCallbacks& callbacks, LaunchOutcome& outcome);

  // The first iteration, its check, and the warm-up.
  void begin();
  std::vector<Times> take(const Slice& slice);
  // The last iteration, its check, and the outcome.
  void finish();

  const std::vector<Times>& samples() const { return samples_; }
  std::size_t commands() const { return commands_; }  // of the latest sample's `run`

 private:
  void verify(const char* when, const char* advice);
  void warm_up();
  void outlast_coarse_tick(const Times& typical);
  Times sample();
  std::size_t next_count(const Slice& slice, Nanoseconds left, std::size_t taken) const;
  void read_card();
  void check_first();
  void report();
  bool is_coarse(const Times& typical) const;
  Clock choose_clock();
  void add_metrics(const std::vector<Metric>& metrics);

  Instruments instruments_;
  const Workload& workload_;
  const LaunchSettings& settings_;
  const LaunchCallbacks& callbacks_;
  LaunchOutcome& outcome_;
  IterationTimer timer_;
  std::function<void()> rewind_;  // gives the buffers their first contents back
  Times first_;
  std::size_t first_commands_ = 0;
  std::size_t commands_ = 0;
  std::size_t iterations_in_sample_ = 1;
  Shares shares_;
  std::vector<Times> samples_;
};

}  // namespace kerf
