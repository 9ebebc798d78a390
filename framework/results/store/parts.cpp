#include "results/store/parts.hpp"

#include <algorithm>
#include <set>
#include <tuple>

#include "base/add_absent.hpp"
#include "base/shards.hpp"
#include "results/store/reader.hpp"
#include "results/store/writer.hpp"

namespace kerf {
namespace {

// A part whose testbed is not its run's has that among them.
std::vector<Param> options_in(Database& database, const std::string& json) {
  const char* sql =
      "SELECT json_extract(value, '$[0]'), json_extract(value, '$[1]') FROM json_each(?)";
  return database.query(sql, json).all(&Param::name, &Param::value);
}

TimeSpent times_in(Database& database, const std::string& json) {
  TimeSpent spent;
  for (const auto& [name, time] : each_activity) {
    const auto count = database.number(
        "SELECT json_extract(value, '$[1]') FROM json_each(?) "
        "WHERE json_extract(value, '$[0]') = ?",
        json, std::string(name));
    spent.*time = TimeSpent::Duration(count.value_or(0));
  }
  return spent;
}

std::vector<Fault> faults_in(Database& database, const std::string& json) {
  const char* sql =
      "SELECT json_extract(value, '$[0]'), json_extract(value, '$[1]'), "
      "json_extract(value, '$[2]'), json_extract(value, '$[3]'), "
      "coalesce(json_extract(value, '$[4]'), 'other') FROM json_each(?)";
  return database.query(sql, json).all(&Fault::subject, &Fault::status, &Fault::message,
                                       &Fault::fails_run, &Fault::failure);
}

void add_joined_parts(Database& database, const Run& whole, std::vector<Part>& parts) {
  Query rows = database.query(
      "SELECT part, started_at, complete, label, commit_hash, branch, context_id, options, times, "
      "faults, coalesce(own_id, 0) FROM run_parts WHERE run_id = ? ORDER BY part",
      whole.id);
  Part part{.run = whole, .earlier_id = whole.id};
  Run& run = part.run;
  std::int64_t context = 0;
  for (std::string options, times, faults;
       rows.next(part.number, run.started_at, run.complete, run.label, run.commit, run.branch,
                 context, options, times, faults, part.own_id);) {
    run.context = read_context(database, context);
    const std::vector<Param> given = options_in(database, options);
    const Param* testbed = find_param(given, "testbed");
    run.selection = from_options(given);
    run.testbed = testbed != nullptr ? testbed->value : whole.testbed;
    run.spent = times_in(database, times);
    run.faults = faults_in(database, faults);
    parts.push_back(part);
  }
}

// A result must still tell its own host, where the joined run tells another.
void keep_own_context(Database& database, const Run& part, const Run& whole) {
  Context own = part.context;
  std::erase_if(own, [&](const auto& each) { return whole.context.at(each.first) == each.second; });
  if (own.empty()) return;
  std::map<std::int64_t, std::vector<ResultId>> users;
  Query rows = database.query("SELECT context_id, id FROM results WHERE run_id = ?", part.id);
  for (std::int64_t context = 0, result = 0; rows.next(context, result);)
    users[context].push_back(result);
  for (const auto& [id, results] : users) {
    Context context = read_context(database, id);
    context.insert(own.begin(), own.end());
    const std::int64_t wider = store_context(database, context);
    for (const ResultId result : results)
      database.execute("UPDATE results SET context_id = ? WHERE id = ?", wider, result);
  }
}

using Members = std::vector<Part*>;

bool may_join(const Part& part) {
  const Run& run = part.run;
  return run.kind == RunKind::run && !part.may_be_live &&
         (run.complete || run.selection.shard.count > 1);
}

bool agree(const std::optional<std::string>& left, const std::optional<std::string>& right) {
  return !left || !right || left == right;
}

bool can_be_one_run(const Run& better, const Run& other) {
  const bool replaced =
      better.selection.shard == other.selection.shard && better.complete && !other.complete;
  return better.selection.shard.count == other.selection.shard.count && !replaced &&
         agree(better.branch, other.branch);
}

std::vector<Row> series_of(Database& database, const Part& part) {
  const char* sql =
      "SELECT case_id, device_id FROM results LEFT JOIN result_parts ON result_id = id "
      "WHERE run_id = ? AND coalesce(part, 0) = ?";
  return database.query(sql, part.run.id, part.number).values<Row>();
}

// The members of each run that the parts should make, in the order of their shards.
std::vector<Members> choose_members(Database& database, std::vector<Part>& parts) {
  std::vector<Run> runs;
  Members candidates;
  for (Part& part : parts) {
    runs.push_back(part.run);
    if (may_join(part)) candidates.push_back(&part);
  }
  std::ranges::stable_sort(candidates, std::greater(), [](const Part* part) {
    const Run& run = part->run;
    return std::tie(run.complete, run.started_at, run.selection.shard.number, run.context);
  });
  std::vector<Members> groups;
  std::map<const Part*, std::set<Row>> measured;  // by each group's first member
  for (Part* part : candidates) {
    const Run& run = part->run;
    const bool is_spread = is_spread_over_testbeds(runs, run);
    auto group = std::ranges::find_if(groups, [&](const Members& members) {
      return std::ranges::all_of(members, [&](const Part* member) {
        const Run& other = member->run;
        return other.in_history == run.in_history && agree(other.commit, run.commit) &&
               (is_spread || other.testbed == run.testbed);
      });
    });
    if (group == groups.end()) group = groups.emplace(group);
    std::set<Row>& taken = measured[group->empty() ? part : group->front()];
    const std::vector<Row> series = series_of(database, *part);
    const auto is_taken = [&](const Row& each) { return taken.contains(each); };
    const auto fits = [&](const Part* member) { return can_be_one_run(member->run, run); };
    if (std::ranges::any_of(series, is_taken) || !std::ranges::all_of(*group, fits)) continue;
    taken.insert(series.begin(), series.end());
    group->push_back(part);
  }
  std::erase_if(groups, [](const Members& members) {
    return members.size() == 1 && !expects_other_shards(members.front()->run);
  });
  for (Members& members : groups)
    std::ranges::stable_sort(members, {},
                             [](Part* part) { return part->run.selection.shard.number; });
  return groups;
}

// What differs between the stored runs and those that the parts should make.
struct Changes {
  std::set<RunId> to_take_apart;
  std::vector<Members> to_join;
};

Changes changes_for(Database& database, std::vector<Part>& parts) {
  const auto is_loose = [](const Part& part) { return part.number == 0 && may_join(part); };
  if (std::ranges::none_of(parts, is_loose) ||
      (parts.size() == 1 && !expects_other_shards(parts.front().run))) {
    return {};
  }
  std::map<RunId, std::set<Part*>> joined;
  for (Part& part : parts) {
    if (part.number > 0) joined[part.run.id].insert(&part);
  }
  Changes changes;
  for (const Members& members : choose_members(database, parts)) {
    const auto stored = joined.find(members.front()->run.id);
    if (stored != joined.end() &&
        stored->second == std::set<Part*>(members.begin(), members.end())) {
      joined.erase(stored);
    } else {
      changes.to_join.push_back(members);
    }
  }
  for (const auto& stored : joined) changes.to_take_apart.insert(stored.first);
  return changes;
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
  whole.testbed = joined_testbed(shards);
  add_absent(whole.faults, shard_faults(shards));
  return whole;
}

// Moves runs of their own into a new provisional run.
void put_together(Database& database, const Run& whole, const Members& members) {
  const RunId id = add_provisional_run(database, whole);
  int number = 0;
  for (Part* member : members) {
    const RunId own = member->run.id;
    if (member->run.testbed != whole.testbed)
      database.execute("INSERT INTO run_options VALUES (?, 0, 'testbed', ?)", own,
                       member->run.testbed);
    database.execute(
        "INSERT INTO run_parts "
        "SELECT ?1, ?2, started_at, complete, label, commit_hash, branch, context_id, "
        "(SELECT json_group_array(json_array(name, value)) FROM run_options WHERE run_id = ?3), "
        "(SELECT json_group_array(json_array(activity, time_ns)) FROM run_times WHERE run_id = ?3),"
        "(SELECT json_group_array(json_array(subject, status, message, fails_run, failure)) "
        " FROM run_faults WHERE run_id = ?3), nullif(?4, 0) FROM runs WHERE id = ?3",
        id, ++number, own, member->own_id);
    keep_own_context(database, member->run, whole);
    database.execute("INSERT INTO result_parts SELECT id, ? FROM results WHERE run_id = ?", number,
                     own);
    database.execute("UPDATE results SET run_id = ? WHERE run_id = ?", id, own);
    replace_run(database, own, id);
    member->run.id = id;
    member->number = number;
  }
}

}  // namespace

Parts read_parts(Database& database, const std::vector<Run>& runs) {
  Parts by_key;
  for (const Run& run : runs) {
    std::vector<Part>& parts = by_key[run.key];
    const std::size_t before = parts.size();
    add_joined_parts(database, run, parts);
    if (parts.size() > before) continue;
    const bool may_be_live =
        !run.complete &&
        !database.number("SELECT 1 FROM incomplete_copies WHERE run_id = ?", run.id);
    parts.push_back(
        {.run = run, .earlier_id = run.id, .own_id = run.id, .may_be_live = may_be_live});
  }
  return by_key;
}

std::vector<ResultId> results_of(Database& database, const Part& part) {
  const char* sql =
      "SELECT id FROM results LEFT JOIN result_parts ON result_id = id "
      "WHERE run_id = ? AND coalesce(part, 0) = ? ORDER BY id";
  return database.query(sql, part.run.id, part.number).values<ResultId>();
}

RunId add_provisional_run(Database& database, const Run& run) {
  const RunId id = begin_run(database, run);
  if (run.complete) finish_run(database, id, run.spent);
  if (!run.complete) database.execute("INSERT INTO incomplete_copies VALUES (?)", id);
  database.execute("UPDATE runs SET id = -id WHERE id = ?", id);
  return -id;
}

void replace_run(Database& database, RunId run, RunId successor) {
  database.execute("UPDATE acceptances SET run_id = ? WHERE run_id = ?", successor, run);
  database.execute("DELETE FROM runs WHERE id = ?", run);
}

void take_apart(Database& database, RunId whole, std::span<Part> parts) {
  RunId first = 0;
  for (Part& part : parts) {
    if (part.run.id != whole) continue;
    const RunId own = add_provisional_run(database, part.run);
    for (const ResultId result : results_of(database, part))
      database.execute("UPDATE results SET run_id = ? WHERE id = ?", own, result);
    database.execute(
        "DELETE FROM result_parts WHERE result_id IN (SELECT id FROM results WHERE run_id = ?)",
        own);
    database.execute(
        "UPDATE acceptances SET run_id = ?1 WHERE run_id = ?2 AND (case_name, device_name) IN "
        "(SELECT case_name, device FROM result_view WHERE run_id = ?1)",
        own, whole);
    part.run.id = own;
    part.number = 0;
    if (first == 0) first = own;
  }
  replace_run(database, whole, first);
}

bool need_joining(Database& database, std::vector<Part>& parts) {
  const Changes changes = changes_for(database, parts);
  return !changes.to_take_apart.empty() || !changes.to_join.empty();
}

void join_parts(Database& database, std::vector<Part>& parts) {
  const Changes changes = changes_for(database, parts);
  for (const RunId whole : changes.to_take_apart) take_apart(database, whole, parts);
  for (const Members& members : changes.to_join)
    put_together(database, joined_run(members), members);
}

}  // namespace kerf
