// runs, show and export
#include "session/stored.hpp"

#include "base/system/output_file.hpp"
#include "base/text.hpp"
#include "results/history/run_reference.hpp"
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

Run run_to_show(Database& database, const std::string& reference, const Observer& observer) {
  Run run = find_run(read_runs(database), reference);
  if (run.selection.shard.count > 1)
    observer.note(fmt::format("run {} is shard {} alone", run.id, to_string(run.selection.shard)));
  if (!run.complete) {
    observer.warn(fmt::format(
        "run {} is incomplete: it was cut off or is still going, so it lacks launches or cases",
        run.id));
  }
  return run;
}

}  // namespace

RunList runs(const Caller& caller, const std::string& database) {
  Database opened = open_database(caller, database, Access::read);
  return {read_runs(opened), count_results(opened)};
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

}  // namespace kerf::session
