// import_files
#include <algorithm>
#include <chrono>
#include <map>
#include <set>

#include "base/add_absent.hpp"
#include "base/git/checkout.hpp"
#include "base/text.hpp"
#include "results/store/reader.hpp"
#include "results/store/writer.hpp"
#include "runner/attempt.hpp"
#include "session/inputs.hpp"
#include "session/stored.hpp"
#include "sources/imports/ci_runs.hpp"
#include "sources/imports/export.hpp"
#include "sources/imports/import_files.hpp"
#include "sources/imports/subjects.hpp"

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

// `here` has the options and what is checked out.
Run run_of(const Run& here, std::span<const ImportFile> files, const StoreOptions& options) {
  const bool is_of_here = !files.front().content.origin && is_fresh(files.front().date);
  Run run = is_of_here ? here : labelled_run(options);
  run.kind = RunKind::imported;
  run.started_at = utc_text(files.front().date);
  run.context.insert(files.front().content.context.begin(), files.front().content.context.end());
  run.testbed = testbed_of(files, options);
  if (const auto& origin = files.front().content.origin) {
    if (!run.commit) run.commit = origin->commit;
    if (!run.branch) run.branch = origin->branch;
  }
  const auto named = options.commit ? std::nullopt : commit_named_in(files.front().content.context);
  if (named && !files.front().content.origin && !run.commit.value_or("").starts_with(*named)) {
    run.commit = named;
    if (is_of_here) run.context.erase("uncommitted_changes");  // they are another commit's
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

void store_files(Database& database, std::span<const ImportFile> files, RunId run) {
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
}

// The stored runs, as an import adds to them. Valid within one transaction.
class ImportedRuns {
 public:
  explicit ImportedRuns(Database& database) : database_(database), runs_(read_runs(database)) {
    for (const Run& run : runs_) {
      for (const std::string& key : keys_of(run)) by_key_.try_emplace(key, run.id);
    }
  }

  std::optional<RunId> with_key(const std::string& key) const {
    const auto found = by_key_.find(key);
    return found == by_key_.end() ? std::nullopt : std::optional(found->second);
  }

  // Into the run of which the files are a part, or else as a new one.
  RunId store(std::span<const ImportFile> files, Run part, const std::vector<RunId>& came_with) {
    Run* whole = run_to_join(files, part, came_with);
    part.id = whole != nullptr ? whole->id : begin_run(database_, part);
    store_files(database_, files, part.id);
    by_key_.emplace(part.key, part.id);
    if (whole != nullptr) {
      join_run(*whole, part);
      widen_run(database_, *whole);
    } else {
      finish_run(database_, part.id);
      runs_.push_back(part);
    }
    return part.id;
  }

 private:
  Run* run_to_join(std::span<const ImportFile> files, const Run& part,
                   const std::vector<RunId>& came_with) {
    constexpr std::size_t most_tried = 4;  // so many jobs may run side by side
    std::vector<Run*> near = runs_to_join(runs_, part, files.front().date, came_with);
    near.resize(std::min(near.size(), most_tried));
    std::set<std::string> cases;
    for (const ImportFile& file : files) {
      for (const ImportedLaunch& launch : file.content.launches) cases.insert(launch.case_name);
    }
    const auto is_again = [&](const Result& each) { return cases.contains(each.definition.name); };
    const auto found = std::ranges::find_if(near, [&](const Run* whole) {
      return std::ranges::none_of(read_results(database_, whole->id), is_again);
    });
    return found == near.end() ? nullptr : *found;
  }

  Database& database_;
  std::vector<Run> runs_;
  std::map<std::string, RunId> by_key_;
};

// Calls `store` for each number below `count`, and commits several times a second: a commit for
// each would take most of the time, and one for all would lose everything to a kill.
void store_in_batches(const Caller& caller, Database& database, std::size_t count,
                      const std::function<void(ImportedRuns&, std::size_t)>& store) {
  using Steady = std::chrono::steady_clock;
  for (std::size_t done = 0; done < count;) {
    caller.observer.working("storing run", done, count);
    if (done > 0 && caller.cancellation.is_requested()) {
      caller.observer.note(fmt::format("{} of {} are stored, and the same command stores the rest",
                                       done, counted(count, "run")));
    }
    caller.cancellation.check();
    database.write([&] {
      ImportedRuns runs(database);
      const auto end = Steady::now() + std::chrono::milliseconds(250);
      do {
        store(runs, done++);
      } while (done < count && Steady::now() < end && !caller.cancellation.is_requested());
    });
  }
}

}  // namespace

RunList import_files(const Caller& caller, const ImportOptions& options) {
  if (options.paths.empty()) throw Error("a FILE is needed; see `kerf import --help`");
  std::vector<ImportFile> files = read_import_files(options.paths, options.date_order, caller);
  for (ImportFile& file : files) assign_devices(file.content, options.device);

  Run here = labelled_run(options.store);
  if (std::ranges::any_of(files, is_fresh, &ImportFile::date)) add_commit(here, caller);

  Database database = open_database(caller, options.store.database, Access::create);
  std::vector<RunId> ids;
  std::vector<std::string> notes;  // the observer may block, so it waits until the database is free
  const std::size_t step = options.as_launches ? files.size() : 1;
  store_in_batches(
      caller, database, files.size() / step, [&](ImportedRuns& runs, std::size_t number) {
        const auto group = std::span(files).subspan(number * step, step);
        const std::string key = import_key(group, testbed_of(group, options.store));
        auto id = runs.with_key(key);
        if (id) {
          notes.push_back(fmt::format("{} already stored as run {}, which is left as it is",
                                      step == 1 ? group[0].path + " is" : "these files are", *id));
        } else {
          Run run = run_of(here, group, options.store);
          run.key = key;
          id = runs.store(group, std::move(run), ids);
        }
        add_absent(ids, {*id});
      });
  std::ranges::for_each(notes, caller.observer.note);
  std::map<RunId, Run> all;
  for (Run& run : read_runs(database)) all.emplace(run.id, std::move(run));
  RunList list{.counts = count_results(database)};
  for (const RunId id : ids) list.runs.push_back(all.at(id));
  return list;
}

}  // namespace kerf::session
