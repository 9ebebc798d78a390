// runs, show, export, merge and prune
#include "session/stored.hpp"

#include <algorithm>
#include <filesystem>

#include "base/shards.hpp"
#include "base/system/output_file.hpp"
#include "base/text.hpp"
#include "results/builds/build_folder.hpp"
#include "results/history/retention.hpp"
#include "results/history/run_reference.hpp"
#include "results/store/decisions.hpp"
#include "results/store/merge.hpp"
#include "results/store/reader.hpp"
#include "results/store/samples.hpp"
#include "session/inputs.hpp"
#include "sources/imports/export.hpp"
#include "worker/compile/code_texts.hpp"

namespace kerf::session {
namespace {

std::size_t drop_unwanted(std::vector<Result>& results, const Selection& which,
                          std::optional<Side> side = {}) {
  const Selector selector(which);
  return std::erase_if(results, [&](const Result& result) {
    return !selector.wants(result.definition) || !selector.wants(result.device) ||
           result.side != side.value_or(result.side);
  });
}

Run run_to_show(Database& database, const std::string& reference, const Observer& observer) {
  Run run = find_run(read_runs(database), reference);
  if (run.selection.shard.count > 1)
    observer.note(fmt::format("run {} is shard {} alone", run.id, to_string(run.selection.shard)));
  warn_if_incomplete(run, observer);
  return run;
}

void warn_of_gaps(const Run& run, const Observer& observer) {
  for (const Fault& fault : run.faults) {
    if (is_shard_fault(fault))
      observer.warn(fmt::format("in run {}, {}: {}", run.id, fault.subject, fault.message));
  }
  const Shard& shard = run.selection.shard;
  if (shard.count > 1 && !expects_other_shards(run)) {
    observer.warn(fmt::format(
        "run {} is shard {} alone, and the others are missing from it; give all one --run-key",
        run.id, to_string(shard)));
  }
}

void warn_of_shared_keys(const std::vector<Run>& runs, const Observer& observer) {
  std::map<std::pair<std::string, std::string>, std::vector<std::string>> ids;
  for (const Run& run : runs) {
    if (run.kind != RunKind::ab) ids[{run.key, run.testbed}].push_back(std::to_string(run.id));
  }
  for (const auto& [name, sharing] : ids) {
    if (sharing.size() < 2) continue;
    observer.warn(fmt::format(
        "runs {} have the key '{}', but stay apart: they are imports or attempts at "
        "the same cases, are unfinished, or differ in commit, branch or number of shards",
        shortened(join(sharing, ", "), 200), name.first));
  }
}

BuildFolder::Usage usage_of(const Caller& caller, const BuildFolder& folder, Database& database,
                            const Policy& policy) {
  std::set<std::string> builds;
  std::vector<Result> results;
  const auto add_needs = [&](Database& user) {
    for (const KeptResult& each : needed_builds(user, HistoryIndex(user, policy))) {
      builds.insert(each.build);
      results.push_back(read_result(user, each.result));
    }
  };
  add_needs(database);
  for (const std::string& path : folder.other_databases()) {
    Database other = open_database(caller, path, Access::read);
    add_needs(other);
  }
  BuildFolder::Usage usage = folder.usage(builds);
  const auto [spare, needed] = CodeTexts::beside_builds(folder.path()).spare_and_needed(results);
  for (const Path& file : needed) usage.needed_bytes += file_size(file);
  for (const Path& file : spare) usage.spare_bytes += file_size(file);
  usage.spare.insert(usage.spare.end(), spare.begin(), spare.end());
  return usage;
}

}  // namespace

RunList runs(const Caller& caller, const std::string& database) {
  Database opened = open_database(caller, database, Access::read);
  return {read_runs(opened), count_results(opened)};
}

RunList withdraw(const Caller& caller, const WithdrawOptions& options) {
  if (options.run.empty()) throw Error("a RUN is needed; `kerf runs` lists them");
  Database database = open_database(caller, options.database, Access::update);
  std::vector<Run> all = read_runs(database);
  if (options.undo) {
    for (const Run& run : all) {
      if (!run.withdrawn && std::to_string(run.id) == options.run)
        throw Error("run {} is not withdrawn", run.id);
    }
    std::erase_if(all, [](const Run& run) { return !run.withdrawn; });
    if (all.empty()) throw Error("no run is withdrawn");
    for (Run& run : all) run.withdrawn.reset();
  }
  const RunId id = find_run(all, options.run).id;
  const std::string now = utc_text(std::chrono::system_clock::now());
  if (options.undo) {
    restore_run(database, id, now);
  } else {
    withdraw_run(database, id, options.reason, now);
  }
  RunList list{read_runs(database), count_results(database)};
  std::erase_if(list.runs, [&](const Run& run) { return run.id != id; });
  return list;
}

Outcome show(const Caller& caller, const ShowOptions& options) {
  Database database = open_database(caller, options.database, Access::read);
  const Run run = run_to_show(database, options.run, caller.observer);
  std::vector<Result> results = read_results(database, run.id);
  if (drop_unwanted(results, options.which) > 0 && results.empty())
    throw Error("no result of run {} matches --filter and --device", run.id);
  return {.run = run, .results = std::move(results)};
}

std::vector<StoredSamples> samples(const Caller& caller, const ShowOptions& options) {
  const Outcome shown = show(caller, options);
  Database database = open_database(caller, options.database, Access::read);
  std::vector<StoredSamples> all;
  for (const Result& result : *shown.results)
    all.push_back({result, read_samples(database, result.id)});
  return all;
}

std::string export_run(const Caller& caller, const ExportOptions& options) {
  if (options.file) refuse_to_overwrite(options.database, *options.file);
  Database database = open_database(caller, options.database, Access::read);
  const Run run = run_to_show(database, options.run, caller.observer);
  for (const Fault& fault : run.faults)
    caller.observer.warn(fmt::format("in run {}, {}: {}", run.id, fault.subject, fault.message));
  std::vector<Result> results = read_results(database, run.id);
  drop_unwanted(results, options.which, options.side);
  if (results.empty())
    throw Error("run {} has no result that matches --filter, --device and --side", run.id);
  const bool csv = options.as_csv.value_or(lower_case(options.file.value_or("")).ends_with(".csv"));
  std::string text = csv ? benchmark_csv(run, results) : benchmark_json(run, results);
  if (options.file) write_output(*options.file, text);
  return text;
}

RunList merge(const Caller& caller, const std::string& database, std::vector<std::string> sources,
              const std::optional<std::string>& builds) {
  if (sources.empty()) throw Error("a database to merge is needed, as in `kerf merge shard-*.db`");
  std::error_code unknown;
  const auto open_source = [&](const std::string& path) {
    if (!std::filesystem::exists(path, unknown) && !unknown)
      throw Error("there is no database {}", path);
    if (std::filesystem::file_size(path, unknown) == 0 &&
        !std::filesystem::equivalent(path, database, unknown)) {
      throw Error("database {}: it is empty; if a copy or a download was cut off, fetch it again",
                  path);
    }
    return open_as_stored(caller, path, Access::read);
  };
  // Before the target is created. A pattern such as *.db also matches it.
  for (const std::string& path : sources) open_source(path);
  std::erase_if(sources, [&](const std::string& path) {
    return std::filesystem::equivalent(path, database, unknown);
  });
  Database target = open_database(caller, database, Access::create);
  const std::set<std::string> changed = merge_databases(target, sources, open_source);

  try {
    const BuildFolder own(database, builds);
    for (const std::string& path : sources) {
      const BuildFolder other(path, std::nullopt);
      own.copy_from(other);
      CodeTexts::beside_builds(own.path()).copy_all_from(CodeTexts::beside_builds(other.path()));
    }
  } catch (const Error& error) {
    caller.observer.warn(
        fmt::format("the runs are merged, but not all of their builds: {}", error.what()));
  }
  std::vector<Run> all = read_runs(target);
  if (!all.empty() && !changed.contains(all.back().key)) warn_of_gaps(all.back(), caller.observer);
  std::erase_if(all, [&](const Run& run) { return !changed.contains(run.key); });
  for (const Run& run : all) warn_of_gaps(run, caller.observer);
  warn_of_shared_keys(all, caller.observer);
  return {std::move(all), count_results(target)};
}

PruneSummary prune(const Caller& caller, const PruneOptions& options,
                   const std::function<bool(const PruneSummary&)>& agree) {
  const Policy policy = load_policy(options.policy, caller.observer);
  Database database =
      open_database(caller, options.database, options.may_remove ? Access::update : Access::read);
  const HistoryIndex index(database, policy);
  // With no history, no night would be needed.
  const auto is_main = [&](const Run& run) { return branch_of(run) == index.branch(); };
  const auto is_other = [](const Run& run) { return run.in_history && run.branch; };
  if (index.branch() && std::ranges::none_of(index.runs(), is_main) &&
      std::ranges::any_of(index.runs(), is_other)) {
    throw Error("no run is on the main branch '{}'; check --main-branch and the policy",
                *index.branch());
  }
  Retention retention{options.keep_samples};
  if (options.keep_days)
    retention.runs_from =
        utc_text(std::chrono::system_clock::now() - std::chrono::days(*options.keep_days));
  const PrunePlan plan = plan_pruning(database, index, retention);
  PruneSummary summary{false,
                       {},
                       plan.needed_runs,
                       plan.samples,
                       plan.removal.samples_of.size(),
                       plan.removal.metrics_of.size(),
                       std::filesystem::file_size(options.database)};
  for (const RunId run : plan.removal.runs) summary.runs.push_back(index.run(run));
  const BuildFolder::Usage builds =
      usage_of(caller, BuildFolder(options.database, options.builds), database, policy);
  summary.spare_build_bytes = builds.spare_bytes;
  summary.needed_build_bytes = builds.needed_bytes;
  summary.removed = agree(summary) && options.may_remove;
  if (summary.removed) {
    carry_out(database, plan.removal);
    clear_abandoned_folders();
    if (BuildFolder folder(options.database, options.builds); folder.reserve()) {
      // A night may have moved a pin since.
      for (const Path& file : usage_of(caller, folder, database, policy).spare) remove(file);
    } else {
      caller.observer.note("the builds stay for now, as another kerf is adding to them");
      summary.spare_build_bytes = 0;
    }
  }
  try {
    if (summary.removed) compact(database);
  } catch (const Error& error) {
    caller.observer.warn(fmt::format(
        "the file has not shrunk, but new runs will use the freed room: {}", error.what()));
  }
  summary.bytes_after = std::filesystem::file_size(options.database);
  return summary;
}

}  // namespace kerf::session
