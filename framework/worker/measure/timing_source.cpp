#include "worker/measure/timing_source.hpp"

#include <algorithm>
#include <ctime>
#include <utility>
#include <vector>

#include "base/error.hpp"
#include "base/limits.hpp"
#include "base/order_statistics.hpp"
#include "worker/device/backends.hpp"

namespace kerf {
namespace {

[[noreturn]] void refuse_no_command(const char* advice) {
  throw CaseError(Status::failed, "`run` issued no command, so there is nothing to time{}", advice);
}

// For which the calling thread has run.
double thread_time_ns() {
  timespec time{};
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
  return 1e9 * static_cast<double>(time.tv_sec) + static_cast<double>(time.tv_nsec);
}

// The queue's own events, around the commands that are noted on the stopwatch.
class EventSource final : public TimingSource {
 public:
  EventSource(Queue& queue, Stopwatch& stopwatch, Clock clock, const LaunchSettings& settings)
      : queue_(queue), stopwatch_(stopwatch), clock_(clock), settings_(settings) {}

  std::optional<Reading> time(const std::function<void()>& issue) override {
    const HostTimes host = stopwatch_.time(queue_, holdback_.limit(), issue);
    const std::span<const Stamps> stamps = queue_.collect();
    if (stamps.empty() && stopwatch_.commands().empty()) {
      refuse_no_command(stopwatch_.has_native_handles()
                            ? "; put native calls in a `bracket`, or hand their events over"
                            : "");
    }
    if (!holdback_.accept(host)) return std::nullopt;
    return Reading{host, read_stamps(stamps, host.wall_ns, settings_.timer.tick_ns), stamps,
                   stopwatch_.commands()};
  }

  void drain() override { queue_.drain(); }

  // A second `run` could record a native event again before it is read.
  bool can_batch() const override { return !stopwatch_.has_native_handles(); }

  // Span and wall time are meant to show the host's pace.
  void begin_warm_up(double enqueue_ns) override {
    if (clock_ == Clock::device && settings_.timer.trusted) holdback_.begin(enqueue_ns);
  }

  const char* untrue_stamps() const override {
    return "zero, reversed, wrapped or overlapping event stamps";
  }

  StrayWork find_stray_work(const Shares& shares, const Times& medians) override {
    if (!stopwatch_.has_native_handles() || settings_.once || !medians.span_ns) return {};
    const Times empty = time_empty_bracket();
    // On a CPU, what an empty bracket reads is the waking of a thread, which varies severalfold.
    const bool on_cpu = queue_.device().type == DeviceType::cpu;
    const double empty_ns = on_cpu ? 2 * *empty.device_ns + 10e3 : 1.1 * *empty.device_ns;
    const double span_ns = *medians.span_ns;
    const double usual_ns = 50e3 + 4 * *empty.wall_ns;
    for (const auto& [name, time_ns] : shares.brackets()) {
      if (time_ns > empty_ns) continue;
      return {fmt::format("bracket '{}' reads about the same as an empty one: its work seems to "
                          "have run on another queue or stream, or is too short to be timed",
                          name),
              *medians.wall_ns > usual_ns + 20 * *medians.device_ns};
    }
    if (*medians.wall_ns - *medians.enqueue_ns - span_ns > usual_ns + span_ns / 2) {
      return {
          "the device stayed busy long after the timed commands: work seems to have run outside a "
          "bracket, or on another queue or stream, and is not in the time"};
    }
    if (*medians.enqueue_ns > 500e3 + 10 * span_ns) {
      return {
          "`run` takes far longer than its timed commands: if it waits for work outside a bracket, "
          "that work is not in the time"};
    }
    return {};
  }

  void report(const Shares& /*shares*/, LaunchOutcome& outcome) const override {
    if (!holdback_.has_given_up()) return;
    outcome.context["held_back"] = "no";
    outcome.warnings.emplace_back(
        "`run` waits for the device in a way that kerf cannot see, so its queue is not held back, "
        "and the device time includes some of the host's; wait with `finish`, if at all");
  }

 private:
  // Held back as the case's were.
  Times time_empty_bracket() {
    std::vector<double> device;
    std::vector<double> wall;
    for (int turn = 0; turn < 15; ++turn) {
      const HostTimes host = Stopwatch().time(queue_, holdback_.limit(), [&] {
        queue_.begin_bracket();
        queue_.end_bracket();
      });
      const auto [start, end] = queue_.collect().front();
      device.push_back(end > start ? static_cast<double>(end - start) : 0);
      wall.push_back(host.wall_ns);
    }
    return {.device_ns = median(device), .wall_ns = median(wall)};
  }

