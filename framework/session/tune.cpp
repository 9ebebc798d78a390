#include "session/tune.hpp"

#include <algorithm>
#include <map>
#include <thread>
#include <tuple>

#include "base/add_absent.hpp"
#include "base/error.hpp"
#include "base/spelling.hpp"
#include "base/system/output_file.hpp"
#include "base/system/text_file.hpp"
#include "base/text.hpp"
#include "results/builds/build_folder.hpp"
#include "results/store/database.hpp"
#include "results/store/tunings.hpp"
#include "runner/machine_lock.hpp"
#include "runner/scheduler.hpp"
#include "runner/tuning/evaluator.hpp"
#include "runner/tuning/idle_defines.hpp"
#include "session/inputs.hpp"
#include "session/recorder.hpp"
#include "sources/kernel_file/generated_suite.hpp"
#include "sources/survey.hpp"

namespace kerf::session {
namespace {

using search::Setting;

// Of all that decides an evaluation's time, as far as the default's launch tells it. The files'
// paths are left out, since a checkout may move.
std::string fingerprint_of(const Job& launched, const search::Space& space) {
  std::set<std::string> files = launched.files;
  files.insert(launched.listing->files.begin(), launched.listing->files.end());
  std::vector<std::string> parts;
  for (const BuildFile& file : BuildReader().build(launched.listing->path, files).files)
    parts.push_back(file.digest);
  std::ranges::sort(parts);
  for (const auto& [key, value] : launched.result.context) {
    if (key == "source_hash" || key.starts_with("env."))
      parts.push_back(fmt::format("{}={}", key, value));
  }
  for (const search::Axis& axis : space.axes)
    parts.push_back(axis.name + "=" + join(axis.values, ";"));
  parts.emplace_back(launched.tuning.checks_against_default ? "checked" : "unchecked");
  return sha256(join(parts, "\n"));
}

// One search, which stores each evaluation as it is made.
class StoredSearch {
 public:
  StoredSearch(const Caller& caller, const TuneOptions& options, Database& database,
               WorkerPools& pools, const tuning::Problem& problem, Job job, Deadline deadline)
      : caller_(caller),
        options_(options),
        database_(database),
        problem_(problem),
        job_(std::move(job)),
        evaluator_(caller, pools, problem, job_, *options.compile_jobs, deadline),
        search_(problem.space(), options.strategy, options.seed),
        deadline_(deadline) {
    const Case& first = job_.result.definition;
    const std::vector<Param> setting = problem.params_of(*problem.default_setting());
    std::vector<Param> sizes = first.params;
    std::erase_if(sizes,
                  [&](const Param& each) { return find_param(setting, each.name) != nullptr; });
    tuning_ = {.problem = case_name(first.family, sizes),
               .device = device_name(job_.result.device.id),
               .driver_version = job_.result.device.driver_version,
               .started_at = utc_text(std::chrono::system_clock::now()),
               .strategy = to_string(options.strategy),
               .seed = std::to_string(options.seed),
               .settings = search::count_settings(problem.space().axes)};
    job_.tuning = {.problem = tuning_.problem, .checks_against_default = !options.unchecked};
  }

  // It goes on with a stored search, if the code, the axes, the driver, the strategy and the seed
  // are all the same.
  Tuning run() {
    begin();
    while (evaluate(next_settings())) continue;
    if (!is_default_in_doubt()) evaluator_.hold_final_round(tuning_);
    store_evaluations(database_, tuning_, 0);
    store_winner(database_, tuning_);
    return std::move(tuning_);
  }

 private:
  // The default goes first in every call, as the others' outputs are held against its own.
  void begin() {
    caller_.observer.searching(progress_text(), 0, left());
    std::vector<Tuning> stored = options_.fresh ? std::vector<Tuning>() : read_tunings(database_);
    const auto may_resume = [&](const Tuning& each) {
      return each.problem == tuning_.problem && each.device == tuning_.device;
    };
    if (!deadline_ && std::ranges::none_of(stored, may_resume)) compile_opening();
    const Evaluation first = evaluator_.evaluate(*problem_.default_setting());
    tuning_.fingerprint = fingerprint_of(evaluator_.latest_job(), problem_.space());
    if (first.status != Status::ok) {
      caller_.observer.warn(fmt::format(
          "{}, the default, ends as {}, so the first setting that works stands in for it: {}",
          first.case_name, to_string(first.status), first.message));
    }
    check_defines();
    const auto key = [](const Tuning& each) {
      return std::tie(each.problem, each.device, each.driver_version, each.fingerprint,
                      each.strategy, each.seed);
    };
    if (const auto same = std::ranges::find(stored, key(tuning_), key); same != stored.end()) {
      resume(std::move(*same), first.status == Status::ok);
    } else {
      record(*problem_.default_setting(), first);
    }
    if (options_.strategy == search::Strategy::model) recall_winners(stored);
  }

