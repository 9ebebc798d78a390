// The cases of a program share its runs: each takes a launch from a run that it has yet to see, and
// the program runs again only if there is none.
#include <fmt/core.h>

#include <algorithm>
#include <deque>
#include <mutex>

#include "base/program_cases.hpp"
#include "sources/command/listing.hpp"
#include "sources/command/parts.hpp"
#include "worker/device/backends.hpp"

namespace kerf::command {
namespace {

// The runs of one program on one target, with its commands timed or with no tracer at work.
struct RunSeries {
  std::deque<RunParts> runs;
  std::map<std::string, std::size_t> seen;  // by each case
  bool is_over = false;                     // its last run has a fault, which stands for all later
  bool has_told_output = false;
  bool has_told_files = false;
};

class SharedRuns final : public PartFinder {
 public:
  SharedRuns(std::vector<Program> programs, const ListRequest& request) : caller_(request.caller) {
    for (Program& each : programs) programs_.emplace(each.whole.name, std::move(each));
    if (request.tonight != nullptr && request.tonight->parts)
      tonights_outputs_ = request.tonight->parts->written;
  }

  bool has(const Case& definition) const override {
    return programs_.contains(whole_of(definition).value_or(definition.name));
  }

  FoundParts find_parts(const Case& whole, const Target& target,
                        const MeasureOptions& options) override {
    Program& program = programs_.at(whole.name);
    RunSeries& series = series_of(program, target, true);
    if (series.runs.empty()) add_run(program, series, {caller_, target, options, options.timeout});
    const ProgramRun& run = series.runs.front().run;
    read.insert(run.read.begin(), run.read.end());
    written.insert(run.written.begin(), run.written.end());
    if (const auto& started = run.traced.started;
        started.size() == 1 && !(run.fault && is_broken(run.fault->status)))
      program.backend = *started.begin();
    if (!run.fault && run.traced.commands > 0) program.working_backend = run.traced.timed_backend;
    if (run.fault) return {.fault = is_broken(run.fault->status) ? run.fault : std::nullopt};
    return {.cases = series.runs.front().cases(), .replace_whole = !run.reported.empty()};
  }

  Nanoseconds next_cost(const Job& job) override {
    const Program& program = program_of(job);
    RunSeries& timed = series_of(program, *job.target, true);
    if (timed.runs.empty()) return Nanoseconds(1);  // unknown
    Nanoseconds cost{};
    for (const bool is_timed : {true, false}) {
      RunSeries& series = series_of(program, *job.target, is_timed);
      if (needs(job, is_timed) && !series.is_over &&
          series.seen[job.result.definition.name] == series.runs.size())
        cost += timed.runs.back().run.taken;
    }
    return cost;
  }

  void run_after(const PartFinder& old, const Job& job, const MeasureOptions& options) override {
    const Program& program = program_of(job);
    const auto theirs = old.last_runs.find(program.whole.name);
    if (theirs == old.last_runs.end() || theirs->second < last_runs[program.whole.name]) return;
    RunSeries unused;
    add_run(program, unused, {caller_, *job.target, options, options.timeout, false});
    if (const auto& fault = unused.runs.back().run.fault; fault && is_broken(fault->status)) {
      caller_.observer.warn(
          fmt::format("the files that {} writes may be unfinished, as its last run broke: {}",
                      program.whole.name, fault->what()));
    }
  }

  // The first is what its sides' ratio is taken of.
  std::pair<std::vector<Times>, Attempt> launch(const LaunchStart& start) {
    const Job& job = start.job;
    const Case& definition = job.result.definition;
    const auto began = std::chrono::steady_clock::now();
    Attempt made;
    std::vector<Times> compared;
    try {
      if (!has(definition)) throw WorkerFault(Status::skipped, "that build has no such program");
      const RunParts& first = next_run(start, needs(job, true));
      const Clock clock = has_records(first.run) ? Clock::records : Clock::device;
      const std::string doubt = job.target->is_host || clock == Clock::records ||
                                        first.run.traced.commands == 0 || start.pool.timer().trusted
                                    ? ""
                                    : start.pool.timer().remark;
      made = has_tag(definition, kernel_tag) ? first.of_kernel(definition, clock, doubt)
             : whole_of(definition)          ? first.of_reported(definition)
                                             : first.of_whole(clock, doubt);
      compared = made.samples;
      if (has_tag(definition, program_tag) && has_records(first.run)) take_untraced(start, made);
      add_build(job, made.outcome);
    } catch (const WorkerFault& fault) {
      made = {};
      made.end_by(fault);
    }
    made.has_own_host_times = true;
    made.cost = std::chrono::steady_clock::now() - began;
    start.pool.spent.measuring += made.cost;
    return {compared, made};
  }

 private:
  static bool has_records(const ProgramRun& run) {
    const BackendNames* names = find_backend_names(run.traced.timed_backend);
    return names != nullptr && !names->records.empty() && run.traced.commands > 0;
  }

  const Program& program_of(const Job& job) const {
    const Case& definition = job.result.definition;
    return programs_.at(whole_of(definition).value_or(definition.name));
  }

  RunSeries& series_of(const Program& program, const Target& target, bool is_timed) {
    const std::scoped_lock lock(mutex_);
    return series_[{&program, &target, is_timed}];
  }

