#include "sources/imports/ci_runs.hpp"

#include <algorithm>
#include <cctype>
#include <chrono>
#include <set>
#include <string_view>
#include <utility>

#include "base/add_absent.hpp"
#include "base/branches.hpp"
#include "base/text.hpp"

namespace kerf {
namespace {

// How far the date of a file may lie from its run's. A commit may be measured again the next night.
constexpr std::chrono::hours span_with_commit(12);
constexpr std::chrono::hours span_without_commit(2);

// Files with no date all get the same one, and each must not be held against all the others.
constexpr std::size_t most_near = 64;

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

std::string host_of(const Run& run) {
  const auto found = run.context.find("host");
  return found == run.context.end() ? "" : found->second;
}

bool are_of_one_job(const Run& whole, const Run& part) {
  return whole.kind == RunKind::imported && whole.testbed == part.testbed &&
         whole.in_history == part.in_history && whole.commit == part.commit &&
         whole.label == part.label && branch_of(whole) == branch_of(part) &&
         host_of(whole) == host_of(part) && whole.selection.devices == part.selection.devices;
}

}  // namespace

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

std::vector<Run*> runs_to_join(std::vector<Run>& stored, const Run& part, Date date,
                               const std::vector<RunId>& came_with) {
  const std::chrono::hours span = part.commit ? span_with_commit : span_without_commit;
  const std::string earliest = utc_text(date - span);
  const std::string latest = utc_text(date + span);
  const auto may_join = [&](const Run& whole) {
    if (whole.started_at < earliest || whole.started_at > latest || !are_of_one_job(whole, part))
      return false;
    // With no other sign of one job, an executable that comes again is the next run, even if its
    // cases have new names.
    for (const std::string& source : part.selection.sources) {
      if (std::ranges::count(whole.selection.sources, source) == 0) continue;
      if (!part.commit && std::ranges::count(came_with, whole.id) == 0) return false;
    }
    return true;
  };
  std::vector<std::pair<Date::duration, Run*>> near;
  for (auto whole = stored.rbegin(); whole != stored.rend() && near.size() < most_near; ++whole) {
    if (!may_join(*whole)) continue;
    const Date began = parse_date(whole->started_at, std::nullopt).value_or(date);
    near.emplace_back(std::chrono::abs(date - began), &*whole);
  }
  std::ranges::stable_sort(near, {}, &std::pair<Date::duration, Run*>::first);
  std::vector<Run*> runs;
  runs.reserve(near.size());
  for (const auto& each : near) runs.push_back(each.second);
  return runs;
}

void join_run(Run& whole, const Run& part) {
  add_absent(whole.selection.sources, part.selection.sources);
  whole.context.insert(part.context.begin(), part.context.end());
  std::string& keys = whole.context[joined_files_key];
  keys += (keys.empty() ? "" : " ") + part.key;
}

std::vector<std::string> keys_of(const Run& run) {
  const auto joined = run.context.find(joined_files_key);
  std::vector<std::string> keys = split(joined == run.context.end() ? "" : joined->second, ' ');
  keys.push_back(run.key);
  return keys;
}

}  // namespace kerf