  // With the default, the settings that a new search begins with, whatever the default's time.
  void compile_opening() {
    search::Search twin(problem_.space(), options_.strategy, options_.seed);
    std::vector<Setting> settings{*problem_.default_setting()};
    twin.tell({settings.front()});
    std::ranges::copy(draw(twin, batch_size(1)), std::back_inserter(settings));
    evaluator_.compile(settings);
  }

  void check_defines() {
    const std::vector<std::string> idle = find_idle_axes(problem_, evaluator_);
    if (idle.empty()) return;
    const std::string message = fmt::format(
        "{}: sweeping {} changes only defines that the kernel and its headers never use; check "
        "their spelling",
        tuning_.problem, join(idle, " and "));
    const auto is_swept = [](const search::Axis& axis) { return axis.values.size() > 1; };
    if (std::ssize(idle) == std::ranges::count_if(problem_.space().axes, is_swept))
      throw Error("{}", message);
    caller_.observer.warn(message);
  }

  // Nor are the many right by their number, as they may share a mistake. So nothing wins.
  bool is_default_in_doubt() {
    if (!options_.axes.defaults.empty()) return false;
    const std::vector<std::size_t> rivals = evaluator_.find_rivals(tuning_.evaluations);
    if (rivals.empty()) return false;
    caller_.observer.warn(fmt::format(
        "{}: the default may be wrong, as more settings agree with {} than with it; give the "
        "outputs expected values, or name a setting that you trust with --default",
        tuning_.problem, setting_text(tuning_.evaluations[rivals.front()].setting)));
    return true;
  }

  void resume(Tuning stored, bool has_outputs) {
    read_evaluations(database_, stored);
    tuning_.id = stored.id;
    tuning_.started_at = stored.started_at;
    tuning_.evaluations = std::move(stored.evaluations);
    caller_.observer.note(fmt::format("{} on {}: going on after {}; --fresh starts anew",
                                      tuning_.problem, tuning_.device,
                                      counted(tuning_.evaluations.size(), "stored evaluation")));
    for (const Evaluation& each : tuning_.evaluations) {
      const Setting setting = problem_.setting_of(each.setting).value();
      search_.tell({setting, each.time_ns});
      if (each.time_ns && !has_outputs) has_outputs = !!evaluator_.evaluate(setting).time_ns;
    }
  }

  // What won under another driver, with other code or on another device, the same device first.
  void recall_winners(std::vector<Tuning>& stored) {
    constexpr std::size_t most_recalled = 6;
    std::ranges::stable_partition(stored,
                                  [&](auto& each) { return each.device == tuning_.device; });
    for (Tuning& old : stored) {
      const bool is_alike = old.device == tuning_.device &&
                            old.fingerprint == tuning_.fingerprint &&
                            old.driver_version == tuning_.driver_version;
      if (old.problem != tuning_.problem || is_alike || recalled_.size() >= most_recalled) continue;
      read_evaluations(database_, old);
      if (!old.winner) continue;
      std::vector<std::size_t> best{old.winner->evaluation};
      for (const Finalist& each : old.winner->others) {
        if (each.is_level) best.push_back(each.evaluation);
      }
      for (const std::size_t at : best) {
        const auto setting = problem_.setting_of(old.evaluations[at].setting);
        if (setting && !search_.has_seen(*setting)) add_absent(recalled_, {*setting});
      }
    }
    if (recalled_.empty()) return;
    caller_.observer.note(fmt::format("{} on {}: starting from {} of earlier searches",
                                      tuning_.problem, tuning_.device,
                                      counted(recalled_.size(), "best setting")));
  }

  // Settings that are chosen together learn nothing of each other, so they are a small share,
  // unless all will be tried anyway.
  std::size_t batch_size(std::size_t done) const {
    constexpr std::size_t batches_at_once = 4;  // which evens out the times that compiling takes
    const std::size_t wanted = options_.evaluations.value_or(SIZE_MAX);
    const std::size_t jobs = evaluator_.compile_jobs();
    std::size_t count = deadline_ || jobs == 1 ? jobs : batches_at_once * jobs;
    if (options_.strategy == search::Strategy::model &&
        (deadline_ || tuning_.settings > static_cast<double>(wanted))) {
      const std::size_t random_left =
          search::opening_trials - std::min(done, search::opening_trials);
      count = std::min(jobs, std::max({random_left, done / 6, std::size_t{1}}));
    }
    return std::min(count, wanted - std::min(done, wanted));
  }

