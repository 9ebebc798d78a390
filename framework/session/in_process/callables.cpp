#include "session/in_process/callables.hpp"

#include <atomic>
#include <list>
#include <random>

#include "base/error.hpp"
#include "base/limits.hpp"
#include "runner/scheduler.hpp"
#include "session/in_process/process_tracer.hpp"
#include "verdict/gate/paired_gate.hpp"
#include "verdict/statistics/paired.hpp"
#include "worker/measure/launcher.hpp"

namespace kerf::in_process {
namespace {

// The drivers' tables and CUPTI belong to the whole process.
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

// One job for each set of callables, for the scheduler to launch.
class Measurement {
 public:
  explicit Measurement(const Options& options)
      : clock_(options.clock), tracer_(options.environment, options.no_cupti), tracing_(tracer_) {
    measure_.fixed_sample_time = options.sample_time.has_value();
    measure_.slice.time = options.sample_time.value_or(measure_.slice.time);
    if (options.sample_time) measure_.slice.most_samples = limits::samples_in_launch;
    measure_.launch.fixed_warm_up = options.warm_up.has_value();
    measure_.launch.warm_up = options.warm_up.value_or(measure_.launch.warm_up);
  }

  void add(const Callables& callables, Timed& timed) {
    Listing& listing = listings_.emplace_back();
    listing.start = [&](const LaunchStart&) {
      return std::make_unique<CallableLaunch>(callables, clock_, measure_.launch, tracer_, timed);
    };
    group.jobs.push_back(&jobs_.emplace_back(Job{&host_, &listing}));
  }

  void run(const Schedule& schedule) {
    WorkerPools pools(measure_, {});
    measure_in_rounds(pools, {}, {&group}, schedule);
  }

  JobGroup group;

 private:
  OnlyMeasurement only_;
  Clock clock_;
  MeasureOptions measure_;
  ProcessTracer tracer_;
  Tracing tracing_;
  Target host_{.is_host = true};
  std::list<Listing> listings_;
  std::list<Job> jobs_;
};

}  // namespace

Timed time(const Callables& callables, const Options& options) {
  Timed timed;
  Measurement measurement(options);
  measurement.add(callables, timed);
  measurement.run({.launches = 1});
  timed.result = measurement.group.jobs[0]->result;
  return timed;
}

Compared ab(const Callables& base, const Callables& fresh, const Options& options, double threshold,
            Nanoseconds budget) {
  Compared compared;
  Measurement measurement(options);
  measurement.add(base, compared.base);
  measurement.add(fresh, compared.fresh);
  const auto judge = [&](const JobGroup& group) {
    return judge_sides({&group.jobs[0]->result, &group.jobs[1]->result, group.ratios}, 1,
                       {.threshold = threshold});
  };
  measurement.run({.launches = fewest_pairs,
                   .wants_more =
                       [&](const JobGroup& group) {
                         return group.ratios.size() < most_pairs && is_open(judge(group));
                       },
                   .time_for_more = [&](Nanoseconds taken) { return budget - taken; },
                   .seed = std::random_device()()});
  compared.base.result = measurement.group.jobs[0]->result;
  compared.fresh.result = measurement.group.jobs[1]->result;
  compared.comparisons = judge(measurement.group);
  return compared;
}

}  // namespace kerf::in_process
