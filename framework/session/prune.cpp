// prune
#include <filesystem>

#include "results/builds/build_folder.hpp"
#include "results/history/retention.hpp"
#include "results/store/reader.hpp"
#include "session/inputs.hpp"
#include "session/stored.hpp"
#include "verdict/gate/warnings.hpp"
#include "worker/compile/code_texts.hpp"

namespace kerf::session {
namespace {

BuildFolder::Usage usage_of(const BuildFolder& folder, Database& database,
                            const std::vector<KeptResult>& kept) {
  std::set<std::string> builds;
  std::vector<Result> results;
  for (const KeptResult& each : kept) {
    builds.insert(each.build);
    results.push_back(read_result(database, each.result));
  }
  BuildFolder::Usage usage = folder.usage(builds);
  const auto [spare, needed] = CodeTexts::beside_builds(folder.path()).spare_and_needed(results);
  for (const Path& file : needed) usage.needed_bytes += file_size(file);
  for (const Path& file : spare) usage.spare_bytes += file_size(file);
  usage.spare.insert(usage.spare.end(), spare.begin(), spare.end());
  return usage;
}

}  // namespace

PruneSummary prune(const Caller& caller, const PruneOptions& options,
                   const std::function<bool(const PruneSummary&)>& agree) {
  const Policy policy = load_policy(options.policy, caller.observer);
  Database database =
      open_database(caller, options.database, options.may_remove ? Access::update : Access::read);
  const HistoryIndex index(database, policy.main_branch);
  // With no history, no night would be needed.
  if (options.keep_days && !index.runs().empty()) require_main_branch(index, index.runs().back());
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
      usage_of(BuildFolder(options.database, options.builds), database, plan.kept_with_builds);
  summary.spare_build_bytes = builds.spare_bytes;
  summary.needed_build_bytes = builds.needed_bytes;
  summary.removed = agree(summary) && options.may_remove;
  if (summary.removed) {
    carry_out(database, plan.removal);
    for (const Path& file : builds.spare) std::filesystem::remove(file);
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
