// One launch of a Google Benchmark executable's case.
#include <unistd.h>

#include <algorithm>
#include <utility>

#include "core/error.hpp"
#include "core/limits.hpp"
#include "gbench/file.hpp"
#include "sources/gbench/executable.hpp"
#include "system/files.hpp"

namespace kerf {
namespace {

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
  void launch(const Slice& slice);
  Command command_for(const Slice& slice, const std::string& report) const;

  WorkerPool& pool_;
  const Job& job_;
  Nanoseconds timeout_;
  const Executable& executable_;
  Attempt attempt_;
};

Command ProcessLaunch::command_for(const Slice& slice, const std::string& report) const {
  using namespace std::chrono_literals;
  const MeasureOptions& options = pool_.options();
  const std::string& name = job_.result.definition.name;
  if (!options.launch.once) {
    // The library's search for a number of iterations is the warm-up.
    const std::size_t repetitions =
        std::min(job_.cost > 1s + 2 * slice.time ? slice.fewest_samples : 5, slice.most_samples);
    return executable_.launch(name, slice.time / static_cast<std::int64_t>(repetitions),
                              repetitions, report, job_.target->environment);
  }
  Command command = executable_.launch(name, 1ns, 1, report, job_.target->environment);
  command.arguments.insert(command.arguments.begin(), options.wrapper.begin(),
                           options.wrapper.end());
  command.descriptors = {{STDOUT_FILENO, STDERR_FILENO}, {STDERR_FILENO, STDERR_FILENO}};
  command.own_group = options.wrapper.empty();
  if (!command.own_group) command.descriptors[STDIN_FILENO] = STDIN_FILENO;
  return command;
}

void ProcessLaunch::launch(const Slice& slice) {
  // A file with no name leaves nothing behind, and this path to it also works from a wrapper that
  // closes descriptors.
  const Descriptor scratch = make_scratch_file();
  const std::string report = fmt::format("/proc/{}/fd/{}", getpid(), scratch.get());
  require_same_build(*job_.listing);
  const Ending ending = supervise(command_for(slice, report), timeout_, limits::output_tail_bytes);
  attempt_.cost = ending.taken;
  attempt_.output = ending.output();
  require_same_build(*job_.listing);
  try {
    ImportedLaunch reported = reported_launch(report, job_.result.definition.name);
    attempt_.outcome = std::move(reported.outcome);
    attempt_.samples = std::move(reported.samples);
  } catch (const Error&) {
    require_clean(ending, timeout_);
    throw;
  }
  // An error that the benchmark reported says more than the exit status that follows from it.
  if (attempt_.outcome.status != Status::failed) require_clean(ending, timeout_);
}

std::span<const Times> ProcessLaunch::take(const Slice& slice) {
  try {
    launch(slice);
  } catch (const WorkerFault& fault) {
    attempt_.end_by(fault);
    attempt_.samples.clear();
  } catch (const Error& error) {
    attempt_.outcome = {.status = Status::failed, .message = error.what()};
  }
  return attempt_.samples;
}

Attempt ProcessLaunch::finish() {
  pool_.spent.measuring += attempt_.cost;
  return std::move(attempt_);
}

}  // namespace

StartLaunch start_as_process(const Executable& executable) {
  return [executable](const LaunchStart& start) {
    return std::make_unique<ProcessLaunch>(start, executable);
  };
}

}  // namespace kerf
