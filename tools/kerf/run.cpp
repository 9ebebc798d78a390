// kerf run
#include <algorithm>
#include <optional>

#include "console.hpp"
#include "core/error.hpp"
#include "core/text.hpp"
#include "gate/nightly_gate.hpp"
#include "options.hpp"
#include "recorder.hpp"
#include "report/text.hpp"
#include "run_preface.hpp"
#include "runner/lanes.hpp"
#include "subcommands.hpp"
#include "survey.hpp"
#include "verdicts.hpp"

namespace kerf {
namespace {

using Steady = std::chrono::steady_clock;

constexpr std::size_t confirming_launches = 10;

class RunCommand final : public Subcommand {
 public:
  explicit RunCommand(std::unique_ptr<RunPreface> preface) : preface_(std::move(preface)) {}

 private:
  void declare(CommandLine& line) override {
    preface_->declare(line, run_.selection);
    format_.declare(line);
    line.flag("--compare", "Then judge the run against its history, measuring suspects again first",
              compare_);
    line.flag("--once", "Run one iteration of each case, show its output, and store nothing",
              measuring_.measure.launch.once);
    line.option("--wrap", "COMMAND",
                "With --once: start the worker under this, such as 'gdb --args'",
                [this](const std::string& text) {
                  measuring_.measure.wrapper = split(text, ' ');
                  std::erase(measuring_.measure.wrapper, "");
                });
    declare_case_options(line, run_.selection);
    declare_large(line, run_.selection);
    declare_shard(line, run_.selection);
    drivers_.declare(line, run_.selection);
    measuring_.declare(
        line, "Exactly this many launches of each case (default: 5, and more where they disagree)");
    line.option("--budget", "TIME", "Fit the whole run into this time",
                [this](const std::string& text) { budget_ = parse_duration(text); });
    line.option("--jobs", "N", "Measure up to N separate GPUs at the same time (default: 1)",
                [this](const std::string& text) { threads_ = parse_count(text, 1024); });
    declare_run_labels(line, run_);
    database_.declare(line);
    line.option("--run-key", "KEY", "The key that the shards of one run share", into(run_.key));
    line.flag("--no-history", "Keep this run out of every baseline", no_history_);
    policy_.declare(line);
  }

  ExitStatus execute() override {
    const bool once = measuring_.measure.launch.once;
    if (threads_ > 1 && !measuring_.measure.wrapper.empty())
      throw Error("--wrap has one terminal, so it cannot be used with --jobs");
    if (once && compare_)
      throw Error("--once stores nothing, so there is nothing for --compare to judge");
    if (!compare_ && policy_.any_given())
      throw Error("thresholds, --policy and --main-branch judge nothing without --compare");
    if (!once && !measuring_.measure.wrapper.empty()) throw Error("--wrap needs --once");
    const Policy policy = compare_ ? policy_.load() : Policy();
    measuring_.check();
    if (!preface_->choose_cases(run_.selection)) return ExitStatus::fine;
    make_jobs();
    if (once) {
      measure(nullptr, policy);
      return conclude(std::nullopt);
    }
    Database database = database_.open(Access::create);
    measure(&database, policy);
    if (!compare_) return conclude(std::nullopt);
    const Archive archive(database, policy.main_branch);
    const auto comparisons = gate_night(database, archive, archive.run(run_.id), policy);
    warn_of_idle_rules(policy, comparisons);
    heading_ = night_heading(archive, archive.run(run_.id), comparisons);
    return conclude(comparisons);
  }

  void make_jobs() {
    const ScopedTimer timer(finding_);
    Selection& selection = run_.selection;
    if (selection.sources.empty()) selection.sources.emplace_back(built_in_source);
    const Environment environment = current_environment();
    const Nanoseconds timeout = measuring_.measure.timeout;
    const std::vector<Driver> drivers = all_drivers(drivers_.icds, environment);
    listings_ = survey_cases(selection, environment, timeout, run_.faults);
    targets_ = survey_devices(drivers, drivers_.required, selection, environment, timeout,
                              run_.faults, listings_);
    plan_ = make_plan(targets_, listings_, selection);
    selection = plan_.selection;
    preface_->rehearse(plan_, measuring_);
    // Guard zones move every buffer, which can change a time.
    const LaunchSettings& launch = measuring_.measure.launch;
    run_.in_history = !no_history_ && !launch.guard_zones && !launch.once;
    note_too_large(plan_);
    if (plan_.jobs.empty()) note("this shard has no case");
  }

