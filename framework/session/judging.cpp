#include "session/judging.hpp"

#include <algorithm>
#include <chrono>

#include "base/git/checkout.hpp"
#include "base/git/repository.hpp"
#include "base/system/output_file.hpp"
#include "base/text.hpp"
#include "report/page.hpp"
#include "report/text.hpp"
#include "report/views/matrices.hpp"
#include "report/views/read_histories.hpp"
#include "results/history/run_reference.hpp"
#include "results/store/reader.hpp"
#include "session/inputs.hpp"
#include "session/night.hpp"
#include "verdict/gate/acceptance.hpp"
#include "verdict/gate/drivers.hpp"
#include "verdict/gate/stored_night.hpp"
#include "verdict/gate/two_runs.hpp"
#include "verdict/gate/warnings.hpp"

namespace kerf::session {
namespace {

// A file that cannot be written costs only a warning.
void record(const Caller& caller, const std::string& path, const Judgement& judgement) {
  try {
    Database writable = open_database(caller, path, Access::update);
    store_judgement(writable, judgement);
  } catch (const Error& error) {
    caller.observer.warn(fmt::format(
        "these regressions are not recorded, and so may enter the baseline: {}", error.what()));
  }
}

// A job that stored nothing, or stored it under a wrong date, leaves an earlier run to be judged
// in its place. Warns of the signs of that, and returns whole lines for the heading.
std::string account_for_latest(const Caller& caller, const std::vector<Run>& runs, const Run& run) {
  const Observer& observer = caller.observer;
  const Run& last_stored = *std::ranges::max_element(
      runs, {}, [](const Run& each) { return each.withdrawn ? 0 : each.id; });
  if (last_stored.key != run.key) {
    observer.warn(fmt::format(
        "run {} was stored last, but has an earlier date than run {}, which is judged; `--run {}` "
        "judges it",
        last_stored.id, run.id, last_stored.id));
  } else if (!runs.back().complete && !runs.back().withdrawn && run.complete) {
    observer.warn(fmt::format("run {} is incomplete, so run {} of the same night is judged",
                              runs.back().id, run.id));
  }
  const auto measured = run.commit ? find_commit({caller}, *run.commit) : std::nullopt;
  if (const auto head = measured ? find_commit({caller}, "HEAD") : std::nullopt;
      head && head != measured) {
    observer.warn(fmt::format("run {} measured commit {:.8}, but {:.8} is checked out", run.id,
                              run.commit.value_or(""), *head));
  }
  constexpr std::chrono::days stale(2);
  if (run.started_at >= utc_text(std::chrono::system_clock::now() - stale)) return "";
  const std::string age =
      fmt::format("run {} is the newest, and more than {} days old", run.id, stale.count());
  // An import has its file's date, and old files are ordinary.
  if (run.kind == RunKind::imported) return age + "\n";
  observer.warn(age + "; if a later one was due, it stored nothing");
  return "";
}

Outcome judge_run(const Caller& caller, Database& database, const HistoryIndex& index,
                  const CompareOptions& options, const Policy& policy) {
  const Observer& observer = caller.observer;
  const std::vector<Run> runs = comparable_runs(index.runs(), options.testbed);
  const Run& run = find_run(runs, options.run.value_or("latest"));
  warn_if_incomplete(run, observer);
  Outcome outcome{run};
  if (options.base) {
    const Run& base = outcome.base.emplace(find_run(runs, *options.base));
    warn_if_incomplete(base, observer);
    if (base.id == run.id) observer.warn(fmt::format("run {} is compared with itself", run.id));
    outcome.comparisons =
        compare_runs({base, read_results(database, base.id)}, {run, read_results(database, run.id)},
                     index.renames(), policy);
    outcome.heading = fmt::format("{} against {}\n", run_title(run), run_title(base));
    warn_of_verdicts(database, run, policy, *outcome.comparisons, observer);
  } else {
    require_main_branch(index, run);
    Judgement judgement = judge_stored(database, index, run, policy);
    if (!options.only_look && !judgement.flags.empty()) record(caller, database.path(), judgement);
    present_night(caller, database, index, run, options.policy, policy,
                  std::move(judgement.comparisons), outcome);
    if (!options.run) {
      outcome.heading += account_for_latest(caller, runs, run);
      warn_of_other_red_runs(database, index, run, *outcome.comparisons, policy, observer);
    }
  }
  for (const Fault& fault : run.faults)
    observer.warn(fmt::format("in run {}, {}: {}", run.id, fault.subject, fault.message));
  if (!run.complete && !any_fails_run(run.faults)) {
    outcome.run.faults.push_back(
        {.subject = "its end", .message = "it is unfinished; wait for it, or run it again"});
  }
  return outcome;
}

// The runs that were named; or else all that are current.
MatrixSource matrix_source(Database& database, const CompareOptions& options,
                           const Policy& policy) {
  std::vector<Run> all = read_runs(database);
  if (const Run* ab = options.base ? nullptr : find_ab_run(all, options.run);
      ab != nullptr && (options.run || !ab->context.contains(sides_key)))
    return read_matrix_source(database, {*ab}, true, policy);
  if (!options.base && !options.run) {
    if (find_ab_run(all, {}) == nullptr) find_run(comparable_runs(all, options.testbed), "latest");
    std::erase_if(
        all, [&](const Run& run) { return options.testbed.value_or(run.testbed) != run.testbed; });
    return read_matrix_source(database, current_runs(std::move(all), policy.main_branch), false,
                              policy);
  }
  const std::vector<Run> runs = comparable_runs(std::move(all), options.testbed);
  std::vector<Run> named;
  if (options.base) named.push_back(find_run(runs, *options.base));
  named.push_back(find_run(runs, options.run.value_or("latest")));
  return read_matrix_source(database, std::move(named), true, policy);
}

MatrixRequest matrix_request(const CompareOptions& options, MatrixKind kind) {
  return {kind, options.which,
          kind == MatrixKind::device ? options.reference_device : options.reference_driver};
}

// All cases are judged together before this, so that a filter changes no verdict.
void keep_wanted(Database& database, const Selection& which, const Policy& policy,
                 std::vector<Comparison>& comparisons) {
  const Renames renames = read_renames(database, policy);
  for (Comparison& each : comparisons) each.case_name = current_name(each.case_name, renames);
  const Selector selector(which);
  std::erase_if(comparisons, [&](const Comparison& each) {
    const ResultId result = each.result != 0 ? each.result : each.base_result;
    return !selector.wants(Case{each.case_name}) ||
           (!which.devices.empty() && !selector.wants(read_result(database, result).device));
  });
}

Outcome judge_ab_run(Database& database, const HistoryIndex& index, const Run& run,
                     const Policy& policy) {
  Qualification found = qualify(read_results(database, run.id), index.renames(), policy);
  Outcome outcome{.run = run, .comparisons = found.comparisons()};
  if (value_in(run.context, sides_key) == of_drivers) outcome.qualification = std::move(found);
  outcome.heading = ab_heading(run, outcome.qualification);
  return outcome;
}

Overview overview_of_runs(const Caller& caller, Database& database, CompareOptions options,
                          const Policy& policy) {
  const HistoryIndex index(database, policy);
  options.only_look = true;
  const Run* ab = options.base ? nullptr : find_ab_run(index.runs(), options.run);
  Outcome judged = ab != nullptr ? judge_ab_run(database, index, *ab, policy)
                                 : judge_run(caller, database, index, options, policy);
  keep_wanted(database, options.which, policy, *judged.comparisons);
  constexpr std::size_t most_explained = 50;
  auto explanations = explain_news(caller, options.database, options.policy, judged, options.builds,
                                   most_explained);
  Overview overview{std::string(kerf_version()), index.runs(), judged.run, judged.heading,
                    std::move(*judged.comparisons)};
  overview.explanations = std::move(explanations);
  // A night's page has all that is current, and not the night alone.
  if (ab == nullptr && !options.base &&
      judged.run.id == find_run(comparable_runs(index.runs(), options.testbed), "latest").id)
    options.run.reset();
  const MatrixSource source = matrix_source(database, options, policy);
  const auto tried = std::find_if(source.runs.rbegin(), source.runs.rend(), [](const Run& run) {
    return value_in(run.context, sides_key) == of_drivers;
  });
  if (tried != source.runs.rend()) {
    const Outcome last = judge_ab_run(database, index, *tried, policy);
    overview.drivers = last.qualification;
    overview.drivers_heading = last.heading;
  }
  for (const MatrixKind kind : {MatrixKind::device, MatrixKind::driver}) {
    for (Matrix& matrix : build_matrices(database, source, matrix_request(options, kind), policy)) {
      if (kind == MatrixKind::device || matrix.columns.size() > 1)
        overview.matrices.push_back(std::move(matrix));
    }
  }
  overview.histories =
      read_histories(database, index, options.which, options.testbed, commit_ranks(caller));
  if (overview.matrices.empty() && overview.histories.empty() && options.which != Selection())
    throw Error("no result matches --filter and --device");
  overview.sampled = sample_results(database, overview.comparisons, overview.histories);
  return overview;
}

}  // namespace

std::vector<SeriesHistory> history(const Caller& caller, const HistoryOptions& options) {
  const Policy policy = load_policy(options.policy, caller.observer);
  Database database = open_database(caller, options.database, Access::read);
  const HistoryIndex index(database, policy);
  auto histories =
      read_histories(database, index, options.which, options.testbed, commit_ranks(caller));
  if (histories.empty() && (options.which != Selection() || options.testbed))
    throw Error("no series with a history matches; `kerf history` alone shows them all");
  return histories;
}

Outcome compare(const Caller& caller, const CompareOptions& options) {
  const Policy policy = load_policy(options.policy, caller.observer);
  Database database = open_database(caller, options.database, Access::read);
  Outcome outcome = judge_run(caller, database, HistoryIndex(database, policy), options, policy);
  std::vector<Comparison>& comparisons = *outcome.comparisons;
  const Run& run = outcome.run;
  if (options.which != Selection()) {
    keep_wanted(database, options.which, policy, comparisons);
    if (comparisons.empty())
      throw Error("no verdict of run {} matches the given cases and devices", run.id);
  }
  const auto is_unpaired = [](const Comparison& each) {
    return each.verdict == Verdict::added || each.verdict == Verdict::missing;
  };
  if (outcome.base && std::ranges::all_of(comparisons, is_unpaired))
    caller.observer.warn(
        fmt::format("runs {} and {} have no measured case in common", outcome.base->id, run.id));
  if (outcome.conclusion() == Conclusion::fine && comparisons.empty() && !is_shard(run))
    outcome.error = std::make_exception_ptr(Error("run {} has no measured case to judge", run.id));
  return outcome;
}

std::vector<Matrix> compare_by(const Caller& caller, const CompareOptions& options,
                               MatrixKind kind) {
  const Policy policy = load_policy(options.policy, caller.observer);
  Database database = open_database(caller, options.database, Access::read);
  const MatrixSource source = matrix_source(database, options, policy);
  if (!source.runs.empty()) warn_if_incomplete(source.runs.back(), caller.observer);
  auto matrices = build_matrices(database, source, matrix_request(options, kind), policy);
  if (matrices.empty())
    throw Error("there is no result to put into a matrix{}",
                options.which == Selection() ? "" : "; check --filter and --device");
  if (matrices.front().columns.size() == 1) {
    caller.observer.warn(
        kind == MatrixKind::device
            ? "there is only one device; `kerf run --icd FILE` adds a driver's devices"
            : "no device has results under two driver versions");
  }
  return matrices;
}

std::size_t report(const Caller& caller, const CompareOptions& options, const std::string& file) {
  refuse_to_overwrite(options.database, file, options.policy);
  const Policy policy = load_policy(options.policy, caller.observer);
  Database database = open_database(caller, options.database, Access::read);
  std::vector<Tuning> tunings = latest_tunings(database);
  const bool only_tuned = !tunings.empty() && read_runs(database).empty();
  Overview overview = only_tuned ? Overview{std::string(kerf_version())}
                                 : overview_of_runs(caller, database, options, policy);
  const auto is_wanted = compile_filter(options.which.filter);
  std::erase_if(tunings, [&](const Tuning& each) { return !is_wanted(each.problem); });
  overview.tunings = std::move(tunings);
  if (only_tuned && overview.tunings.empty()) throw Error("no search matches --filter");
  const std::string page = report_page(overview);
  write_output(file, page);
  return page.size();
}

std::vector<Acceptance> accept(const Caller& caller, const AcceptOptions& options) {
  if (trimmed(options.reason).empty())
    throw Error(
        "--reason is required: say why the change is intended, for whoever reads the history");
  const Policy policy = load_policy(options.policy, caller.observer);
  Database database = open_database(caller, options.database, Access::update);
  const HistoryIndex index(database, policy);
  std::vector<Run> runs = comparable_runs(index.runs(), options.testbed);
  if (!runs.empty()) require_main_branch(index, runs.back());
  // A pull request's run must not reset the main branch's baseline by merely being the newest.
  if (!options.run) std::erase_if(runs, [&](const Run& each) { return !index.is_history(each); });
  const Run& run = find_run(runs, options.run.value_or("latest"));
  if (run.withdrawn) throw Error("run {} is withdrawn, so no baseline can start with it", run.id);
  const AcceptanceNote note{options.reason, utc_text(std::chrono::system_clock::now()),
                            options.only_noise};
  return accept_changes(database, index, run, options.which, policy, note);
}

Undone undo_acceptance(const Caller& caller, const std::string& path) {
  Database database = open_database(caller, path, Access::update);
  return undo_last_acceptance(database, utc_text(std::chrono::system_clock::now()));
}

NamePairs rename(const Caller& caller, const AcceptOptions& options, const std::string& from,
                 const std::string& to) {
  if (options.which != Selection())
    throw Error("--rename holds for every device, and takes neither a pattern nor --device");
  const Policy policy = load_policy(options.policy, caller.observer);
  Database database = open_database(caller, options.database, Access::update);
  return accept_rename(database, HistoryIndex(database, policy), from, to,
                       {options.reason, utc_text(std::chrono::system_clock::now())});
}

}  // namespace kerf::session