  Queue& queue_;
  Stopwatch& stopwatch_;
  Clock clock_;
  const LaunchSettings& settings_;
  Holdback holdback_;
};

// A tracer sees the commands on any queue, and its stamps never show the host's pace.
class TracerSource : public TimingSource {
 public:
  TracerSource(Tracer& tracer, Queue* queue, Clock headline, const LaunchSettings& settings)
      : queue_(queue),
        headline_(headline),
        settings_(settings),
        tracer_(tracer),
        tracing_(tracer),
        unstamped_(queue) {}

  void wait() final { tracer_.wait(); }

  void drain() final {
    tracer_.drain();
    if (queue_ != nullptr) queue_->collect();
  }

  // Records show kernels of a few dozen ticks, and one that follows another at once reads
  // differently.
  ClockTraits traits() const final {
    return clock_ == Clock::records ? ClockTraits{clock_, headline_ != Clock::span, 4}
                                    : ClockTraits{.can_pause = has_seen_commands_};
  }

  void pause(bool is_paused) final { tracer_.see_commands(!is_paused); }

  const char* untrue_stamps() const final { return "commands with dropped or untrue stamps"; }

  void report(const Shares& shares, LaunchOutcome& outcome) const final {
    std::ranges::move(shares.dispatches(), std::back_inserter(outcome.metrics));
  }

 protected:
  Reading read(Stopwatch& stopwatch, const std::function<void()>& issue) {
    double worked_ns = 0;
    HostTimes host = stopwatch.time(tracer_, std::nullopt, [&] {
      const double before = clock_ == Clock::records ? thread_time_ns() : 0;
      issue();
      if (clock_ == Clock::records) worked_ns = thread_time_ns() - before;
    });
    const std::span<const Stamps> stamps = tracer_.collect();
    if (trace().clock != Clock::device) clock_ = trace().clock;
    has_seen_commands_ = has_seen_commands_ || !stamps.empty();
    // The tracer has seen the stopwatch's waits too.
    const double waited_ns = std::max(trace().waited_ns - host.waited_ns, 0.0) +
                             std::clamp(host.enqueue_ns - worked_ns, 0.0, trace().woken_tail_ns);
    host.enqueue_ns = std::max(host.enqueue_ns - waited_ns, 0.0);
    return {host, read_trace(stamps, host.wall_ns, settings_.timer.tick_ns), stamps,
            trace().labels};
  }
  const Trace& trace() const { return tracer_.trace(); }
  Queue* queue() const { return queue_; }
  const LaunchSettings& settings() const { return settings_; }

 private:
  Queue* queue_;
  Clock headline_;
  const LaunchSettings& settings_;
  Tracer& tracer_;
  Tracing tracing_;
  Unstamped unstamped_;
  bool has_seen_commands_ = false;
  Clock clock_ = Clock::device;  // `records`, once any iteration has had them
};

// The driver's activity records of a workload that notes its commands.
class RecordSource final : public TracerSource {
 public:
  RecordSource(Queue& queue, Stopwatch& stopwatch, const LaunchSettings& settings)
      : TracerSource(queue.tracer(), &queue, Clock::device, settings), stopwatch_(stopwatch) {}

  std::optional<Reading> time(const std::function<void()>& issue) override {
    Reading reading = read(stopwatch_, issue);
    const std::span<const Label* const> noted = stopwatch_.commands();
    if (reading.stamps.empty() && noted.empty()) refuse_no_command("");
    // kerf's own labels tell apart the kernels of one name.
    if (!stopwatch_.has_native_handles() && noted.size() == reading.stamps.size())
      reading.labels = noted;
    return reading;
  }

  // Its brackets are empty, or the case itself has taken the records.
  std::unique_ptr<TimingSource> fallback() const override {
    return std::make_unique<EventSource>(*queue(), stopwatch_, Clock::device, settings());
  }

 private:
  Stopwatch& stopwatch_;
};

// The commands of code that calls the driver itself.
class InterceptSource final : public TracerSource {
 public:
  using TracerSource::TracerSource;

  std::optional<Reading> time(const std::function<void()>& issue) override {
    const Reading reading = read(stopwatch_, issue);
    if (!reading.device || unexplained_ns_.size() == limits::samples_in_launch) return reading;
    constexpr double between_commands_ns = 50e3;
    const double explained_ns = reading.host.enqueue_ns + 1.5 * reading.device->device_ns +
                                between_commands_ns * static_cast<double>(reading.stamps.size());
    unexplained_ns_.push_back(reading.host.wall_ns - explained_ns);
    return reading;
  }

  // A busy host takes a millisecond to wake, but hardly in most of many iterations.
  StrayWork find_stray_work(const Shares& /*shares*/, const Times& /*medians*/) override {
    const bool is_sure = unexplained_ns_.size() >= 20 && traits().clock != Clock::records;
    if (unexplained_ns_.size() < 3 || quantile(unexplained_ns_, 0.25) <= (is_sure ? 2e5 : 1e6))
      return {};
    return {
        "the device stayed busy for longer than the commands that kerf saw: some work, such as an "
        "extension's, cannot be seen and is not in the device time"};
  }

