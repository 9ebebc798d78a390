// kerf merge
#include "store/merge.hpp"

#include <filesystem>
#include <map>

#include "console.hpp"
#include "core/error.hpp"
#include "core/shards.hpp"
#include "core/text.hpp"
#include "options.hpp"
#include "report/json.hpp"
#include "report/text.hpp"
#include "store/reader.hpp"
#include "subcommands.hpp"

namespace kerf {
namespace {

Database open_source(const std::string& path) {
  std::error_code unknown;
  if (!std::filesystem::exists(path, unknown) && !unknown)
    throw Error("there is no database {}", path);
  return DatabaseOption{path}.open(Access::read);
}

void warn_of_gaps(const Run& run) {
  for (const Fault& fault : run.faults) {
    if (is_shard_fault(fault))
      warn(fmt::format("in run {}, {}: {}", run.id, fault.subject, fault.message));
  }
  const Shard& shard = run.selection.shard;
  if (shard.count > 1 && !expects_other_shards(run)) {
    warn(fmt::format(
        "run {} is shard {}/{} alone, and the others are missing from it; give all one --run-key",
        run.id, shard.number, shard.count));
  }
}

void warn_of_shared_keys(const std::vector<Run>& runs) {
  std::map<std::pair<std::string, std::string>, std::vector<std::string>> ids;
  for (const Run& run : runs) {
    if (run.kind == RunKind::run) ids[{run.key, run.testbed}].push_back(std::to_string(run.id));
  }
  for (const auto& [name, sharing] : ids) {
    if (sharing.size() < 2) continue;
    warn(fmt::format(
        "runs {} have the key '{}', but stay apart: they are attempts at the same cases, are "
        "unfinished, or differ in commit, branch or number of shards",
        shortened(join(sharing, ", "), 200), name.first));
  }
}

class Merge final : public Subcommand {
  void declare(CommandLine& line) override {
    line.arguments("DB", "The databases to add to --db; they are not changed", into(sources_));
    database_.declare(line);
    format_.declare(line);
  }

  ExitStatus execute() override {
    if (sources_.empty())
      throw Error("a database to merge is needed, as in `kerf merge shard-*.db`");
    // Before --db is created. A pattern such as *.db also matches it.
    for (const std::string& path : sources_) open_source(path);
    std::erase_if(sources_, [&](const std::string& path) {
      std::error_code absent;
      return std::filesystem::equivalent(path, database_.path, absent);
    });
    Database database = database_.open(Access::create);
    const std::set<std::string> changed = merge_databases(database, sources_, open_source);

    std::vector<Run> runs = read_runs(database);
    if (!runs.empty() && !changed.contains(runs.back().key)) warn_of_gaps(runs.back());
    std::erase_if(runs, [&](const Run& run) { return !changed.contains(run.key); });
    for (const Run& run : runs) warn_of_gaps(run);
    warn_of_shared_keys(runs);
    const auto counts = count_results(database);
    print(format_.json   ? runs_json(runs, counts)
          : runs.empty() ? "no new run\n"
                         : runs_text(runs, counts));
    return ExitStatus::fine;
  }

  std::vector<std::string> sources_;
  DatabaseOption database_;
  FormatOption format_;
};

}  // namespace

std::unique_ptr<Subcommand> make_merge() { return std::make_unique<Merge>(); }

}  // namespace kerf
