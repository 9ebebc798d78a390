// One iteration of a workload: reset, flush, `run` under the stopwatch, and the times that follow.
#pragma once

#include <cstddef>
#include <functional>
#include <optional>

#include "base/limits.hpp"
#include "base/quantity.hpp"
#include "worker/measure/cache_flush.hpp"
#include "worker/measure/holdback.hpp"
#include "worker/measure/launch.hpp"
#include "worker/measure/shares.hpp"

namespace kerf {

class IterationTimer {
 public:
  IterationTimer(const Instruments& instruments, const Workload& workload,
                 const LaunchSettings& settings, const LaunchCallbacks& callbacks);

  // Adds to `shares`, if given, where the stamps are true.
  Times iterate(Shares* shares = nullptr);

  // Runs a callback of the workload, and waits for its commands.
  void call_untimed(const std::function<void()>& callback);
  void drain();

  // Whether several calls of `run` can share a sample: nothing has to come between them, and none
  // could record a native event again before it is read.
  bool can_batch() const {
    return !workload_.reset && !flush_ && (tracing_ || !workload_.has_native_handles());
  }
  void set_batch(std::size_t runs);
  std::size_t batch() const { return batch_; }

  bool is_traced() const { return tracing_.has_value(); }
  bool is_by_cupti() const { return is_by_cupti_; }  // any iteration so far
  void stop_tracing();

  // An untimed iteration, in the two halves between which the hardware's counters start.
  void prepare_run();
  void run_untimed() { call_untimed(workload_.run); }

  // Whether the latest `run` has told kerf of a command, so that events can time it.
  bool has_noted_commands() const { return has_noted_commands_; }

  Holdback& holdback() { return holdback_; }
  std::uint64_t flushed_bytes() const { return flush_ ? flush_->bytes() : 0; }
  std::size_t fewest_commands() const { return fewest_commands_; }  // that a `run` has issued
  std::size_t latest_commands() const { return latest_commands_; }
  Nanoseconds latest_cost() const { return latest_cost_; }

 private:
  void call(const std::function<void()>& callback);
  std::optional<Times> attempt(Shares* shares);

  CommandSource& source() const;

  Queue* queue_;
  Tracer* tracer_;
  Stopwatch& stopwatch_;
  const Workload& workload_;
  const TimerQuality& timer_;
  const LaunchCallbacks& callbacks_;
  std::optional<CacheFlush> flush_;
  std::optional<Tracing> tracing_;
  bool is_by_cupti_ = false;
  bool has_noted_commands_ = false;
  Holdback holdback_;
  std::size_t batch_ = 1;
  std::size_t latest_commands_ = 1;
  std::size_t fewest_commands_ = limits::commands_in_callback;
  Nanoseconds latest_cost_{};
};

}  // namespace kerf
