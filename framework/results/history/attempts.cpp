#include "results/history/attempts.hpp"

#include <algorithm>
#include <map>
#include <string_view>

#include "base/shards.hpp"

namespace kerf {
namespace {

bool is_whole_of(const Run& whole, const Run& shard) {
  return is_shard(shard) && !is_shard(whole) && measure_one_commit(whole, shard);
}

// A shard that judges itself is not joined yet, and is newer than its run or missing from it.
bool has_better_attempt(const Run& whole, const Run& shard) {
  const std::string subject = absent_shard(shard.selection.shard, "").subject;
  return is_whole_of(whole, shard) && whole.started_at >= shard.started_at &&
         std::ranges::count(whole.faults, subject, &Fault::subject) == 0;
}

bool is_finished_attempt_at(const Run& attempt, const Run& run) {
  return attempt.complete && !attempt.withdrawn && measure_one_commit(attempt, run) &&
         attempt.selection == run.selection;
}

}  // namespace

bool are_one_night(const Run& left, const Run& right) {
  return left.key == right.key && left.kind == right.kind && left.in_history == right.in_history &&
         (has_testbed_of(left, right) || has_testbed_of(right, left));
}

bool measure_one_commit(const Run& left, const Run& right) {
  if (!are_one_night(left, right)) return false;
  if (left.commit && right.commit) return left.commit == right.commit;
  // Only a shard needs its key, so a whole run that repeats one is more likely the next night.
  return left.id == right.id || is_shard(left) || left.selection != right.selection;
}

const Run& standing_for(const std::vector<Run>& runs, const Run& run) {
  auto found = std::find_if(runs.rbegin(), runs.rend(),
                            [&](const Run& each) { return is_whole_of(each, run); });
  if (found == runs.rend() && !run.complete) {
    found = std::find_if(runs.rbegin(), runs.rend(),
                         [&](const Run& each) { return is_finished_attempt_at(each, run); });
  }
  return found == runs.rend() ? run : *found;
}

std::set<RunId> replaced_attempts(const std::vector<Run>& runs) {
  std::map<std::string_view, std::vector<const Run*>> by_key;
  for (const Run& run : runs) by_key[run.key].push_back(&run);
  std::set<RunId> replaced;
  for (const Run& run : runs) {
    const auto replaces = [&](const Run* other) {
      return has_better_attempt(*other, run) ||
             (is_finished_attempt_at(*other, run) && (!run.complete || other > &run));
    };
    const std::vector<const Run*>& others = by_key.at(run.key);
    if (std::ranges::any_of(others, replaces)) replaced.insert(run.id);
  }
  return replaced;
}

}  // namespace kerf
