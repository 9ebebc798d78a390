// runs, show and export
#include "session/stored.hpp"

#include "base/system/output_file.hpp"
#include "base/text.hpp"
#include "results/history/attempts.hpp"
#include "results/history/run_reference.hpp"
#include "results/history/whole_run.hpp"
#include "results/store/reader.hpp"
#include "results/store/samples.hpp"
#include "session/inputs.hpp"
#include "sources/imports/export.hpp"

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

// An id is the only way to see one shard alone.
WholeRun run_to_show(const std::vector<Run>& runs, const std::string& reference,
                     const Observer& observer) {
  const Run& run = find_run(runs, reference);
  if (!is_shard(run) || reference != std::to_string(run.id)) return whole_run(runs, run, observer);
  observer.note(
      fmt::format("run {} is shard {} alone; a label, a commit or `latest` shows all shards",
                  run.id, to_string(run.selection.shard)));
  warn_if_incomplete(run, observer);
  return {run, {run}};
}

}  // namespace

RunList runs(const Caller& caller, const std::string& database) {
  Database opened = open_database(caller, database, Access::read);
  return {read_runs(opened), count_results(opened)};
}

Outcome show(const Caller& caller, const ShowOptions& options) {
  Database database = open_database(caller, options.database, Access::read);
  const WholeRun whole = run_to_show(read_runs(database), options.run, caller.observer);
  std::vector<Result> results = read_results(database, whole);
  if (drop_unwanted(results, options.which) > 0 && results.empty())
    throw Error("no result of run {} matches --filter and --device", whole.run.id);
  return {.run = whole.run, .results = std::move(results)};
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
  const std::vector<Run> all = read_runs(database);
  const WholeRun whole = whole_run(all, find_run(all, options.run), caller.observer);
  warn_of_faults(whole.run, caller.observer);
  std::vector<Result> results = read_results(database, whole);
  drop_unwanted(results, options.which, options.side);
  if (results.empty())
    throw Error("run {} has no result that matches --filter, --device and --side", whole.run.id);
  const bool csv = options.as_csv.value_or(lower_case(options.file.value_or("")).ends_with(".csv"));
  std::string text = csv ? benchmark_csv(whole.run, results) : benchmark_json(whole.run, results);
  if (options.file) write_output(*options.file, text);
  return text;
}

}  // namespace kerf::session
