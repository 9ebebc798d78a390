#include "worker/measure/iteration_timer.hpp"

#include <algorithm>
#include <chrono>

#include "base/error.hpp"
#include "worker/measure/stamps.hpp"

namespace kerf {

IterationTimer::IterationTimer(const Instruments& instruments, const Workload& workload,
                               const LaunchSettings& settings, const LaunchCallbacks& callbacks)
    : queue_(instruments.queue),
      tracer_(instruments.tracer),
      stopwatch_(instruments.stopwatch),
      workload_(workload),
      timer_(settings.timer),
      callbacks_(callbacks) {
  if (queue_ != nullptr) queue_->drain();  // of what setup left
  if (queue_ != nullptr && settings.cold_cache_bytes != 0)
    flush_.emplace(*queue_, settings.cold_cache_bytes);
  if (tracer_ != nullptr) tracing_.emplace(*tracer_);
}

CommandSource& IterationTimer::source() const {
  if (tracing_) return *tracer_;
  return *queue_;
}

void IterationTimer::drain() {
  source().drain();
  if (tracing_ && queue_ != nullptr) queue_->collect();
}

void IterationTimer::stop_tracing() {
  drain();
  tracing_.reset();
}

// A command that failed on the device is the cause of whatever the callback then saw, so its error
// goes first.
void IterationTimer::call(const std::function<void()>& callback) {
  try {
    callback();
  } catch (const CaseError&) {
    drain();
    throw;
  }
}

void IterationTimer::call_untimed(const std::function<void()>& callback) {
  call(callback);
  drain();
}

void IterationTimer::set_batch(std::size_t runs) {
  batch_ = std::clamp<std::size_t>(
      limits::commands_in_callback / std::max<std::size_t>(latest_commands_, 1), 1, runs);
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

void IterationTimer::prepare_run() {
  if (workload_.reset) {
    callbacks_.enter(Phase::reset);
    call_untimed(workload_.reset);
  }
  callbacks_.enter(Phase::run);
  if (flush_) flush_->run();
  if (flush_ && tracing_) drain();
}

std::optional<Times> IterationTimer::attempt(Shares* shares) {
  prepare_run();
  HostTimes host = stopwatch_.time(source(), holdback_.limit(), [&] {
    for (std::size_t turn = 0; turn < batch_; ++turn) call(workload_.run);
  });
  const std::span<const Stamps> stamps = source().collect();
  std::span<const Label* const> labels = stopwatch_.commands();
  has_noted_commands_ = !labels.empty();
  if (stamps.empty() && !has_noted_commands_ && !workload_.is_foreign) {
    throw CaseError(Status::failed, "`run` issued no command, so there is nothing to time{}",
                    workload_.has_native_handles() && !tracing_
                        ? "; put native calls in a `bracket`, or hand their events over"
                        : "");
  }
  if (tracing_) {
    const Trace& trace = tracer_->trace();
    is_by_cupti_ = is_by_cupti_ || trace.is_by_cupti;
    if (workload_.is_foreign) host.enqueue_ns = std::max(host.enqueue_ns - trace.waited_ns, 0.0);
    // kerf's own labels tell apart the kernels of one name.
    if (workload_.is_foreign || workload_.has_native_handles() || labels.size() != stamps.size())
      labels = trace.labels;
  }
  if (!holdback_.accept(host)) return std::nullopt;
  latest_commands_ = stamps.size() / batch_;
  fewest_commands_ = std::min(fewest_commands_, latest_commands_);
  const auto batch = static_cast<double>(batch_);
  Times times{.wall_ns = host.wall_ns / batch, .enqueue_ns = host.enqueue_ns / batch};
  const auto device = (tracing_ ? read_trace : read_stamps)(stamps, host.wall_ns, timer_.tick_ns);
  if (device && timer_.trusted) {
    const double overlap_ns = tracing_ ? tracer_->trace().overlap_ns : 0;
    times.device_ns = (device->device_ns - overlap_ns) / batch;
    times.span_ns = device->span_ns / batch;
    if (shares != nullptr) shares->add(labels, stamps, overlap_ns);
  }
  return times;
}

}  // namespace kerf
