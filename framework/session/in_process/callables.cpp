#include "session/in_process/callables.hpp"

#include <atomic>
#include <list>
#include <map>
#include <utility>

#include "base/error.hpp"
#include "base/limits.hpp"
#include "runner/compare_sides.hpp"
#include "verdict/gate/sides.hpp"
#include "worker/device/backends.hpp"
#include "worker/measure/cache_flush.hpp"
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
    for (const Backend& each : backend_table) {
      if (each.names.has_host_tracer)
        parts_.push_back(each.trace_program(options.environment, options.other_profiler));
    }
  }

  const std::vector<std::unique_ptr<ProgramTracer>>& parts() const { return parts_; }

  ProgramTracer::Used used_devices() {
    ProgramTracer::Used used;
    for (const auto& part : parts_) {
      part->add_devices(used, [&](Queue& queue) {
        TimerQuality timer = check_timer(queue);
        drain();
        return timer;
      });
    }
    return used;
  }

  void wait() override {
    for (const auto& part : parts_) part->wait();
  }
  void collect_into(Trace& trace) override {
    for (const auto& part : parts_) part->collect_into(trace);
  }
  void see_commands(bool wanted) override {
    for (const auto& part : parts_) part->see_commands(wanted);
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

// What kerf keeps beside a device that the program uses, for as long as the process lives.
struct DeviceTools {
  std::unique_ptr<Monitor> monitor;  // may be null
  std::unique_ptr<Queue> queue;      // these two from the first cold measurement on
  std::unique_ptr<CacheFlush> flush;
};

DeviceTools& tools_for(const ProgramTracer::UsedDevice& used, bool is_cold) {
  static auto* const all = new std::map<std::string, DeviceTools>;  // a driver may end before it
  const auto [entry, is_new] = all->try_emplace(device_name(used.device.id));
  DeviceTools& tools = entry->second;
  if (is_new) tools.monitor = backend_named(used.device.id.backend).open_monitor(used.device);
  if (is_cold && !tools.flush) {
    tools.queue = used.open();
    tools.flush = std::make_unique<CacheFlush>(*tools.queue, used.device.memory.cache_bytes);
  }
  return tools;
}

// What a side's main pass finds out, and its untraced pass needs too.
struct TimedSide {
  const Callables& callables;
  Timed& timed;
  bool is_compared = false;
  bool is_rival = false;                 // of `compare`
  std::optional<LaunchOutcome> failure;  // of such a side
  std::vector<DeviceTools*> tools;
  bool has_started = false;
  bool was_right_before = false;  // its first call, so `verify` tells nothing of it
};

// kerf does not know a program's outputs, so it cannot poison what the other side has written.
bool is_right_already(const Callables& callables, Tracer& tracer) {
  if (!callables.verify) return false;
  if (callables.reset) callables.reset();
  tracer.drain();
  try {
    callables.verify();
    return true;
  } catch (const CaseError&) {
    return false;
  }
}

class CallableLaunch final : public ActiveLaunch {
 public:
  CallableLaunch(TimedSide& side, const Options& options, LaunchSettings settings,
                 ProcessTracer& tracer)
      : tracer_(tracer),
        side_(side),
        is_cold_(options.is_cold),
        settings_(std::move(settings)),
        instruments_{.tracer = &tracer},
        workload_{.reset = side.callables.reset,
                  .run = side.callables.run,
                  .verify = side.callables.verify,
                  .clock = options.clock,
                  .is_distrusted = side.is_rival,
                  .after_first_iteration = [this](std::size_t) { find_devices(); }},
        launcher_(instruments_, workload_, settings_, attempt_.outcome) {
    settings_.is_first = !std::exchange(side.has_started, true);
    if (!settings_.is_first) use_tools();  // else only the first iteration tells the devices
    if (settings_.is_first && side.is_compared)
      side.was_right_before = is_right_already(side.callables, tracer);
    launcher_.begin();
  }

  bool is_brief() const override { return launcher_.is_brief(); }
  bool can_pause() const override { return true; }

  std::span<const Times> take(const Slice& slice) override {
    return latest_ = launcher_.take(slice);
  }

  Attempt finish() override {
    launcher_.finish();
    if (side_.was_right_before) {
      attempt_.outcome.verified = false;
      attempt_.outcome.warnings.emplace_back(
          "not verified, as `verify` passed before this function had run; clear the outputs in "
          "`reset`");
    }
    for (const auto& part : tracer_.parts()) {
      if (std::string warning = part->why_unseen(); !warning.empty())
        attempt_.outcome.warnings.push_back(std::move(warning));
    }
    attempt_.samples = launcher_.samples();
    Timed& timed = side_.timed;
    if (settings_.pass == Pass::main) timed.commands = launcher_.commands();
    timed.has_used_records |= attempt_.outcome.has_used_records;
    // Where there are two passes, the untraced one has the samples of the wall clock.
    if (settings_.pass == Pass::untraced
            ? workload_.clock == Clock::wall
            : workload_.clock != Clock::wall || !attempt_.outcome.has_used_records)
      std::ranges::copy(attempt_.samples, std::back_inserter(timed.samples));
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
    TimerQuality& worst = settings_.timer = {.trusted = true};
    side_.timed.devices.clear();
    side_.tools.clear();
    for (const ProgramTracer::UsedDevice& each : tracer_.used_devices()) {
      side_.timed.devices.push_back(each.device);
      instruments_.traces_cpu |= each.device.type == DeviceType::cpu;
      side_.tools.push_back(&tools_for(each, is_cold_));
      if (worst.trusted && (!each.timer.trusted || each.timer.tick_ns >= worst.tick_ns))
        worst = each.timer;
    }
    tracer_.drain();
    use_tools();
  }

  void use_tools() {
    if (!side_.tools.empty()) instruments_.monitor = side_.tools.front()->monitor.get();
    if (!is_cold_) return;
    workload_.flush_cache = [this] {
      for (DeviceTools* tools : side_.tools) tools->flush->run();
      if (side_.tools.empty()) flush_host_cache();
    };
  }

  ProcessTracer& tracer_;
  TimedSide& side_;
  bool is_cold_;
  LaunchSettings settings_;
  Instruments instruments_;
  Workload workload_;
  Attempt attempt_;
  Launcher launcher_;
  std::vector<Times> latest_;
};

// Turns a CaseError into the outcome, after which its side is not run again.
class RivalLaunch final : public ActiveLaunch {
 public:
  RivalLaunch(TimedSide& side, const std::function<std::unique_ptr<ActiveLaunch>()>& start)
      : side_(side) {
    guard([&] { launch_ = start(); });
  }

  bool is_brief() const override { return side_.failure || launch_->is_brief(); }
  bool can_pause() const override { return true; }

  std::span<const Times> take(const Slice& slice) override {
    std::span<const Times> taken;
    guard([&] { taken = launch_->take(slice); });
    return taken;
  }

  Attempt finish() override {
    Attempt made;
    guard([&] { made = launch_->finish(); });
    return side_.failure ? Attempt{*side_.failure} : made;
  }

 private:
  void guard(const std::function<void()>& step) {
    try {
      if (!side_.failure) step();
    } catch (const CaseError& error) {
      side_.failure = {.status = error.status(), .message = error.what()};
    }
  }

  TimedSide& side_;
  std::unique_ptr<ActiveLaunch> launch_;
};

// The records are off for these times, but cannot be taken out of a process that may hold a graph.
// Each command then costs the host up to about a microsecond more.
void warn_of_tracer_cost(Timed& timed) {
  constexpr double most_ns = 1000;
  const double cost_ns = most_ns * static_cast<double>(timed.commands);
  const std::optional<double> enqueue_ns = medians_of(timed.result).enqueue_ns;
  if (!timed.has_used_records || timed.commands < 2 || enqueue_ns > 2 * cost_ns) return;
  add_warning(timed.result,
              "much of the wall and enqueue time may be the cost that the tracer leaves in this "
              "process; `kerf run` on a case file takes them with no tracer");
}

SideRatios measure(std::vector<TimedSide> sides, const Options& options, const StoppingRule& rule) {
  MeasureOptions measuring{.fixed_sample_time = options.sample_time.has_value()};
  measuring.slice.time = options.sample_time.value_or(measuring.slice.time);
  if (options.sample_time) measuring.slice.most_samples = limits::samples_in_launch;
  measuring.launch.timer.trusted = true;  // until the first iteration has shown the devices
  measuring.launch.fixed_warm_up = options.warm_up.has_value();
  measuring.launch.warm_up = options.warm_up.value_or(measuring.launch.warm_up);
  const OnlyMeasurement only;
  ProcessTracer tracer(options);
  const Tracing tracing(tracer);
  const auto start = [&](TimedSide& side, Pass pass) -> std::unique_ptr<ActiveLaunch> {
    measuring.launch.pass = pass;
    tracer.see_commands(pass == Pass::main);
    const auto launch = [&] {
      return std::make_unique<CallableLaunch>(side, options, measuring.launch, tracer);
    };
    if (!side.is_rival) return launch();
    return std::make_unique<RivalLaunch>(side, launch);
  };
  // The new side makes the very first call, so that it finds no output of the old one's.
  std::unique_ptr<ActiveLaunch> early = start(sides.back(), Pass::main);
  std::vector<StartSide> starts;
  for (TimedSide& side : sides)
    starts.emplace_back([&](Pass pass) {
      return early && &side == &sides.back() ? std::move(early) : start(side, pass);
    });
  ComparedSides compared = compare_sides(starts, measuring, rule);
  for (std::size_t at = 0; at < sides.size(); ++at) {
    sides[at].timed.result = std::move(compared.results[at]);
    sides[at].timed.launch_samples = std::move(compared.samples[at]);
    if (sides[at].failure) sides[at].timed.result.message = sides[at].failure->message;
    // One that failed at its first call still belongs to its device's series.
    if (sides[at].failure && sides[at].timed.devices.empty()) {
      for (const auto& each : tracer.used_devices()) sides[at].timed.devices.push_back(each.device);
    }
    if (!sides[at].is_rival) warn_of_tracer_cost(sides[at].timed);
  }
  return compared.ratios;
}

}  // namespace

