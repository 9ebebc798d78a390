#include "base/context.hpp"

#include <algorithm>

#include "base/run.hpp"
#include "base/spelling.hpp"
#include "base/text.hpp"

namespace kerf {
namespace {

bool is_driver_setting(const std::string& key) {
  return key.starts_with(variable_prefix) &&
         std::ranges::none_of(
             split("_DIR _PATH VISIBLE_ DEVICE_ORD", ' '),
             [&](const std::string& part) { return key.find(part) != std::string::npos; });
}

Context full_context(const Run& run, const Result& result) {
  Context context = result.context;
  context.insert(run.context.begin(), run.context.end());
  context["driver_version"] = result.device.driver_version;
  context["clock"] = to_string(result.clock);
  for (const char* bookkeeping : {default_branch_key, checkout_key, joined_files_key,
                                  commit_pages_key, sides_key, icd_key, "plugin"})
    context.erase(bookkeeping);
  return context;
}

}  // namespace

std::string source_hash(const Result& result) {
  return std::string(value_in(result.context, source_hash_key));
}

bool ran_in_virtual_machine(const Run& run) { return run.context.contains("virtual_machine"); }

std::map<std::string, std::string> driver_settings(const Result& result) {
  std::map<std::string, std::string> settings;
  for (const auto& [key, value] : result.context) {
    if (is_driver_setting(key)) settings.emplace(key.substr(variable_prefix.size()), value);
  }
  return settings;
}

bool is_driver_change(const ContextChange& change) {
  return change.key == "driver_version" || change.key == driver_build_key ||
         change.key == "compiler" || is_driver_setting(change.key);
}

std::vector<ContextChange> context_changes(const Run& base_run, const Result& base,
                                           const Run& fresh_run, const Result& fresh) {
  Context before = full_context(base_run, base);
  Context after = full_context(fresh_run, fresh);
  // It is news only under one version, and old results lack it.
  if (!before.contains(driver_build_key) || !after.contains(driver_build_key) ||
      base.device.driver_version != fresh.device.driver_version) {
    before.erase(driver_build_key);
    after.erase(driver_build_key);
  }
  for (const auto& entry : after) before.try_emplace(entry.first);
  std::vector<ContextChange> changes;
  for (const auto& [key, value] : before) {
    if (after[key] != value) changes.push_back({key, value, after[key]});
  }
  return changes;
}

}  // namespace kerf
