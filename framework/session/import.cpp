// import_files
#include <algorithm>
#include <cctype>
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
#include "sources/imports/export.hpp"
#include "sources/imports/import_files.hpp"
#include "sources/imports/subjects.hpp"

namespace kerf::session {
namespace {

bool is_commit_key(const std::string& key) {
  static const std::set<std::string> known{
      "commit",      "commithash",   "commitid",    "commitsha", "gitcommit",   "gitcommithash",
      "gitcommitid", "gitcommitsha", "githash",     "gitrev",    "gitrevision", "gitsha",
      "gitsha1",     "githubsha",    "cicommitsha", "revision"};
  std::string letters = lower_case(key);
  std::erase_if(letters, [](unsigned char each) { return std::isalnum(each) == 0; });
  return known.contains(letters);
}

bool is_commit_hash(std::string_view text) {
  return text.size() >= 7 && text.size() <= 64 &&
         text.find_first_not_of("0123456789abcdef") == std::string_view::npos;
}

// The hash under a key such as GIT_COMMIT_HASH, git_sha or commit. None if such keys disagree.
std::optional<std::string> commit_named_in(const Context& context) {
  std::optional<std::string> commit;
  for (const auto& [key, value] : context) {
    const std::string hash = is_commit_key(key) ? lower_case(trimmed(value)) : "";
    if (!is_commit_hash(hash) || (commit && commit->starts_with(hash))) continue;
    if (commit && !hash.starts_with(*commit)) return std::nullopt;
    commit = hash;
  }
  return commit;
}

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
  const BenchmarkFile& first = files.front().content;
  const bool is_of_here = !first.origin && is_fresh(files.front().date);
  Run run = is_of_here ? here : labelled_run(options);
  run.kind = RunKind::imported;
  run.started_at = utc_text(files.front().date);
  run.context.insert(first.context.begin(), first.context.end());
  run.testbed = testbed_of(files, options);
  if (first.origin && !run.commit) run.commit = first.origin->commit;
  if (first.origin && !run.branch) run.branch = first.origin->branch;
  const auto named = options.commit ? std::nullopt : commit_named_in(first.context);
  if (named && !first.origin && !run.commit.value_or("").starts_with(*named)) {
    run.commit = named;
    // Those of the checkout are another commit's.
    if (!first.context.contains(uncommitted_key)) run.context.erase(uncommitted_key);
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

std::set<std::pair<std::string, std::string>> series_in(std::span<const ImportFile> files) {
  std::set<std::pair<std::string, std::string>> series;
  for (const ImportFile& file : files) {
    for (const ImportedLaunch& launch : file.content.launches)
      series.emplace(launch.case_name, launch.device);
  }
  return series;
}

// The stored imports, as more are added. Valid within one transaction.
class ImportedRuns {
 public:
  explicit ImportedRuns(Database& database) : database_(database) {
    for (Run& run : read_runs(database)) {
      if (run.kind != RunKind::imported) continue;
      by_hash_.emplace(run.key, run.id);
      if (run.context.contains(joined_files_key)) {
        for (const std::string& hash : split(run.context[joined_files_key], ' '))
          by_hash_.emplace(hash, run.id);
      }
      by_key_.insert_or_assign({run.key, run.testbed}, run);
    }
  }

  std::optional<RunId> with_hash(const std::string& hash) const {
    const auto found = by_hash_.find(hash);
    return found == by_hash_.end() ? std::nullopt : std::optional(found->second);
  }

  // Into the run that has the key of `part`, or else as a new one. A run with a key of the user's
  // lists the hashes of its files.
  RunId store(std::span<const ImportFile> files, Run part, const std::string& hash) {
    if (part.key != hash) part.context[joined_files_key] = hash;
    const auto [entry, is_new] = by_key_.try_emplace({part.key, part.testbed}, part);
    Run& whole = entry->second;
    if (is_new) {
      whole.id = begin_run(database_, whole);
      finish_run(database_, whole.id);
    } else {
      refuse_other_job(files, part, whole);
      add_absent(whole.selection.sources, part.selection.sources);
      add_absent(whole.selection.devices, part.selection.devices);
      whole.context.insert(part.context.begin(), part.context.end());
      whole.context[joined_files_key] += " " + hash;
      widen_run(database_, whole);
    }
    store_files(database_, files, whole.id);
    return by_hash_[hash] = whole.id;
  }

 private:
  void refuse_other_job(std::span<const ImportFile> files, const Run& part, const Run& whole) {
    const auto refuse = [&](const std::string& cause) {
      throw Error(
          "{} cannot join the run with the key '{}', which {}; give each job its own --run-key",
          files.front().path, whole.key, cause);
    };
    const auto differ = [](const auto& left, const auto& right) {
      return left && right && left != right;
    };
    if (differ(part.commit, whole.commit)) refuse("measured commit " + *whole.commit);
    if (differ(part.branch, whole.branch)) refuse("is on the branch " + *whole.branch);
    if (part.in_history != whole.in_history) refuse("differs in --no-history");
    const auto series = series_in(files);
    for (const Result& result : read_results(database_, whole.id)) {
      if (series.contains({result.definition.name, device_name(result.device.id)}))
        refuse(fmt::format("has the case {} already, from '{}'", result.definition.name,
                           result.source));
    }
  }

  Database& database_;
  std::map<std::pair<std::string, std::string>, Run> by_key_;  // and by testbed
  std::map<std::string, RunId> by_hash_;
};

// Such files are more likely one job's executables than one executable's nights.
void warn_if_unrelated(std::span<const ImportFile> files, const Observer& observer) {
  if (files.size() < 2) return;
  const auto last = series_in(files.last(1));
  const auto is_shared = [&](const auto& series) { return last.contains(series); };
  if (std::ranges::any_of(series_in(files.last(2).first(1)), is_shared)) return;
  observer.warn(
      fmt::format("{} and {} have no case in common, and `kerf compare` judges only the newest "
                  "run; if they are of one job, --run-key makes them one run",
                  files[files.size() - 2].path, files.back().path));
}

// Calls `store` for each number below `count`, and commits several times a second: a commit for
// each would take most of the time, and one for all would lose everything to a kill. The
// parts of one run are stored at once, so that no reader takes some of them for all.
void store_in_batches(const Caller& caller, Database& database, std::size_t count, bool at_once,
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
      } while (done < count &&
               (at_once || (Steady::now() < end && !caller.cancellation.is_requested())));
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
      caller, database, files.size() / step, !options.key.empty(),
      [&](ImportedRuns& runs, std::size_t number) {
        const auto group = std::span(files).subspan(number * step, step);
        assign_series(group, [&](const std::string& name, const std::string& device) {
          return read_newest_result(database, name,
                                    device_name(named_device(device, DeviceType::other).id),
                                    testbed_of(group, options.store));
        });
        const std::string hash = import_key(group, testbed_of(group, options.store));
        auto id = runs.with_hash(hash);
        if (id) {
          notes.push_back(fmt::format("{} already stored as run {}, which is left as it is",
                                      step == 1 ? group[0].path + " is" : "these files are", *id));
        } else {
          Run run = run_of(here, group, options.store);
          run.key = options.key.empty() ? hash : options.key;
          id = runs.store(group, std::move(run), hash);
        }
        add_absent(ids, {*id});
      });
  std::ranges::for_each(notes, caller.observer.note);
  if (ids.size() > 1) warn_if_unrelated(files, caller.observer);
  std::map<RunId, Run> all;
  for (Run& run : read_runs(database)) all.emplace(run.id, std::move(run));
  RunList list{.counts = count_results(database)};
  for (const RunId id : ids) list.runs.push_back(all.at(id));
  return list;
}

}  // namespace kerf::session
