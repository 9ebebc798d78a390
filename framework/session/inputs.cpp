#include "session/inputs.hpp"

#include <filesystem>
#include <utility>

#include "base/error.hpp"
#include "base/system/output_file.hpp"
#include "base/yaml/policy_file.hpp"
#include "results/store/merge.hpp"

namespace kerf::session {

Database open_as_stored(const Caller& caller, const std::string& path, Access access) {
  return {path, access, [&caller, path, told = false](Nanoseconds waited) mutable {
            if (waited > std::chrono::seconds(3) && !std::exchange(told, true))
              caller.observer.note("waiting for another process to let go of " + path);
            return !caller.cancellation.is_requested();
          }};
}

Database open_database(const Caller& caller, const std::string& path, Access access) {
  Database database = open_as_stored(caller, path, access);
  if (access == Access::update) join_shards(database);
  if (access == Access::read && has_shards_to_join(database))
    database.change_copy([&] { join_shards(database); });
  return database;
}

Policy load_policy(const PolicyOptions& options, const Observer& observer) {
  std::error_code absent;
  for (const char* name : {"kerf.yml", ".kerf.yaml", ".kerf.yml"}) {
    if (!options.file && std::filesystem::exists(name, absent))
      observer.warn(fmt::format("{} is not read; the policy is kerf.yaml, or --policy FILE", name));
  }
  const bool has_file = options.file || std::filesystem::exists("kerf.yaml", absent);
  Policy policy = has_file ? read_policy(options.file.value_or("kerf.yaml")) : Policy();
  policy.threshold = options.threshold.value_or(policy.threshold);
  if (options.enqueue_threshold) policy.enqueue_threshold = options.enqueue_threshold;
  if (options.main_branch) policy.main_branch = options.main_branch;
  return policy;
}

Selection with_sources(Selection selection) {
  if (selection.sources.empty()) selection.sources.emplace_back(built_in_source);
  return selection;
}

Run labelled_run(const StoreOptions& options) {
  return {.in_history = !options.no_history,
          .label = options.label,
          .commit = options.commit,
          .branch = options.branch,
          .testbed = options.testbed};
}

void refuse_to_overwrite(const std::string& database, const std::string& out,
                         const PolicyOptions& policy) {
  std::error_code absent;
  if (std::filesystem::equivalent(out, database, absent))
    throw Error("--out {} is the database itself; name another file", out);
  check_output(out, {policy.file.value_or("kerf.yaml")});
}

}  // namespace kerf::session
