// run and exec
#include <algorithm>
#include <random>

#include "base/error.hpp"
#include "base/suite_path.hpp"
#include "base/system/output_file.hpp"
#include "base/text.hpp"
#include "results/history/attempts.hpp"
#include "runner/machine_lock.hpp"
#include "runner/pacing.hpp"
#include "runner/scheduler.hpp"
#include "session/inputs.hpp"
#include "session/night.hpp"
#include "session/night_pairs.hpp"
#include "session/recorder.hpp"
#include "sources/kernel_file/generated_suite.hpp"
#include "sources/survey.hpp"
#include "verdict/gate/accounting.hpp"
#include "verdict/gate/conclusion.hpp"
#include "verdict/gate/nightly_gate.hpp"
#include "verdict/statistics/paired.hpp"

namespace kerf::session {
namespace {

constexpr std::size_t confirming_launches = 10;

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
        measure_(options.measure) {
    const ScopedTimer timer(finding_);
    run_.key = options.key;
    measure_.finds_peaks = true;
    const Selection selection = with_sources(options.selection);
    const std::vector<Driver> drivers = all_drivers(options.drivers.icds, caller.environment);
    Survey survey(caller, measure_.timeout, run_.faults);
    listings_ = survey.cases(selection, generated);
    measure_.runs_user_code = std::ranges::any_of(listings_, &Listing::has_user_code);
    targets_ = survey.devices(drivers, options.drivers.required, selection, listings_);
    plan_ = make_plan(targets_, listings_, selection);
    run_.selection = plan_.selection;
    if (options.pairs()) pairs_.emplace(caller, options, policy_, plan_, listings_);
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
      measure(database, recorder);
      if (options_.compare) {
        judge_night(caller_, *database, {run_}, policy_, Flagging::record, outcome);
        if (!is_shard(run_))
          warn_of_other_red_runs(*database, {run_}, *outcome.comparisons, policy_,
                                 caller_.observer);
      }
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
    if (pairs_ && pairs_->find_pins(*database, run_)) {
      measure_with_pairs(pools, recorder.observer(), first_schedule(deadline));
    } else {
      measure_in_lanes(pools, recorder.observer(), groups, first_schedule(deadline),
                       options_.threads);
    }
    if (options_.compare) {
      const HistoryIndex index(*database, policy_.main_branch);
      const auto unsure = results_to_confirm(*database, index, index.run(run_.id), policy_);
      std::erase_if(groups, [&](const JobGroup& group) {
        const Result& result = group.jobs.back()->result;
        return pairs_->is_paired(*group.jobs.back()) ||
               !unsure.contains({subject(result), result.device.driver_version});
      });
      if (!groups.empty())
        caller_.observer.note(
            fmt::format("measuring {} again before the verdict", counted(groups.size(), "case")));
      measure_in_lanes(pools, recorder.observer(), groups,
                       {confirming_launches, false, deadline, true}, options_.threads);
    }
    if (pairs_) pairs_->store(*database, run_);
    run_.spent.start_up = finding_;
    recorder.finish(pools.spent());
    if (deadline && options_.launches && std::chrono::steady_clock::now() > *deadline)
      caller_.observer.warn(
          fmt::format("--launches {} did not fit into the --budget", *options_.launches));
  }

  // The first launch of a case shows whether its build is the pinned one. If not, pairs take the
  // place of its other launches.
  void measure_with_pairs(WorkerPools& pools, const Observer& observer, const Schedule& plain) {
    std::vector<JobGroup> alone = plan_.groups();
    measure_in_lanes(pools, observer, alone, {1, plain.exact, plain.deadline}, options_.threads);
    measure_pairs(OldSide::build, pools, observer, plain);
    // A case has more than one launch by now if its old side has failed.
    for (std::size_t had = 1; had <= plain.launches; ++had) {
      std::vector<JobGroup> behind = alone;
      const auto is_done = [&](const JobGroup& group) {
        return group.jobs[0]->result.launches.size() != had || pairs_->is_paired(*group.jobs[0]);
      };
      std::erase_if(behind, is_done);
      std::erase_if(alone, std::not_fn(is_done));
      Schedule rest = plain;
      rest.launches -= had;
      measure_in_lanes(pools, observer, behind, rest, options_.threads);
    }
    measure_pairs(OldSide::settings, pools, observer, plain);
  }

  void measure_pairs(OldSide side, WorkerPools& pools, Observer observer, const Schedule& plain) {
    std::vector<JobGroup> groups = pairs_->groups(side);
    if (groups.empty()) return;
    caller_.observer.note(
        fmt::format("measuring {} in turns with the {}", counted(groups.size(), "case"),
                    side == OldSide::build ? "old build" : "driver's earlier settings"));
    observer.changed = [changed = observer.changed](const Result& result,
                                                    std::span<const Times> samples) {
      if (result.side == Side::only) changed(result, samples);
    };
    Schedule schedule{
        .launches =
            options_.launches ? std::max<std::size_t>(*options_.launches - 1, 1) : fewest_pairs,
        .exact = plain.exact,
        .deadline = plain.deadline,
        .wants_more = [this](const JobGroup& group) { return pairs_->wants_more(group); },
        .time_for_more = time_for_more_pairs,
        .seed = std::random_device()()};
    if (schedule.deadline && side == OldSide::build) {
      // The cases that need no pairs have yet to come, and take a third of the time each.
      const std::int64_t others = std::ssize(plan_.jobs) - std::ssize(groups);
      *schedule.deadline -=
          (*schedule.deadline - schedule.now()) / (others + 3 * std::ssize(groups)) * others;
    }
    measure_in_lanes(pools, observer, groups, schedule, options_.threads);
    pairs_->conclude(side, groups);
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
  std::optional<NightPairs> pairs_;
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
