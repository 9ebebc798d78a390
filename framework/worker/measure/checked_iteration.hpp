// The iterations of one launch, whatever its kind of source. This alone decides what is reset,
// poisoned and verified, and when, and whether the timed iterations did the first one's work.
//
//   first()       copy the buffers, iterate, verify
//   iterate()     reset, flush the cache in cold mode, and time `run`
//   spot_check()  verify what the latest iteration left
//   last()        warn of rare work, poison the outputs, iterate, verify
#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "base/limits.hpp"
#include "base/quantity.hpp"
#include "worker/measure/timing_source.hpp"

namespace kerf {

// If one time in N, at even gaps, is so long that the mean is over twice the median: N. 0 if the
// mean is not. 1 if the gaps are uneven, as on a busy machine, or too few to tell.
std::size_t period_of_rare_work(const std::vector<double>& times);

class CheckedIteration {
 public:
  // All four must outlive it. It sets `verified` in the outcome, and adds to its warnings and
  // context.
  CheckedIteration(const Instruments& instruments, const Workload& workload,
                   const LaunchSettings& settings, LaunchOutcome& outcome);

  Times first();
  const Shares& first_shares() const { return first_shares_; }
  // It adds to `shares`, if given, where the stamps are true.
  Times iterate(Shares* shares = nullptr);
  // For a source that can pause. Gives the samples the wall and enqueue times of further, untraced
  // iterations: the first at least, and none to those for which the time does not last.
  void retake_host_times(std::span<Times> samples, Nanoseconds time);
  void spot_check() {
    verify(Turn::timed);
    has_spot_checked_ = true;
  }
  void last();

  // Warns if the timed iterations, of which `typical` are the medians, did less than the first. It
  // may run further ones, so it comes after the samples.
  void compare_with_first(const Shares& timed, const Times& typical);

  // The hardware's counters over untimed iterations. Nothing can be timed afterwards.
  std::vector<Metric> count_in_hardware();

  // Several calls of `run` can share a reading if nothing has to come between them.
  bool can_batch() const {
    return !workload_.reset && !workload_.flush_cache && source_->can_batch();
  }
  void set_batch(std::size_t runs);
  std::size_t batch() const { return batch_; }

  TimingSource& source() const { return *source_; }
  std::size_t latest_commands() const { return latest_commands_; }  // of one `run`
  Nanoseconds latest_cost() const { return latest_cost_; }

 private:
  enum class Turn { first, timed, last };

  void call(const std::function<void()>& callback);
  void call_untimed(const std::function<void()>& callback);
  void prepare_run();
  void run_batch();
  void verify(Turn turn);
  std::optional<std::string> find_wrong_output(Turn turn);
  std::optional<std::string> compare_with_default(const CaseOutput& output, std::size_t position);
  bool issued_more_at_first(const Shares& timed, const Times& typical) const;
  bool does_more_at_first(const Times& typical);
  bool took_far_longer_at_first(const Shares& timed, const Times& typical) const;
  bool is_on_cpu() const;
  void warn_of_rare_work();

  const Instruments& instruments_;
  const Workload& workload_;
  const LaunchSettings& settings_;
  LaunchOutcome& outcome_;
  std::unique_ptr<TimingSource> source_;
  std::function<void()>
      restore_first_;  // gives the buffers their first contents back; may be empty
  Times first_;
  double first_cpu_ns_ = 0;
  std::vector<double> times_;      // of the iterations after the first
  std::vector<double> cpu_times_;  // likewise, of all this process's threads
  std::chrono::steady_clock::time_point latest_end_;
  Shares first_shares_;
  std::size_t first_commands_ = 0;
  std::size_t latest_commands_ = 1;
  std::size_t fewest_commands_ = limits::commands_in_callback;
  std::size_t batch_ = 1;
  Nanoseconds latest_cost_{};
  bool has_spot_checked_ = false;
};

}  // namespace kerf
