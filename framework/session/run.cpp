// run and exec
#include <algorithm>
#include <set>

#include "base/error.hpp"
#include "base/suite_path.hpp"
#include "base/system/output_file.hpp"
#include "base/text.hpp"
#include "results/store/merge.hpp"
#include "runner/machine_lock.hpp"
#include "runner/scheduler.hpp"
#include "session/inputs.hpp"
#include "session/night.hpp"
#include "session/paired_night.hpp"
#include "session/recorder.hpp"
#include "sources/kernel_file/generated_suite.hpp"
#include "sources/survey.hpp"
#include "verdict/gate/warnings.hpp"

namespace kerf::session {
namespace {

constexpr std::size_t confirming_launches = 10;
constexpr std::size_t lone_launches = 3;

void check_run(const RunOptions& options) {
  const bool once = options.measure.launch.once;
  const bool wrapped = !options.measure.wrapper.empty();
  if (options.threads > 1 && wrapped)
    throw Error("--wrap has one terminal, so it cannot be used with --jobs");
  if (once && options.pairs())
    throw Error("--once stores nothing, so there is nothing for --compare to judge");
  if (!options.pairs() && options.policy != PolicyOptions())
    throw Error("thresholds, --policy and --main-branch judge nothing without --compare");
  if (!once && wrapped) throw Error("--wrap needs --once");
  check_measuring(options.measure);
}

class RunSession {
 public:
  RunSession(const Caller& caller, const RunOptions& options, bool generated)
      : caller_(caller),
        options_(options),
        policy_(options.pairs() ? load_policy(options.policy, caller.observer) : Policy()),
        measure_(options.measure),
        old_builds_(caller, options) {
    std::optional<ScopedTimer> timer(finding_);
    run_.key = options.key;
    measure_.finds_peaks = true;
    measure_.measures_control = measure_.notes_files = options.pairs();
    const Selection selection = with_sources(options.selection);
    Survey survey(caller, measure_.timeout, run_.faults);
    listings_ = survey.cases(selection, generated);
    measure_.runs_user_code = std::ranges::any_of(listings_, &Listing::has_user_code);
    targets_ =
        survey.devices({options.drivers.icds}, options.drivers.required, selection, listings_);
    run_.context.merge(Context(survey.machine()));
    timer.reset();
    plan_ = plan_on_idle_machine(caller, targets_, listings_, selection, measure_,
                                 options.concurrent, options.budget);
    timer.emplace(finding_);
    run_.selection = plan_.selection;
    if (!options.baseline.empty()) old_builds_.add_baseline(listings_);
    note_too_large(caller, plan_);
    if (plan_.jobs.empty()) caller.observer.note("this shard has no case");
  }

