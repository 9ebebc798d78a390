// One launch of a Google Benchmark executable's case.
#include <unistd.h>

#include <algorithm>
#include <utility>

#include "base/error.hpp"
#include "base/limits.hpp"
#include "base/order_statistics.hpp"
#include "base/system/files.hpp"
#include "sources/executable/executable.hpp"
#include "sources/imports/file.hpp"

namespace kerf {
namespace {

constexpr const char* warm_up_key = "warm_up_call";
constexpr const char* divisor_key = "min_time_divided_by";

// Corrections to the library's search for a number of iterations, where a benchmark misleads it.
// A case's first launch finds them, and they reach the later ones through the result's context.
struct SearchCorrections {
  bool warms_up = false;
  std::int64_t divisor = 1;  // of the time that a repetition must add up to

  explicit SearchCorrections(const Context& context) : warms_up(context.contains(warm_up_key)) {
    if (const auto found = context.find(divisor_key); found != context.end())
      divisor = std::max<std::int64_t>(parse_number<std::int64_t>(found->second).value_or(1), 1);
  }

  void add_to(Context& context) const {
    if (warms_up) context[warm_up_key] = "yes";
    if (divisor > 1) context[divisor_key] = std::to_string(divisor);
  }
};

// The search ends at once if the first call pays for an initialisation. The other repetitions then
// have so few iterations that they time little but the library's clock.
bool first_repetition_stands_out(std::span<const Times> samples) {
  if (samples.size() < 2) return false;
  const auto time_of = [](const Times& times) {
    return times.device_ns.value_or(times.wall_ns.value_or(0));
  };
  std::vector<double> others(samples.size() - 1);
  std::ranges::transform(samples.subspan(1), others.begin(), time_of);
  return time_of(samples.front()) > 10 * median(others);
}

struct Trial {
  double iteration_ns = 0;  // as the benchmark reports it
  Nanoseconds taken{};      // by the whole process
};

// Under manual time, the search goes on until the reported times add up to `min_time`, however long
// the rest of each iteration takes. This gives the power of ten by which to divide `min_time`.
// `try_out` runs one repetition, and gives nothing if that does not end soon.
std::int64_t find_divisor(Nanoseconds min_time,
                          const std::function<std::optional<Trial>(Nanoseconds)>& try_out) {
  const std::optional<Trial> one = try_out(Nanoseconds(1));
  if (!one) return 1;
  std::int64_t divisor = 1;
  while (static_cast<double>(min_time.count()) / static_cast<double>(divisor) >
         std::max(one->iteration_ns, 10.0))
    divisor *= 10;
  for (; divisor > 1; divisor /= 10) {
    const std::optional<Trial> more = try_out(min_time / (divisor / 10));
    if (!more || more->taken - one->taken > 10 * min_time) break;
  }
  return divisor;
}

// Throws Error if the report does not have the case.
ImportedLaunch reported_launch(const std::string& report, const std::string& case_name) {
  auto file = parse_google_benchmark(read_file(report, limits::import_bytes));
  if (!file) throw Error("it wrote no JSON to the file of --benchmark_out");
  if (file->cut_off) throw Error("it exited before its report was complete");
  for (ImportedLaunch& launch : file->launches) {
    if (launch.case_name != case_name) continue;
    launch.outcome.context.merge(file->context);
    for (const char* in_the_run : {"host", "cpu_count"}) launch.outcome.context.erase(in_the_run);
    return std::move(launch);
  }
  throw Error("its report has no benchmark of this name; does its main set a filter of its own?");
}

class ProcessLaunch final : public ActiveLaunch {
 public:
  ProcessLaunch(const LaunchStart& start, const Executable& executable)
      : pool_(start.pool), job_(start.job), timeout_(start.timeout), executable_(executable) {}

  bool can_pause() const override { return false; }
  std::span<const Times> take(const Slice& slice) override;
  Attempt finish() override;

 private:
  void measure(const Slice& slice);
  void launch(Nanoseconds min_time, std::size_t repetitions, Nanoseconds timeout);
  bool ends_within(Nanoseconds min_time, std::size_t repetitions, Nanoseconds time_limit);
  Command command_for(Nanoseconds min_time, std::size_t repetitions,
                      const std::string& report) const;

