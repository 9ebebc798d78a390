// run and exec
#include <algorithm>

#include "core/error.hpp"
#include "core/suite_path.hpp"
#include "core/text.hpp"
#include "gate/conclusion.hpp"
#include "gate/nightly_gate.hpp"
#include "runner/machine_lock.hpp"
#include "runner/pacing.hpp"
#include "runner/scheduler.hpp"
#include "session/inputs.hpp"
#include "session/night.hpp"
#include "session/recorder.hpp"
#include "sources/kernel_file/generated_suite.hpp"
#include "sources/survey.hpp"

namespace kerf::session {
namespace {

constexpr std::size_t confirming_launches = 10;

void check_run(const RunOptions& options) {
  const bool once = options.measure.launch.once;
  const bool wrapped = !options.measure.wrapper.empty();
  if (options.threads > 1 && wrapped)
    throw Error("--wrap has one terminal, so it cannot be used with --jobs");
  if (once && options.compare)
    throw Error("--once stores nothing, so there is nothing for --compare to judge");
  if (!options.compare && options.policy != PolicyOptions())
    throw Error("thresholds, --policy and --main-branch judge nothing without --compare");
  if (!once && wrapped) throw Error("--wrap needs --once");
  check_measuring(options.measure);
}

class RunSession {
 public:
  RunSession(const Caller& caller, const RunOptions& options, bool generated)
      : caller_(caller),
        options_(options),
        policy_(options.compare ? load_policy(options.policy) : Policy()),
        measure_(options.measure) {
    const ScopedTimer timer(finding_);
    run_.key = options.key;
    const Selection selection = with_sources(options.selection);
    const std::vector<Driver> drivers = all_drivers(options.drivers.icds, caller.environment);
    Survey survey(caller, measure_.timeout, run_.faults);
    listings_ = survey.cases(selection, generated);
    targets_ = survey.devices(drivers, options.drivers.required, selection, listings_);
    plan_ = make_plan(targets_, listings_, selection);
    run_.selection = plan_.selection;
    note_too_large(caller, plan_);
    if (plan_.jobs.empty()) caller.observer.note("this shard has no case");
  }

  // One iteration of each case, which alone shows a kernel's printf. It has guard zones, since the
  // arrays' sizes may be guesses.
  void rehearse(bool prints) {
    if (measure_.launch.once) return;
    const ScopedTimer timer(finding_);
    MeasureOptions once = measure_;
    once.launch.once = once.launch.guard_zones = true;
    Plan copy = plan_;
    std::vector<JobGroup> groups = copy.groups();
    const Descriptor lock = options_.concurrent ? Descriptor() : lock_machine(caller_);
    WorkerPools pools(once, worker_processes(caller_));
    measure_in_lanes(pools, {}, groups, {.launches = 1});
    if (prints)
      caller_.observer.warn(
          "the kernel's printf is shown once, but runs, and is timed, in every iteration");
    if (std::ranges::any_of(copy.jobs, [](const Job& job) {
          return job.failure == Failure::write_outside_buffer;
        })) {
      caller_.observer.note(
          "the kernel writes outside an array; give its size with --shape NAME=SIZE");
      measure_.launch.guard_zones = true;
    }
  }

  Outcome run() {
    // Guard zones move every buffer, which can change a time.
    run_.in_history = run_.in_history && !measure_.launch.guard_zones && !measure_.launch.once;
    if (measure_.launch.once) return record(nullptr);
    Database database = open_database(caller_, options_.store.database, Access::create);
    return record(&database);
  }

 private:
  Outcome record(Database* database) {
    // A debugger may sit for hours, and must not hold up the night's job.
    Recorder recorder(caller_, database, run_, options_.concurrent || !measure_.wrapper.empty());
    Outcome outcome;
    try {
      measure(database, recorder);
      if (options_.compare)
        judge_night(caller_, *database, {run_}, policy_, Flagging::record, outcome);
    } catch (const std::exception&) {
      outcome.error = std::current_exception();
    }
    outcome.run = run_;
    outcome.results.emplace();
    for (Job& job : plan_.jobs) {
      if (job.result.status != Status::ok || !job.result.launches.empty())
        outcome.results->push_back(std::move(job.result));
    }
    require_measurements(outcome, options_.drivers);
    return outcome;
  }

  void measure(Database* database, Recorder& recorder) {
    WorkerPools pools(measure_, worker_processes(caller_));
    std::vector<JobGroup> groups = plan_.groups();
    // The wait for another kerf is not this run's time.
    Deadline deadline;
    if (options_.budget) deadline = std::chrono::steady_clock::now() - finding_ + *options_.budget;
    measure_in_lanes(pools, recorder.observer(), groups, first_schedule(deadline),
                     options_.threads);
    if (options_.compare) {
      const HistoryIndex index(*database, policy_.main_branch);
      const auto unsure = results_to_confirm(*database, index, index.run(run_.id), policy_);
      std::erase_if(groups, [&](const JobGroup& group) {
        const Result& result = group.jobs.back()->result;
        return !unsure.contains({subject(result), result.device.driver_version});
      });
      if (!groups.empty())
        caller_.observer.note(
            fmt::format("measuring {} again before the verdict", counted(groups.size(), "case")));
      measure_in_lanes(pools, recorder.observer(), groups,
                       {confirming_launches, false, deadline, true}, options_.threads);
    }
    run_.spent.start_up = finding_;
    recorder.finish(pools.spent());
    if (deadline && options_.launches && std::chrono::steady_clock::now() > *deadline)
      caller_.observer.warn(
          fmt::format("--launches {} did not fit into the --budget", *options_.launches));
  }

  Schedule first_schedule(Deadline deadline) const {
    if (measure_.launch.once) return {.launches = 1};
    // A fifth is kept for measuring slow cases again.
    if (deadline && options_.compare) *deadline -= *options_.budget / 5;
    if (options_.launches) return {.launches = *options_.launches, .deadline = deadline};
    const auto wants_more = [=](const JobGroup& group) {
      return wants_launch(group.jobs.back()->result, deadline.has_value());
    };
    return {.exact = false,
            .deadline = deadline,
            .wants_more = wants_more,
            .time_for_more = time_for_more};
  }

  const Caller& caller_;
  const RunOptions& options_;
  Policy policy_;
  MeasureOptions measure_;
  Run run_ = labelled_run(options_.store);
  std::vector<Listing> listings_;
  std::vector<Target> targets_;
  Plan plan_;
  Nanoseconds finding_{};  // the cases and the devices
};

}  // namespace

Outcome run(const Caller& caller, const RunOptions& options) {
  check_run(options);
  return RunSession(caller, options, false).run();
}

Outcome exec(const Caller& caller, const ExecFlags& flags, RunOptions options) {
  check_run(options);
  const GeneratedSuite suite(caller, flags, options.selection);
  RunSession session(caller, options, true);
  session.rehearse(suite.prints());
  return session.run();
}

std::string emit_suite(const Caller& caller, const ExecFlags& flags,
                       const std::optional<std::string>& file) {
  if (file && !is_suite_path(*file))
    throw Error("--emit-suite: {} must end in .yaml or .yml", *file);
  std::string yaml =
      portable_suite(caller, flags, std::filesystem::absolute(file.value_or(".")).parent_path());
  if (file) write_file(*file, yaml);
  return yaml;
}

}  // namespace kerf::session
