#include "session/in_process/callable_launch.hpp"

#include <atomic>

#include "base/error.hpp"
#include "session/in_process/process_tracer.hpp"
#include "worker/measure/launcher.hpp"

namespace kerf::in_process {
namespace {

class CallableLaunch final : public ActiveLaunch {
 public:
  CallableLaunch(const Callables& callables, Clock clock, LaunchSettings settings,
                 ProcessTracer& tracer, Timed& timed)
      : tracer_(tracer),
        timed_(timed),
        settings_(std::move(settings)),
        workload_{.reset = callables.reset,
                  .run = callables.run,
                  .verify = callables.verify,
                  .clock = clock,
                  .is_foreign = true,
                  .after_first_iteration = [this](std::size_t) { meet_devices(); }},
        launcher_({nullptr, stopwatch_, nullptr, &tracer}, workload_, settings_, callbacks_,
                  attempt_.outcome) {
    launcher_.begin();
  }

  bool can_pause() const override { return true; }

  std::span<const Times> take(const Slice& slice) override {
    return latest_ = launcher_.take(slice);
  }

  Attempt finish() override {
    launcher_.finish();
    if (const std::string reason = tracer_.why_cuda_is_unseen(); !reason.empty())
      attempt_.outcome.warnings.push_back("CUDA's commands cannot be seen: " + reason);
    attempt_.samples = launcher_.samples();
    timed_.commands = launcher_.commands();
    timed_.samples.insert(timed_.samples.end(), attempt_.samples.begin(), attempt_.samples.end());
    return std::move(attempt_);
  }

 private:
  // The first iteration may be the one that starts a driver.
  void meet_devices() {
    const bool was_blind = !opencl_was_loaded_ && opencl::has_loaded_driver();
    tracer_.find_new_drivers();
    if (was_blind) {
      if (workload_.reset) workload_.reset();
      workload_.run();
      tracer_.drain();
    }
    auto [used, timer] = tracer_.check_devices();
    timed_.devices = std::move(used);
    settings_.timer = std::move(timer);
  }

  ProcessTracer& tracer_;
  Timed& timed_;
  bool opencl_was_loaded_ = opencl::has_loaded_driver();
  LaunchSettings settings_;
  Workload workload_;
  LaunchCallbacks callbacks_{[](Phase) {}};
  Stopwatch stopwatch_;
  Attempt attempt_;
  Launcher launcher_;
  std::vector<Times> latest_;
};

}  // namespace

// A driver's tracer belongs to the whole process.
class OnlyMeasurement : public Handle {
 public:
  OnlyMeasurement() {
    if (is_measuring().exchange(true))
      throw Error("another measurement is under way in this process; make one at a time");
  }
  ~OnlyMeasurement() override { is_measuring() = false; }

 private:
  static std::atomic<bool>& is_measuring() {
    static std::atomic<bool> flag;
    return flag;
  }
};

struct CallableLaunches::Watch {
  explicit Watch(const Options& options) : tracer(options.environment, options.other_profiler) {}

  OnlyMeasurement only;
  ProcessTracer tracer;
  Tracing tracing{tracer};
};

CallableLaunches::CallableLaunches(const Options& options)
    : clock_(options.clock), watch_(std::make_unique<Watch>(options)) {}

CallableLaunches::~CallableLaunches() = default;

std::unique_ptr<ActiveLaunch> CallableLaunches::start(const Callables& callables,
                                                      const LaunchSettings& settings,
                                                      Timed& timed) {
  return std::make_unique<CallableLaunch>(callables, clock_, settings, watch_->tracer, timed);
}

}  // namespace kerf::in_process
