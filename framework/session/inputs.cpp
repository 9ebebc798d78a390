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

void warn_if_incomplete(const Run& run, const Observer& observer) {
  if (!run.complete) {
    observer.warn(fmt::format(
        "run {} is incomplete: it was cut off or is still going, so it lacks launches or cases",
        run.id));
  }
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

Renames renames_for(const Caller& caller, const PolicyOptions& policy,
                    const std::string& database) {
  if (std::error_code absent; !std::filesystem::exists(database, absent))
    return load_policy(policy).renames;
  Database opened = open_database(caller, database, Access::read);
  return read_renames(opened, load_policy(policy));
}

std::string with_other_names(const std::string& filter, const Renames& renames) {
  if (filter.empty()) return filter;
  const NameFilter matches = compile_filter(filter);
  const auto as_pattern = [](const std::string& name) {
    const std::string exact = exact_pattern(name);
    return exact.substr(1, exact.size() - 2);
  };
  std::string wider = filter;
  const auto add = [&](const std::string& from, const std::string& to) {
    if (matches(from)) {
      wider += "|^" + as_pattern(to) + (to.ends_with('/') ? "" : "$");
    } else if (const auto at = filter.find(as_pattern(from));
               at != filter.npos && from.ends_with('/')) {
      // It names cases that lie under a renamed name.
      wider += "|" + std::string(filter).replace(at, as_pattern(from).size(), as_pattern(to));
    }
  };
  for (const auto& entry : renames) {
    const std::string current = current_name(entry.first, renames);
    add(current, entry.first);
    add(entry.first, current);
  }
  return wider;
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