  static std::vector<Setting> draw(search::Search& search, std::size_t count) {
    std::vector<Setting> settings;
    while (settings.size() < count) {
      const auto setting = search.next();
      if (!setting) break;
      settings.push_back(*setting);
    }
    return settings;
  }

  std::vector<Setting> next_settings() {
    if (is_late()) return {};
    const std::size_t count = std::min(batch_size(tuning_.evaluations.size()), left());
    std::vector<Setting> settings;
    for (; settings.size() < count && !recalled_.empty(); recalled_.erase(recalled_.begin()))
      settings.push_back(recalled_.front());
    return settings.empty() ? draw(search_, count) : settings;
  }

  bool evaluate(const std::vector<Setting>& settings) {
    evaluator_.compile(settings);
    for (const Setting& setting : settings) {
      caller_.cancellation.check();
      caller_.observer.searching(progress_text(), tuning_.evaluations.size(), left());
      record(setting, evaluator_.evaluate(setting));
      if (is_late()) break;
    }
    return !settings.empty();
  }

  void record(const Setting& setting, const Evaluation& evaluation) {
    ++made_;
    search_.tell({setting, evaluation.time_ns});
    tuning_.evaluations.push_back(evaluation);
    store_evaluations(database_, tuning_, tuning_.evaluations.size() - 1);
  }

  // The final round gets a third of the time at most.
  Nanoseconds time_left() const {
    const Nanoseconds kept = evaluator_.time_for_final_round();
    return *deadline_ - std::min(kept, (*deadline_ - start_) / 3) -
           std::chrono::steady_clock::now();
  }

  bool is_late() const { return deadline_ && time_left() <= Nanoseconds(); }

  // Under a deadline it is a guess, but 0 only if the count has been reached.
  std::size_t left() const {
    const std::size_t done = tuning_.evaluations.size();
    double count = std::min(tuning_.settings, 1e9) - static_cast<double>(done);
    if (deadline_ && made_ > 0)
      count = std::min<double>(
          count, 1.0 * made_ * time_left() / (std::chrono::steady_clock::now() - start_));
    const auto guess = static_cast<std::size_t>(std::max(count, 1.0));
    if (!options_.evaluations) return guess;
    return std::min(guess, *options_.evaluations - std::min(done, *options_.evaluations));
  }

  std::string progress_text() const {
    const Evaluation* best = nullptr;
    for (const Evaluation& each : tuning_.evaluations) {
      if (each.time_ns && (best == nullptr || each.time_ns < best->time_ns)) best = &each;
    }
    if (best == nullptr) return fmt::format("{} on {}", tuning_.problem, tuning_.device);
    return fmt::format("best so far {} for {}, with {}", format_time(*best->time_ns),
                       tuning_.problem, setting_text(best->setting));
  }

  const Caller& caller_;
  const TuneOptions& options_;
  Database& database_;
  const tuning::Problem& problem_;
  Job job_;  // of the problem's default setting
  tuning::Evaluator evaluator_;
  search::Search search_;
  Tuning tuning_;
  std::vector<Setting> recalled_;
  int made_ = 0;  // evaluations, in this call
  Instant start_ = std::chrono::steady_clock::now();
  Deadline deadline_;
};

using tuning::Problem;

// A kernel file becomes a suite, as it does for `exec`.
bool takes_kernel_file(TuneOptions& options) {
  const std::vector<std::string>& sources = options.selection.sources;
  if (sources.empty()) throw Error("a source is needed, as in `kerf tune gemm.yaml`");
  if (sources.size() > 1 || &kind_of(sources[0]) != &kernel_file_kind) {
    if (options.kernel != ExecFlags())
      throw Error("options such as -D and --arg are for one kernel file, which {} is not",
                  join(sources, " "));
    return false;
  }
  options.kernel.file = sources[0];
  options.kernel.tunes = true;
  return true;
}

void require_axes(const Catalogues& catalogues, const tuning::AxisChoices& choices) {
  std::set<std::string> names;
  for (const auto& entry : catalogues) {
    for (const FamilyAxes& family : entry.second.families) {
      for (const Axis& axis : family.axes) names.insert(axis.names.begin(), axis.names.end());
    }
  }
  for (const std::string& name : choices.tuned) {
    if (!names.contains(name)) throw Error("--tune: no case has an axis named '{}'", name);
  }
  for (const Param& param : choices.defaults) {
    if (!names.contains(param.name))
      throw Error("--default: no case has an axis named '{}'", param.name);
  }
}

class TuneSession {
 public:
  TuneSession(const Caller& caller, const TuneOptions& options, bool generated,
              TuneOutcome& outcome)
      : caller_(caller),
        options_(options),
        outcome_(outcome),
        survey_(caller, options.measure.timeout, outcome.faults) {
    const Selection& selection = options.selection;
    listings_ = survey_.all_cases(selection, generated, &catalogues_);
    if (listings_.empty()) throw Error("no source could be listed");
    require_axes(catalogues_, options.axes);
    for (Listing& listing : listings_) list_defaults(listing);
    if (problems_.empty()) {
      throw Error(
          "no case has a setting to tune that its constraints allow; if kerf cannot tell which "
          "axes are settings, name them with --tune");
    }
    listings_ = select_cases(std::move(listings_), selection);
    targets_ =
        survey_.devices({options.drivers.icds}, options.drivers.required, selection, listings_);
    plan_ = make_plan(targets_, listings_, selection, {});
    note_too_large(caller, plan_);
  }