  WorkerPool& pool_;
  const Job& job_;
  Nanoseconds timeout_;
  const Executable& executable_;
  Attempt attempt_;
  SearchCorrections corrections_{job_.result.context};
  Nanoseconds spent_{};  // by all of its processes
};

Command ProcessLaunch::command_for(Nanoseconds min_time, std::size_t repetitions,
                                   const std::string& report) const {
  const MeasureOptions& options = pool_.options();
  Command command = executable_.launch(job_.result.definition.name, min_time, repetitions, report,
                                       job_.target->environment);
  // Versions before 1.7 would refuse the flag, but pass over the variable.
  if (corrections_.warms_up)
    command.environment.emplace("BENCHMARK_MIN_WARMUP_TIME", "0.000000001");
  if (!options.launch.once) return command;
  command.arguments.insert(command.arguments.begin(), options.wrapper.begin(),
                           options.wrapper.end());
  command.descriptors = {{STDOUT_FILENO, STDERR_FILENO}, {STDERR_FILENO, STDERR_FILENO}};
  command.own_group = options.wrapper.empty();
  if (!command.own_group) command.descriptors[STDIN_FILENO] = STDIN_FILENO;
  return command;
}

void ProcessLaunch::launch(Nanoseconds min_time, std::size_t repetitions, Nanoseconds timeout) {
  // A file with no name leaves nothing behind, and this path to it also works from a wrapper that
  // closes descriptors.
  const Descriptor scratch = make_scratch_file();
  const std::string report = fmt::format("/proc/{}/fd/{}", getpid(), scratch.get());
  require_same_build(*job_.listing);
  const Ending ending =
      supervise(command_for(min_time, repetitions, report), timeout, limits::output_tail_bytes);
  attempt_.cost = ending.taken;
  spent_ += ending.taken;
  attempt_.output = ending.output();
  require_same_build(*job_.listing);
  try {
    ImportedLaunch reported = reported_launch(report, job_.result.definition.name);
    attempt_.outcome = std::move(reported.outcome);
    attempt_.samples = std::move(reported.samples);
  } catch (const Error&) {
    require_clean(ending, timeout);
    throw;
  }
  // An error that the benchmark reported says more than the exit status that follows from it.
  if (attempt_.outcome.status != Status::failed) require_clean(ending, timeout);
}

bool ProcessLaunch::ends_within(Nanoseconds min_time, std::size_t repetitions,
                                Nanoseconds time_limit) {
  try {
    launch(min_time, repetitions, time_limit);
    return true;
  } catch (const WorkerFault& fault) {
    if (fault.status != Status::timeout) throw;
    return false;
  }
}

void ProcessLaunch::measure(const Slice& slice) {
  using namespace std::chrono_literals;
  if (pool_.options().launch.once) {
    launch(1ns, 1, timeout_);
    return;
  }
  // The library's search for a number of iterations is the warm-up.
  const std::size_t repetitions =
      std::min(job_.cost > 1s + 2 * slice.time ? slice.fewest_samples : 5, slice.most_samples);
  const Nanoseconds min_time = slice.time / static_cast<std::int64_t>(repetitions);
  const auto launch_in_full = [&] {
    launch(std::max<Nanoseconds>(min_time / corrections_.divisor, 1ns), repetitions, timeout_);
  };
  const Nanoseconds time_limit = std::min<Nanoseconds>(timeout_ / 3, 2s + 20 * slice.time);
  if (!job_.result.launches.empty() || !uses_manual_time(job_.result.definition.name)) {
    launch_in_full();
  } else if (!ends_within(min_time, repetitions, time_limit)) {
    corrections_.divisor = find_divisor(min_time, [&](Nanoseconds time) -> std::optional<Trial> {
      if (!ends_within(time, 1, time_limit / 2) || attempt_.samples.empty()) return std::nullopt;
      return Trial{attempt_.samples.front().device_ns.value_or(0), attempt_.cost};
    });
    launch_in_full();
  }
  if (!corrections_.warms_up && first_repetition_stands_out(attempt_.samples) &&
      attempt_.cost < timeout_ / 2) {
    corrections_.warms_up = true;
    launch_in_full();
    if (first_repetition_stands_out(attempt_.samples)) {
      attempt_.outcome.warnings.emplace_back(
          "its first repetition takes over ten times as long as the others, even with a warm-up, "
          "so they may have too few iterations; do any initialisation before the loop");
    }
  }
  corrections_.add_to(attempt_.outcome.context);
}

std::span<const Times> ProcessLaunch::take(const Slice& slice) {
  try {
    measure(slice);
  } catch (const WorkerFault& fault) {
    attempt_.end_by(fault);
    attempt_.samples.clear();
    if (fault.status == Status::timeout && uses_manual_time(job_.result.definition.name)) {
      attempt_.outcome.message +=
          "; under manual time the library goes on until the reported times add up, so the "
          "benchmark may need `Iterations`";
    }
  } catch (const Error& error) {
    attempt_.outcome = {.status = Status::failed, .message = error.what()};
  }
  return attempt_.samples;
}

Attempt ProcessLaunch::finish() {
  pool_.spent.measuring += spent_;
  return std::move(attempt_);
}

}  // namespace

StartLaunch start_as_process(const Executable& executable) {
  return [executable](const LaunchStart& start) {
    return std::make_unique<ProcessLaunch>(start, executable);
  };
}

}  // namespace kerf
