// Which of the runs with one key become one run, and what that run says.
#include <algorithm>
#include <set>
#include <tuple>
#include <utility>

#include "base/add_absent.hpp"
#include "base/shards.hpp"
#include "results/store/parts.hpp"

namespace kerf {
namespace {

using Members = std::vector<Part*>;

bool may_join(const Part& part) {
  const Run& run = part.run;
  return run.kind == RunKind::run && !part.may_be_live &&
         (run.complete || run.selection.shard.count > 1);
}

bool can_be_one_run(const Run& better, const Run& other) {
  const auto agree = [](const auto& left, const auto& right) {
    return !left || !right || left == right;
  };
  const bool replaced =
      better.selection.shard == other.selection.shard && better.complete && !other.complete;
  return better.selection.shard.count == other.selection.shard.count && !replaced &&
         agree(better.commit, other.commit) && agree(better.branch, other.branch);
}

// In the order of their shards.
Members choose_members(Database& database, Members candidates) {
  const auto merit = [](const Part* part) {
    const Run& run = part->run;
    return std::tie(run.complete, run.started_at, run.selection.shard.number, run.context);
  };
  std::stable_sort(candidates.begin(), candidates.end(),
                   [&](const Part* left, const Part* right) { return merit(left) > merit(right); });
  Members members;
  std::set<Row> taken;
  for (Part* part : candidates) {
    std::vector<Row> series;
    for (const ResultId result : results_of(database, *part)) {
      database.query("SELECT case_id, device_id FROM results WHERE id = ?", result)
          .next(series.emplace_back());
    }
    const auto is_taken = [&](const Row& each) { return taken.contains(each); };
    const auto fits = [&](const Part* member) { return can_be_one_run(member->run, part->run); };
    if (std::ranges::any_of(series, is_taken) || !std::ranges::all_of(members, fits)) continue;
    taken.insert(series.begin(), series.end());
    members.push_back(part);
  }
  std::stable_sort(members.begin(), members.end(), [](const Part* left, const Part* right) {
    return left->run.selection.shard.number < right->run.selection.shard.number;
  });
  return members;
}

// The gate must miss whatever any of the parts asked for. An empty list asks for all.
void widen(Selection& whole, const Selection& part) {
  add_absent(whole.sources, part.sources);
  for (const auto list : {&Selection::devices, &Selection::backends, &Selection::tags}) {
    if ((part.*list).empty()) (whole.*list).clear();
    if (!(whole.*list).empty()) add_absent(whole.*list, part.*list);
  }
  if (part.filter.empty()) whole.filter.clear();
  const bool has_filter =
      ("|" + whole.filter + "|").find("|" + part.filter + "|") != std::string::npos;
  if (!whole.filter.empty() && !has_filter) whole.filter += "|" + part.filter;
}

Run joined_run(const Members& members) {
  Run whole = members.front()->run;
  whole.selection.shard = {};
  whole.spent = {};
  std::vector<Run> shards;
  for (const Part* member : members) {
    const Run& run = shards.emplace_back(member->run);
    // The last to start, so that no attempt which a member has replaced counts as newer.
    whole.started_at = std::max(whole.started_at, run.started_at);
    whole.complete = whole.complete && run.complete;
    for (const auto name : {&Run::label, &Run::commit, &Run::branch}) {
      if (!(whole.*name)) whole.*name = run.*name;
    }
    widen(whole.selection, run.selection);
    whole.context.insert(run.context.begin(), run.context.end());
    add_absent(whole.faults, run.faults);
    whole.spent += run.spent;
  }
  add_absent(whole.faults, shard_faults(shards));
  return whole;
}

bool join_group(Database& database, std::vector<Part>& parts, const Members& candidates) {
  const auto is_joined = [](const Part* part) { return part->number > 0; };
  if (std::ranges::all_of(candidates, is_joined)) return false;
  if (candidates.size() == 1 && !expects_other_shards(candidates.front()->run)) return false;
  Members members = choose_members(database, candidates);
  if (members.size() == 1 && !expects_other_shards(members.front()->run)) members.clear();
  const auto joined = std::ranges::count_if(candidates, is_joined);
  if (std::ranges::all_of(members, is_joined) && std::ssize(members) == joined) return false;
  for (const Part* part : candidates) {
    if (is_joined(part)) take_apart(database, part->run.id, parts);
  }
  if (!members.empty()) put_together(database, joined_run(members), members);
  return true;
}

}  // namespace

bool join_parts(Database& database, std::vector<Part>& parts) {
  std::map<std::pair<std::string, bool>, Members> groups;
  std::vector<Run> runs;
  runs.reserve(parts.size());
  for (const Part& part : parts) runs.push_back(part.run);
  bool changed = false;
  for (Part& part : parts) {
    // A run has one testbed, so such shards stay apart, and are read together.
    if (!is_spread_over_testbeds(runs, part.run)) {
      if (may_join(part)) groups[{part.run.testbed, part.run.in_history}].push_back(&part);
    } else if (part.number > 0) {
      take_apart(database, part.run.id, parts);
      changed = true;
    }
  }
  for (const auto& group : groups) changed = join_group(database, parts, group.second) || changed;
  return changed;
}

}  // namespace kerf
