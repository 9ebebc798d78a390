#include "session/in_process/callables.hpp"

#include <atomic>
#include <list>

#include "base/error.hpp"
#include "base/limits.hpp"
#include "runner/compare_sides.hpp"
#include "verdict/gate/sides.hpp"
#include "worker/device/backends.hpp"
#include "worker/measure/launcher.hpp"
#include "worker/measure/probes.hpp"

namespace kerf::in_process {
namespace {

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

// The tracers of all back ends as one.
class ProcessTracer final : public Tracer {
 public:
  explicit ProcessTracer(const Options& options) {
    for (const Backend& each : backend_table)
      parts_.push_back(each.trace_program(options.environment, options.other_profiler));
  }

  const std::vector<std::unique_ptr<ProgramTracer>>& parts() const { return parts_; }

  void wait() override {
    for (const auto& part : parts_) part->wait();
  }
  void collect_into(Trace& trace) override {
    for (const auto& part : parts_) part->collect_into(trace);
  }

 private:
  void begin() override {
    std::list<Tracing> started;
    for (const auto& part : parts_) started.emplace_back(*part);
    tracing_ = std::move(started);
  }
  void end() noexcept override { tracing_.clear(); }

  std::vector<std::unique_ptr<ProgramTracer>> parts_;
  std::list<Tracing> tracing_;
};

class CallableLaunch final : public ActiveLaunch {
 public:
  CallableLaunch(const Callables& callables, Clock clock, LaunchSettings settings,
                 ProcessTracer& tracer, Timed& timed)
      : tracer_(tracer),
        timed_(timed),
        settings_(std::move(settings)),
        instruments_{.tracer = &tracer},
        workload_{.reset = callables.reset,
                  .run = callables.run,
                  .verify = callables.verify,
                  .clock = clock,
                  .after_first_iteration = [this](std::size_t) { find_devices(); }},
        launcher_(instruments_, workload_, settings_, attempt_.outcome) {
    launcher_.begin();
  }

  bool can_pause() const override { return true; }

  std::span<const Times> take(const Slice& slice) override {
    return latest_ = launcher_.take(slice);
  }

  Attempt finish() override {
    launcher_.finish();
    for (const auto& part : tracer_.parts()) {
      if (std::string warning = part->why_unseen(); !warning.empty())
        attempt_.outcome.warnings.push_back(std::move(warning));
    }
    attempt_.samples = launcher_.samples();
    timed_.commands = launcher_.commands();
    timed_.samples.insert(timed_.samples.end(), attempt_.samples.begin(), attempt_.samples.end());
    return std::move(attempt_);
  }

 private:
  // The first iteration may be the one that starts a driver.
  void find_devices() {
    bool must_repeat = false;
    for (const auto& part : tracer_.parts()) must_repeat = part->find_new_drivers() || must_repeat;
    if (must_repeat) {
      if (workload_.reset) workload_.reset();
      workload_.run();
      tracer_.drain();
    }
    ProgramTracer::Used used;
    for (const auto& part : tracer_.parts()) {
      part->add_devices(used, [&](Queue& queue) {
        TimerQuality timer = check_timer(queue);
        tracer_.drain();
        return timer;
      });
    }
    TimerQuality& worst = settings_.timer = {.trusted = true};
    timed_.devices.clear();
    for (const auto& [device, timer] : used) {
      timed_.devices.push_back(device);
      if (worst.trusted && (!timer.trusted || timer.tick_ns >= worst.tick_ns)) worst = timer;
    }
  }

  ProcessTracer& tracer_;
  Timed& timed_;
  LaunchSettings settings_;
  Instruments instruments_;
  Workload workload_;
  Attempt attempt_;
  Launcher launcher_;
  std::vector<Times> latest_;
};

using TimedSide = std::pair<const Callables&, Timed&>;

SideRatios measure(const std::vector<TimedSide>& sides, const Options& options,
                   const StoppingRule& rule) {
  MeasureOptions measuring{.fixed_sample_time = options.sample_time.has_value()};
  measuring.slice.time = options.sample_time.value_or(measuring.slice.time);
  if (options.sample_time) measuring.slice.most_samples = limits::samples_in_launch;
  measuring.launch.fixed_warm_up = options.warm_up.has_value();
  measuring.launch.warm_up = options.warm_up.value_or(measuring.launch.warm_up);
  const OnlyMeasurement only;
  ProcessTracer tracer(options);
  const Tracing tracing(tracer);
  std::vector<StartSide> starts;
  for (const TimedSide& side : sides)
    starts.emplace_back([&] {
      return std::make_unique<CallableLaunch>(side.first, options.clock, measuring.launch, tracer,
                                              side.second);
    });
  ComparedSides compared = compare_sides(starts, measuring, rule);
  for (std::size_t at = 0; at < sides.size(); ++at)
    sides[at].second.result = std::move(compared.results[at]);
  return compared.ratios;
}

}  // namespace

Timed time(const Callables& callables, const Options& options) {
  Timed timed;
  measure({{callables, timed}}, options, {.fewest = 1});
  return timed;
}

Compared ab(const Callables& base, const Callables& fresh, const Options& options, double threshold,
            Nanoseconds budget) {
  const Policy policy{.threshold = threshold};
  Compared compared;
  const SideRatios ratios = measure({{base, compared.base}, {fresh, compared.fresh}}, options,
                                    {.is_open = while_inconclusive(policy, 1), .budget = budget});
  compared.comparisons =
      judge_sides({&compared.base.result, &compared.fresh.result, ratios[1]}, 1, policy);
  return compared;
}

}  // namespace kerf::in_process
