#include "measure/iteration_timer.hpp"

#include <algorithm>
#include <chrono>

#include "core/error.hpp"
#include "measure/stamps.hpp"

namespace kerf {

IterationTimer::IterationTimer(const Instruments& instruments, const Workload& workload,
                               const LaunchSettings& settings, const LaunchCallbacks& callbacks)
    : queue_(instruments.queue),
      stopwatch_(instruments.stopwatch),
      workload_(workload),
      timer_(settings.timer),
      callbacks_(callbacks) {
  queue_.drain();  // of what setup left
  if (settings.cold_cache_bytes != 0) flush_.emplace(queue_, settings.cold_cache_bytes);
}

// A command that failed on the device is the cause of whatever the callback then saw, so its error
// goes first.
void IterationTimer::call(const std::function<void()>& callback) {
  try {
    callback();
  } catch (const CaseError&) {
    queue_.drain();
    throw;
  }
}

void IterationTimer::call_untimed(const std::function<void()>& callback) {
  call(callback);
  queue_.drain();
}

void IterationTimer::set_batch(std::size_t runs) {
  batch_ = std::clamp<std::size_t>(limits::commands_in_callback / latest_commands_, 1, runs);
}

Times IterationTimer::iterate(Shares* shares) {
  for (;;) {
    const auto start = std::chrono::steady_clock::now();
    if (const auto times = attempt(shares)) {
      latest_cost_ = std::chrono::steady_clock::now() - start;
      return *times;
    }
  }
}

std::optional<Times> IterationTimer::attempt(Shares* shares) {
  if (workload_.reset) {
    callbacks_.enter(Phase::reset);
    call_untimed(workload_.reset);
  }
  callbacks_.enter(Phase::run);
  if (flush_) flush_->run();
  const HostTimes host = stopwatch_.time(queue_, holdback_.limit(), [&] {
    for (std::size_t turn = 0; turn < batch_; ++turn) call(workload_.run);
  });
  const std::span<const Stamps> stamps = queue_.collect();
  if (stamps.empty()) {
    throw CaseError(Status::failed, "`run` issued no command, so there is nothing to time{}",
                    workload_.has_native_handles()
                        ? "; put native calls in a `bracket`, or hand their events over"
                        : "");
  }
  if (!holdback_.accept(host)) return std::nullopt;
  latest_commands_ = std::max<std::size_t>(stamps.size() / batch_, 1);
  fewest_commands_ = std::min(fewest_commands_, latest_commands_);
  const auto batch = static_cast<double>(batch_);
  Times times{.wall_ns = host.wall_ns / batch, .enqueue_ns = host.enqueue_ns / batch};
  const auto device = read_stamps(stamps, host.wall_ns, timer_.tick_ns);
  if (device && timer_.trusted) {
    times.device_ns = device->device_ns / batch;
    times.span_ns = device->span_ns / batch;
    if (shares != nullptr) shares->add(stopwatch_.commands(), stamps);
  }
  return times;
}

}  // namespace kerf
