// import_files
#include <algorithm>

#include "core/add_absent.hpp"
#include "gbench/export.hpp"
#include "gbench/import_files.hpp"
#include "gbench/subjects.hpp"
#include "git/checkout.hpp"
#include "runner/attempt.hpp"
#include "session/inputs.hpp"
#include "session/stored.hpp"
#include "store/reader.hpp"
#include "store/writer.hpp"

namespace kerf::session {
namespace {

void assign_devices(BenchmarkFile& file, const std::optional<std::string>& device) {
  const std::string machine = machine_name(file.machine);
  for (ImportedLaunch& launch : file.launches) {
    // On one device, an export's suffixes are all that keeps its cases apart.
    const std::string suffix = device_suffix(launch.device);
    if (!device && !launch.device.empty() && launch.case_name.ends_with(suffix))
      launch.case_name.resize(launch.case_name.size() - suffix.size());
    launch.device = device.value_or(launch.device.empty() ? machine : launch.device);
  }
}

std::string testbed_of(std::span<const ImportFile> files, const StoreOptions& options) {
  const auto& origin = files.front().content.origin;
  return options.testbed.empty() && origin ? origin->testbed : options.testbed;
}

Run run_of(const Caller& caller, std::span<const ImportFile> files, const StoreOptions& options) {
  Run run = labelled_run(options);
  run.kind = RunKind::imported;
  run.started_at = utc_text(files.front().date);
  run.context = files.front().content.context;
  run.testbed = testbed_of(files, options);
  if (const auto& origin = files.front().content.origin) {
    if (!run.commit) run.commit = origin->commit;
    if (!run.branch) run.branch = origin->branch;
  } else if (is_fresh(files.front().date)) {
    add_commit(run, caller);
  }
  for (const ImportFile& file : files) {
    if (file.content.origin && !file.content.origin->in_history) run.in_history = false;
    if (file.content.cut_off) run.context["file_cut_off"] = "yes";
    add_absent(run.selection.sources, {file.content.executable});
    for (const ImportedLaunch& launch : file.content.launches)
      add_absent(run.selection.devices, {launch.device});
  }
  return run;
}

RunId store_files(Database& database, std::span<const ImportFile> files, const Run& made) {
  const RunId run = begin_run(database, made);
  std::map<std::pair<std::string, std::string>, Result> results;
  for (const ImportFile& file : files) {
    for (const ImportedLaunch& launch : file.content.launches) {
      Result blank{.definition = benchmark_case(launch.case_name),
                   .device = named_device(launch.device, DeviceType::other),
                   .source = file.content.executable};
      blank.device.driver_version = launch.driver_version;
      Result& result = results.try_emplace({launch.case_name, launch.device}, blank).first->second;
      if (result.status != Status::ok) continue;
      const bool added = absorb(result, {launch.outcome, launch.samples});
      store_result(database, run, result, added ? launch.samples : std::span<const Times>());
    }
  }
  finish_run(database, run);
  return run;
}

}  // namespace

RunList import_files(const Caller& caller, const ImportOptions& options) {
  if (options.paths.empty()) throw Error("a FILE is needed; see `kerf import --help`");
  std::vector<ImportFile> files =
      read_import_files(options.paths, options.date_order, caller.observer);
  for (ImportFile& file : files) assign_devices(file.content, options.device);

  Database database = open_database(caller, options.store.database, Access::create);
  std::vector<RunId> ids;
  std::vector<std::string> notes;  // the observer may block, so it waits until the database is free
  database.write([&] {             // all or nothing
    const std::size_t step = options.as_launches ? files.size() : 1;
    for (std::size_t first = 0; first < files.size(); first += step) {
      caller.cancellation.check();
      const auto group = std::span(files).subspan(first, step);
      const std::string key = import_key(group, testbed_of(group, options.store));
      auto id = find_run_by_key(database, key);
      if (id) {
        notes.push_back(fmt::format("{} already stored as run {}, which is left as it is",
                                    step == 1 ? group[0].path + " is" : "these files are", *id));
      } else {
        Run run = run_of(caller, group, options.store);
        run.key = key;
        id = store_files(database, group, run);
      }
      add_absent(ids, {*id});
    }
  });
  std::ranges::for_each(notes, caller.observer.note);
  std::map<RunId, Run> all;
  for (Run& run : read_runs(database)) all.emplace(run.id, std::move(run));
  RunList list{.counts = count_results(database)};
  for (const RunId id : ids) list.runs.push_back(all.at(id));
  return list;
}

}  // namespace kerf::session