std::vector<Rival> compare(const std::vector<Callables>& rivals, const Options& options,
                           Nanoseconds budget) {
  std::vector<Rival> found(rivals.size());
  std::vector<TimedSide> sides;
  sides.reserve(rivals.size());
  for (const Callables& each : rivals)
    sides.push_back({.callables = each, .timed = found[sides.size()].timed, .is_rival = true});
  const SideRatios ratios =
      measure(sides, options,
              {.fewest = fewest_quiet_pairs,
               .is_open = is_speedup_open,
               .budget = budget,
               .precision = 0.05,  // as more launches narrow an interval better
               .needs_host_times = may_be_by_wall_time});
  const bool is_any_on_wall = std::ranges::any_of(found, [](const Rival& each) {
    return each.timed.result.status == Status::ok && each.timed.result.clock == Clock::wall;
  });
  for (Rival& each : found) {
    if (is_any_on_wall) each.timed.result.clock = Clock::wall;
  }
  for (std::size_t at = 0; at < found.size(); ++at) {
    const Result& result = found[at].timed.result;
    found[at].speedup =
        speedup_between({&found[0].timed.result, &result, ratios[at]}, result.clock);
  }
  return found;
}

Timed time(const Callables& callables, const Options& options) {
  Timed timed;
  measure({{callables, timed}}, options, {.fewest = 1});
  return timed;
}

Compared ab(const Callables& base, const Callables& fresh, const Options& options, double threshold,
            Nanoseconds budget) {
  const Policy policy{.threshold = threshold};
  Compared compared;
  const SideRatios ratios =
      measure({{base, compared.base, true}, {fresh, compared.fresh, true}}, options,
              {.is_open = while_inconclusive(policy, 1), .budget = budget});
  compared.comparisons =
      judge_sides({&compared.base.result, &compared.fresh.result, ratios[1]}, 1, policy);
  return compared;
}

}  // namespace kerf::in_process