  void measure(Database* database, const Policy& policy) {
    // A debugger may sit for hours, and must not hold up the night's job.
    const bool debugged = !measuring_.measure.wrapper.empty();
    Recorder recorder(database, run_, measuring_.concurrent || debugged);
    Stations stations(measuring_.measure);
    std::vector<Job*> jobs;
    for (Job& job : plan_.jobs) jobs.push_back(&job);
    // The wait for another kerf is not this run's time.
    const Deadline deadline =
        budget_ ? Deadline(Steady::now() - finding_ + *budget_) : std::nullopt;
    try {
      measure_in_lanes(stations, recorder.observer(), jobs, first_schedule(deadline), threads_);
      if (compare_) {
        const std::vector<Job*> suspects = find_suspects(*database, policy);
        recorder.pause();
        if (!suspects.empty()) {
          note(fmt::format("measuring {} again before the verdict",
                           counted(suspects.size(), "case")));
        }
        measure_in_lanes(stations, recorder.observer(), suspects,
                         {confirming_launches, false, deadline, true}, threads_);
      }
      run_.spent.start_up = finding_;
      recorder.finish(stations.spent());
      if (deadline && measuring_.launches && Steady::now() > *deadline) {
        warn(fmt::format("--launches {} did not fit into the --budget", *measuring_.launches));
      }
    } catch (
        const std::exception&) {  // an interrupt or a full disk: what was measured is still shown
      recorder.pause();
      print_outcome(std::nullopt);
      throw;
    }
  }

  Schedule first_schedule(const Deadline& deadline) const {
    if (measuring_.measure.launch.once) return {.launches = 1};
    Schedule schedule{.exact = measuring_.launches.has_value(), .deadline = deadline};
    schedule.launches = measuring_.launches.value_or(schedule.launches);
    // A fifth is kept for measuring suspects again.
    if (deadline && compare_) *schedule.deadline -= *budget_ / 5;
    return schedule;
  }

  std::vector<Job*> find_suspects(Database& database, const Policy& policy) {
    const Archive archive(database, policy.main_branch);
    const auto suspects = results_to_confirm(database, archive, archive.run(run_.id), policy);
    std::vector<Job*> jobs;
    for (Job& job : plan_.jobs) {
      if (suspects.contains({subject(job.result), job.result.device.driver_version}))
        jobs.push_back(&job);
    }
    return jobs;
  }

  void print_outcome(const std::optional<std::vector<Comparison>>& comparisons) {
    for (Job& job : plan_.jobs) {
      if (job.result.status != Status::ok || !job.result.launches.empty()) {
        results_.push_back(std::move(job.result));
      }
    }
    for (const std::string& warning : result_warnings(results_)) warn(warning);
    std::string text = results_text(run_, results_);
    if (comparisons) text += "\n" + heading_ + comparisons_text(*comparisons, false);
    print(format_.render({&run_, nullptr, results_, comparisons, heading_}, text));
  }

  ExitStatus conclude(const std::optional<std::vector<Comparison>>& comparisons) {
    print_outcome(comparisons);
    const bool broken = any_broken(results_) || any_fails_run(run_.faults);
    const ExitStatus status = comparisons ? exit_status(run_, *comparisons)
                              : broken    ? ExitStatus::broken
                                          : ExitStatus::fine;
    if (status == ExitStatus::fine) refuse_if_all_skipped(results_, drivers_.required);
    return status;
  }

  std::unique_ptr<RunPreface> preface_;
  RunFormatOption format_;
  DatabaseOption database_;
  DriverOptions drivers_;
  MeasuringOptions measuring_;
  PolicyOptions policy_;
  std::optional<Nanoseconds> budget_;
  std::size_t threads_ = 1;
  bool compare_ = false;
  bool no_history_ = false;

  Run run_;
  std::vector<Listing> listings_;
  std::vector<Target> targets_;
  Plan plan_;
  Nanoseconds finding_{};  // the cases and the devices
  std::vector<Result> results_;
  std::string heading_;  // of the verdicts
};

}  // namespace

std::unique_ptr<Subcommand> make_run_with(std::unique_ptr<RunPreface> preface) {
  return std::make_unique<RunCommand>(std::move(preface));
}

std::unique_ptr<Subcommand> make_run() { return make_run_with(std::make_unique<RunPreface>()); }

}  // namespace kerf