  void run() {
    Database database = open_database(caller_, options_.database, Access::create);
    const Nanoseconds spent = std::chrono::steady_clock::now() - start_;
    const Descriptor lock = options_.concurrent ? Descriptor() : lock_machine(caller_);
    start_ = std::chrono::steady_clock::now() - spent;  // a wait for another kerf does not count
    MeasureOptions measure = options_.measure;
    measure.runs_user_code = std::ranges::any_of(listings_, &Listing::has_user_code);
    WorkerPools pools(measure, worker_processes(caller_));
    std::int64_t left = std::ssize(plan_.jobs);
    for (const Job& job : plan_.jobs) {
      const Instant now = std::chrono::steady_clock::now();
      Deadline deadline;
      if (options_.budget) deadline = now + (start_ + *options_.budget - now) / left--;
      const Problem& problem = *by_default_.at(registered_name(job.result.definition));
      try {
        outcome_.tunings.push_back(
            StoredSearch(caller_, options_, database, pools, problem, job, deadline).run());
      } catch (const Error& error) {
        if (!pool_of(job, pools).is_given_up()) throw;
        caller_.observer.note(error.what());
        outcome_.faults.push_back({subject(job.result), Status::failed, error.what(), true});
      }
    }
  }

 private:
  // A problem's default case stands for it in the selection and the plan.
  void list_defaults(Listing& listing) {
    std::list<Problem> found = problems_in(catalogues_.at(listing.path), options_.axes);
    for (const Problem& problem : found) {
      const Case& first = listing.cases.emplace_back(problem.case_of(*problem.default_setting()));
      if (!by_default_.emplace(first.name, &problem).second)
        throw Error("the case {} is registered twice; rename one", first.name);
    }
    problems_.splice(problems_.end(), found);
  }

  const Caller& caller_;
  const TuneOptions& options_;
  TuneOutcome& outcome_;
  Instant start_ = std::chrono::steady_clock::now();
  Survey survey_;  // the catalogues need it
  Catalogues catalogues_;
  std::list<Problem> problems_;
  std::map<std::string, const Problem*> by_default_;
  std::vector<Listing> listings_;
  std::vector<Target> targets_;
  Plan plan_;
};

}  // namespace

TuneOutcome tune(const Caller& caller, TuneOptions options) {
  constexpr std::size_t usual_evaluations = 100;
  constexpr unsigned most_compile_jobs = 8;
  check_measuring(options.measure);
  for (const std::string& file : options.files) {
    winners_format_of(file);
    refuse_to_overwrite(options.database, file);
    check_output(file, {options.selection.sources.begin(), options.selection.sources.end()});
  }
  if (!options.evaluations && !options.budget && options.strategy != search::Strategy::exhaustive)
    options.evaluations = usual_evaluations;
  if (!options.compile_jobs)
    options.compile_jobs = std::min(std::thread::hardware_concurrency(), most_compile_jobs);

  TuneOutcome outcome{.overrides = options.selection.params};
  std::optional<GeneratedSuite> suite;
  if (takes_kernel_file(options)) suite.emplace(caller, options.kernel, options.selection);
  TuneSession(caller, options, suite.has_value(), outcome).run();
  if (std::ranges::none_of(outcome.tunings, [](const Tuning& each) { return !!each.winner; }))
    return outcome;  // the winners of an earlier call stay in their files
  for (const std::string& file : options.files)
    write_output(file, winners_text(outcome, winners_format_of(file)));
  return outcome;
}

void select_winners(const std::string& file, Selection& selection) {
  constexpr std::size_t most_bytes = std::size_t{256} << 20;
  const std::string text = read_text_file(file, most_bytes);
  try {
    read_winners(text, selection);
  } catch (const Error& error) {
    throw Error("{} {}", file, error.what());
  }
}

}  // namespace kerf::session