  // One iteration of each case, which alone shows a kernel's printf. It has guard zones, since the
  // arrays' sizes may be guesses.
  std::vector<Result> rehearse(bool prints) {
    if (measure_.launch.once) return {};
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
    std::vector<Result> results;
    results.reserve(copy.jobs.size());
    for (Job& job : copy.jobs) results.push_back(std::move(job.result));
    return results;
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
      measure(database, recorder, outcome);
      if (database != nullptr) join_shards(*database);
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

  void measure(Database* database, Recorder& recorder, Outcome& outcome) {
    WorkerPools pools(measure_, worker_processes(caller_));
    const Observer observer = recorder.observer();
    // The wait for another kerf is not this run's time.
    Deadline deadline;
    if (options_.budget)
      deadline = std::chrono::steady_clock::now() - finding_ - plan_.running + *options_.budget;
    run_.spent.start_up = finding_;
    run_.spent.measuring = plan_.running;
    if (!options_.pairs()) {
      measure_plain(pools, observer, first_schedule(deadline));
      pools.dismiss_idle_workers();
      recorder.finish(pools.spent());
    } else {
      const PairedOutcome paired =
          measure_paired({caller_, options_, policy_, old_builds_, plan_, pools, observer},
                         first_schedule(deadline), *database, run_);
      pools.dismiss_idle_workers();
      const HistoryIndex index(*database, policy_, run_.id);
      const auto judge = [&] {
        return judge_stored(*database, index, index.run(run_.id), policy_, paired.builds);
      };
      Judgement judgement = judge();
      // A suspect may be slow only in turns with its old build, which a few lone launches show.
      std::set<ResultId> suspects;
      for (const Comparison& each : judgement.comparisons) {
        if (each.cause == Cause::environment && each.metric == time_metric &&
            each.worsening() < gross_slowdown)
          suspects.insert(each.result);
      }
      std::vector<JobGroup> unsettled;
      std::vector<JobGroup> suspected;
      for (const JobGroup& group : plan_.groups()) {
        const ResultId id = find_result(*database, run_.id, group.jobs[0]->result);
        const bool is_settled = paired.settled.contains(id);
        if ((is_settled ? suspects : judgement.look_slower).contains(id))
          (is_settled ? suspected : unsettled).push_back(group);
      }
      if (const std::size_t count = unsettled.size() + suspected.size();
          options_.compare && count > 0) {
        caller_.observer.note(
            fmt::format("measuring {} again before the verdict", counted(count, "case")));
        Schedule again{.launches = confirming_launches,
                       .exact = false,
                       .deadline = deadline,
                       .confirmation = true};
        measure_in_lanes(pools, observer, unsettled, again, options_.threads);
        again.launches = lone_launches;
        measure_in_lanes(pools, observer, suspected, again, options_.threads);
        judgement = judge();
      }
      if (!options_.compare) judgement.flags.clear();
      database->write([&] {
        store_judgement(*database, judgement);
        recorder.finish(pools.spent());
      });
      if (options_.compare) {
        require_main_branch(index, index.run(run_.id));
        present_night(caller_, *database, index, index.run(run_.id), options_.policy, policy_,
                      std::move(judgement.comparisons), outcome);
        warn_of_other_red_runs(*database, index, index.run(run_.id), *outcome.comparisons, policy_,
                               caller_.observer);
      }
    }
    if (deadline && options_.launches && std::chrono::steady_clock::now() > *deadline)
      caller_.observer.warn(
          fmt::format("--launches {} did not fit into the --budget", *options_.launches));
  }

  void measure_plain(WorkerPools& pools, const Observer& observer, const Schedule& schedule) {
    std::vector<JobGroup> groups = measure_.launch.once ? plan_.groups() : plan_.groups_by_device();
    measure_in_lanes(pools, observer, groups, schedule, options_.threads);
    // The memory that one driver lacked, another may have held.
    std::vector<JobGroup> alone;
    for (const JobGroup& group : groups) {
      for (Job* job : group.jobs) {
        if (group.jobs.size() == 1 || job->failure != Failure::no_device_memory ||
            !job->result.launches.empty())
          continue;
        job->result.status = Status::ok;
        job->result.message.clear();
        alone.push_back({{job}});
      }
    }
    if (!alone.empty()) measure_in_lanes(pools, observer, alone, schedule, options_.threads);
  }

  Schedule first_schedule(Deadline deadline) const {
    if (measure_.launch.once) return {.launches = 1};
    // A fifth is kept for measuring slow cases again.
    if (deadline && options_.compare) *deadline -= *options_.budget / 5;
    if (options_.launches)
      return {.launches = *options_.launches,
              .deadline = deadline,
              .launches_in_one_process = options_.launches};
    return until_precise(deadline);
  }

  const Caller& caller_;
  const RunOptions& options_;
  Policy policy_;
  MeasureOptions measure_;
  Run run_ = labelled_run(options_.store);
  std::vector<Listing> listings_;
  std::vector<Target> targets_;
  Plan plan_;
  OldBuilds old_builds_;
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
  const std::vector<Result> guarded = session.rehearse(suite.prints());
  Outcome outcome = session.run();
  if (outcome.results) suite.explain(caller, guarded, *outcome.results);
  return outcome;
}

std::string emit_suite(const Caller& caller, const ExecFlags& flags,
                       const std::optional<std::string>& file) {
  if (file && !is_suite_path(*file)) throw Error("the suite {} must end in .yaml or .yml", *file);
  std::string yaml =
      portable_suite(caller, flags, std::filesystem::absolute(file.value_or(".")).parent_path());
  if (file) check_output(*file, {flags.file, "kerf.yaml"});
  if (file) write_output(*file, yaml);
  return yaml;
}

}  // namespace kerf::session