 private:
  Stopwatch stopwatch_;
  std::vector<double> unexplained_ns_;  // of each iteration's wall time
};

// It sees no command, and only waits for them all: in an untraced pass, or where no tracer is to be
// had.
class WallSource final : public TimingSource {
 public:
  WallSource(const Instruments& instruments, ClockTraits traits)
      : commands_(instruments.tracer != nullptr ? static_cast<CommandSource&>(*instruments.tracer)
                                                : *instruments.queue),
        stopwatch_(instruments.stopwatch != nullptr ? *instruments.stopwatch : own_),
        traits_(traits),
        unstamped_(instruments.queue) {}

  std::optional<Reading> time(const std::function<void()>& issue) override {
    const Reading reading{stopwatch_.time(commands_, std::nullopt, issue)};
    commands_.collect();
    return reading;
  }
  void drain() override { commands_.drain(); }
  ClockTraits traits() const override { return traits_; }
  const char* untrue_stamps() const override { return "no stamps"; }
  void report(const Shares& /*shares*/, LaunchOutcome& /*outcome*/) const override {}

 private:
  CommandSource& commands_;
  Stopwatch own_;
  Stopwatch& stopwatch_;
  ClockTraits traits_;
  Unstamped unstamped_;
};

}  // namespace

std::optional<DeviceTimes> read_trace(std::span<const Stamps> commands, double wall_ns,
                                      double tick_ns) {
  constexpr double clock_drift = 1.02;
  if (commands.empty()) return std::nullopt;
  if (std::ranges::any_of(commands, [](const Stamps& each) {
        return each.start_ns == 0 || each.end_ns < each.start_ns;
      }))
    return std::nullopt;
  const DeviceTimes times{
      covered_ns({commands.begin(), commands.end()}),
      static_cast<double>(std::ranges::max(commands, {}, &Stamps::end_ns).end_ns -
                          std::ranges::min(commands, {}, &Stamps::start_ns).start_ns)};
  if (times.span_ns > wall_ns * clock_drift + 2 * tick_ns) return std::nullopt;
  return times;
}

std::optional<DeviceTimes> read_stamps(std::span<const Stamps> commands, double wall_ns,
                                       double tick_ns) {
  constexpr double finest_tick_with_zeros_ns = 100;
  std::uint64_t last_end = 0;
  for (const auto& [start, end] : commands) {
    if (end == start && tick_ns < finest_tick_with_zeros_ns) return std::nullopt;
    const std::uint64_t overlap = last_end - std::min(last_end, start);
    if (static_cast<double>(overlap) > tick_ns) return std::nullopt;
    last_end = std::max(last_end, end);
  }
  return read_trace(commands, wall_ns, tick_ns);
}

std::unique_ptr<TimingSource> time_by_wall_clock(const Instruments& instruments) {
  return std::make_unique<WallSource>(instruments, ClockTraits());
}

std::unique_ptr<TimingSource> choose_timing_source(const Instruments& instruments, Clock clock,
                                                   const LaunchSettings& settings,
                                                   Context& context) {
  if (instruments.tracer == nullptr && instruments.queue == nullptr)
    throw Error("a launch needs a queue or a tracer to time it");
  Stopwatch* noted = instruments.stopwatch;
  if (settings.pass == Pass::untraced && (noted == nullptr || clock == Clock::device))
    return std::make_unique<WallSource>(
        instruments, ClockTraits{.is_brief = clock != Clock::wall, .has_only_host_times = true});
  if (instruments.tracer != nullptr)
    return std::make_unique<InterceptSource>(*instruments.tracer, instruments.queue, clock,
                                             settings);
  Queue& queue = *instruments.queue;
  const bool has_records = !backend_named(queue.device().id.backend).names.records.empty();
  // Span and wall time keep to events, as tracing would add to the host's part of them.
  if (noted != nullptr && (!has_records || clock != Clock::device))
    return std::make_unique<EventSource>(queue, *noted, clock, settings);
  if (!settings.timer.no_records.empty()) context[no_records_key] = settings.timer.no_records;
  try {
    if (!has_records || settings.timer.records_ratio > 0) {
      if (noted != nullptr) return std::make_unique<RecordSource>(queue, *noted, settings);
      return std::make_unique<InterceptSource>(queue.tracer(), &queue, clock, settings);
    }
  } catch (const Error& error) {
    if (!has_records) throw;
    context[no_records_key] = error.what();
  }
  if (noted != nullptr) return std::make_unique<EventSource>(queue, *noted, clock, settings);
  return time_by_wall_clock(instruments);
}

}  // namespace kerf
