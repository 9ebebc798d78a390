#include "session/tune.hpp"

#include <algorithm>
#include <map>
#include <thread>

#include "base/error.hpp"
#include "base/system/output_file.hpp"
#include "base/system/text_file.hpp"
#include "base/text.hpp"
#include "runner/machine_lock.hpp"
#include "session/inputs.hpp"
#include "session/recorder.hpp"
#include "session/stored_search.hpp"
#include "sources/kernel_file/generated_suite.hpp"
#include "sources/survey.hpp"

namespace kerf::session {
namespace {

using tuning::Problem;

// A kernel file becomes a suite, as it does for `exec`.
bool takes_kernel_file(TuneOptions& options) {
  const std::vector<std::string>& sources = options.selection.sources;
  if (sources.empty()) throw Error("a source is needed, as in `kerf tune gemm.yaml`");
  if (sources.size() > 1 || &kind_of(sources[0]) != &kernel_file_kind()) {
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
    plan_ = make_plan(targets_, listings_, selection);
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
            search_and_store(caller_, options_, database, pools, problem, job, deadline));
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
