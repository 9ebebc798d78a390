// merge
#include "results/store/merge.hpp"

#include <filesystem>

#include "base/shards.hpp"
#include "base/text.hpp"
#include "results/builds/build_folder.hpp"
#include "results/store/reader.hpp"
#include "session/inputs.hpp"
#include "session/stored.hpp"
#include "worker/compile/code_texts.hpp"

namespace kerf::session {
namespace {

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
    observer.warn(
        fmt::format("runs {} have the key '{}', but stay apart: they are imports or attempts at "
                    "the same cases, are "
                    "unfinished, or differ in commit, branch or number of shards",
                    shortened(join(sharing, ", "), 200), name.first));
  }
}

}  // namespace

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

}  // namespace kerf::session
