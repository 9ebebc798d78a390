// A run: one `kerf run`, `kerf ab` or import, and where it came from.
#pragma once

#include <array>
#include <chrono>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/launch.hpp"
#include "base/selection.hpp"
#include "base/status.hpp"

namespace kerf {

using RunId = std::int64_t;

enum class RunKind { run, ab, imported };

constexpr auto spellings(RunKind /*tag*/) {
  return std::to_array<std::string_view>({"run", "ab", "import"});
}

// A plugin or driver that could not be listed, so that its results are absent.
struct Fault {
  std::string subject;
  Status status = Status::failed;
  std::string message;
  bool fails_run = true;  // false for a driver that is only installed, and was not asked for
  Failure failure = Failure::other;
  bool operator==(const Fault&) const = default;
};

bool any_fails_run(const std::vector<Fault>& faults);

// In the context of an import: the keys of the files that joined its first.
inline constexpr const char* joined_files_key = "joined_files";

struct Run {
  RunId id = 0;     // 0 until it is stored
  std::string key;  // the same in every database; shards share it
  RunKind kind = RunKind::run;
  std::string started_at;  // UTC, as 2031-01-31T23:59:59.000Z
  bool complete = false;   // false while it runs, and for good if it was cut off
  bool in_history = true;
  std::optional<std::string> label;
  std::optional<std::string> commit;
  std::optional<std::string> branch;
  std::string testbed;
  Selection selection;
  Context context;
  std::vector<Fault> faults;
  TimeSpent spent;                       // once it is complete
  std::optional<std::string> withdrawn;  // why; the reason may be empty
  std::optional<std::string> withdrawn_at;
  // The ids and labels that its shards had before they were joined.
  std::vector<RunId> shard_ids;
  std::vector<std::string> shard_labels;
  bool operator==(const Run&) const = default;
};

// As Run::started_at spells it.
std::string utc_text(std::chrono::system_clock::time_point time);

std::string_view kerf_version();

inline bool is_usual_main_branch(std::string_view name) {
  return name == "main" || name == "master" || name == "trunk" || name == "develop";
}

// Keys of a run's context.
inline constexpr const char* default_branch_key = "default_branch";
inline constexpr const char* checkout_key = "checkout";
inline constexpr const char* uncommitted_key = "uncommitted_changes";
inline constexpr const char* method_key = "method";
inline constexpr const char* host_key = "host";
inline constexpr const char* commit_pages_key = "commit_pages";  // an address, which a hash ends
// Of an `ab` run whose sides have one source and differ in nothing but their driver or back end.
inline constexpr const char* sides_key = "sides";
inline constexpr const char* of_drivers = "drivers";  // of one device
inline constexpr const char* of_devices = "devices";

// To be raised when kerf comes to measure in a way that moves figures.
inline constexpr const char* present_method = "2";

// Empty if there is none.
inline std::string_view value_in(const Context& context, const std::string& key) {
  const auto found = context.find(key);
  return found == context.end() ? std::string_view() : found->second;
}

// Empty for the first, and for imports.
inline std::string_view method_of(const Run& run) { return value_in(run.context, method_key); }

// The values of the latter, for a run that has no branch and yet is not the main branch's own.
// Each has a space, as no branch can.
namespace checkout {
inline constexpr const char* unmerged = "unmerged commits";
inline constexpr const char* revisited = "revisited commits";  // later ones were measured before
inline constexpr const char* unknown = "unknown commits";      // git would not tell
}  // namespace checkout

// The run's branch, or else one of those.
inline std::optional<std::string> branch_of(const Run& run) {
  const auto found = run.context.find(checkout_key);
  if (run.branch || found == run.context.end()) return run.branch;
  return found->second;
}

}  // namespace kerf