  // A driver's records cost the host time, so what the host's clock gives comes from runs of its
  // own: the wall time once, unless it is the judged one, and the program's figures in each launch.
  bool needs(const Job& job, bool is_timed) {
    const Case& definition = job.result.definition;
    if (has_tag(definition, kernel_tag)) return is_timed;
    if (whole_of(definition)) return !is_timed;
    const auto& runs = series_of(program_of(job), *job.target, true).runs;
    return is_timed || (!runs.empty() && has_records(runs.front().run) &&
                        (job.result.launches.empty() || job.result.clock == Clock::wall ||
                         !runs.front().run.figures.empty()));
  }

  void take_untraced(const LaunchStart& start, Attempt& made) {
    if (start.pool.options().launch.once) return;
    made.samples[0].wall_ns.reset();
    if (!needs(start.job, false) && made.outcome.clock != Clock::wall) return;
    const ProgramRun& run = next_run(start, false).run;
    made.samples[0].wall_ns = run.taken.count();
    for (Metric& metric : made.outcome.metrics) {
      const auto own = std::ranges::find(run.figures, metric.name, &Metric::name);
      if (own != run.figures.end()) metric = *own;
    }
  }

  void add_build(const Job& job, LaunchOutcome& outcome) {
    const Program& program = program_of(job);
    if (!program.typed.empty()) outcome.context[command_key] = program.typed;
    RunSeries& series = series_of(program, *job.target, needs(job, true));
    const ProgramRun& first = series.runs.front().run;
    outcome.build_gap = first.build_gap;
    // They are the same for all of its cases.
    if (!std::exchange(series.has_told_files, true))
      outcome.files.assign(first.read.begin(), first.read.end());
  }

  void add_run(const Program& program, RunSeries& series, RunRequest request) {
    const Target& target = request.target;
    request.notes_files = request.options.notes_files && series.runs.empty();
    ProgramRun run =
        program.backend.empty() || target.is_host || program.backend == target.device.id.backend
            ? run_program(program, request)
            : ProgramRun{ran_elsewhere({program.backend}, "")};
    // One that uses Vulkan only to draw may well fail if it is shown another card than its
    // kernels'.
    const BackendNames* own = find_backend_names(target.device.id.backend);
    if (run.fault && series.runs.empty() && run.traced.commands == 0 && own != nullptr &&
        !compiles_kernels(*own) && !program.working_backend.empty() &&
        program.working_backend != own->key)
      run.fault = ran_elsewhere({program.working_backend}, "");
    for (const std::string& file : run.written) {
      if (!tonights_outputs_.contains(file)) continue;
      run.fault.emplace(Status::failed, fmt::format("it writes {} outside its copy",
                                                    Path(file).filename().string()));
    }
    if (run.fault && !series.runs.empty() && !is_broken(run.fault->status))
      run.fault->status = Status::failed;
    series.is_over = run.fault.has_value();
    series.runs.emplace_back(program, std::move(run));
    const std::scoped_lock lock(mutex_);
    last_runs[program.whole.name] = std::chrono::steady_clock::now();
  }

  // In turns it is the latest, as the other side's will be. Throws the run's fault.
  const RunParts& next_run(const LaunchStart& start, bool is_timed) {
    const Job& job = start.job;
    RunSeries& series = series_of(program_of(job), *job.target, is_timed);
    std::size_t& seen = series.seen[job.result.definition.name];
    if (seen == series.runs.size() && !series.is_over) {
      start.pool.retire_spares();  // the card may admit one process only
      require_same_build(*job.listing);
      add_run(program_of(job), series,
              {caller_, *job.target, start.pool.options(), start.timeout, is_timed});
      require_same_build(*job.listing);
    }
    seen = start.has_other_sides ? series.runs.size() : std::min(seen + 1, series.runs.size());
    const RunParts& taken = series.runs[seen - 1];
    if (!taken.run.fault) return taken;
    WorkerFault fault = *taken.run.fault;
    if (std::exchange(series.has_told_output, true) && whole_of(job.result.definition))
      fault.output.clear();
    throw std::move(fault);
  }

  Caller caller_;
  std::map<std::string, Program> programs_;  // by their wholes' names
  std::set<std::string> tonights_outputs_;   // if this is an old build
  std::mutex mutex_;
  std::map<std::tuple<const Program*, const Target*, bool>, RunSeries> series_;
};

class ProgramLaunch final : public ActiveLaunch {
 public:
  ProgramLaunch(SharedRuns& runs, const LaunchStart& start) : runs_(runs), start_(start) {}

  bool can_pause() const override { return false; }

  std::span<const Times> take(const Slice& /*slice*/) override {
    std::tie(compared_, attempt_) = runs_.launch(start_);
    return compared_;
  }

  Attempt finish() override { return std::move(attempt_); }

 private:
  SharedRuns& runs_;
  LaunchStart start_;
  std::vector<Times> compared_;
  Attempt attempt_;
};

}  // namespace

void add_programs(Listing& listing, std::vector<Program> programs, const ListRequest& request) {
  const auto runs = std::make_shared<SharedRuns>(std::move(programs), request);
  listing.parts = runs;
  listing.start =
      [runs, others = listing.start](const LaunchStart& start) -> std::unique_ptr<ActiveLaunch> {
    if (others && !is_from_program(start.job.result.definition)) return others(start);
    return std::make_unique<ProgramLaunch>(*runs, start);
  };
}

}  // namespace kerf::command
