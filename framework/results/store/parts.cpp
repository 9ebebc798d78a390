#include "results/store/parts.hpp"

#include "results/store/reader.hpp"
#include "results/store/writer.hpp"

namespace kerf {
namespace {

Selection selection_in(Database& database, const std::string& json) {
  std::vector<Param> options;
  Query rows = database.query(
      "SELECT json_extract(value, '$[0]'), json_extract(value, '$[1]') FROM json_each(?)", json);
  for (Param option; rows.next(option.name, option.value);) options.push_back(option);
  return from_options(options);
}

TimeSpent times_in(Database& database, const std::string& json) {
  TimeSpent spent;
  for (const auto& [name, time] : each_activity) {
    const auto count = database.number(
        "SELECT json_extract(value, '$[1]') FROM json_each(?) WHERE json_extract(value, '$[0]') = "
        "?",
        json, std::string(name));
    spent.*time = TimeSpent::Duration(count.value_or(0));
  }
  return spent;
}

std::vector<Fault> faults_in(Database& database, const std::string& json) {
  std::vector<Fault> faults;
  Query rows = database.query(
      "SELECT json_extract(value, '$[0]'), json_extract(value, '$[1]'), "
      "json_extract(value, '$[2]'), json_extract(value, '$[3]'), "
      "coalesce(json_extract(value, '$[4]'), 'other') FROM json_each(?)",
      json);
  for (Fault each;
       rows.next(each.subject, each.status, each.message, each.fails_run, each.failure);)
    faults.push_back(each);
  return faults;
}

void add_joined_parts(Database& database, const Run& whole, std::vector<Part>& parts) {
  Query rows = database.query(
      "SELECT part, started_at, complete, label, commit_hash, branch, context_id, options, times, "
      "faults FROM run_parts WHERE run_id = ? ORDER BY part",
      whole.id);
  Part part{.run = whole, .earlier_id = whole.id};
  Run& run = part.run;
  std::int64_t context = 0;
  for (std::string options, times, faults;
       rows.next(part.number, run.started_at, run.complete, run.label, run.commit, run.branch,
                 context, options, times, faults);) {
    run.context = read_context(database, context);
    run.selection = selection_in(database, options);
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

}  // namespace

std::vector<Part> read_parts(Database& database) {
  std::vector<Part> parts;
  for (const Run& run : read_runs(database)) {
    const std::size_t before = parts.size();
    add_joined_parts(database, run, parts);
    if (parts.size() > before) continue;
    const bool may_be_live =
        !run.complete &&
        !database.number("SELECT 1 FROM incomplete_copies WHERE run_id = ?", run.id);
    parts.push_back({.run = run, .earlier_id = run.id, .may_be_live = may_be_live});
  }
  return parts;
}

std::vector<ResultId> results_of(Database& database, const Part& part) {
  std::vector<ResultId> results;
  Query rows = database.query(
      "SELECT id FROM results LEFT JOIN result_parts ON result_id = id "
      "WHERE run_id = ? AND coalesce(part, 0) = ? ORDER BY id",
      part.run.id, part.number);
  for (ResultId id = 0; rows.next(id);) results.push_back(id);
  return results;
}

RunId add_provisional_run(Database& database, const Run& run) {
  const RunId id = begin_run(database, run);
  if (run.complete) finish_run(database, id, run.spent);
  if (!run.complete) database.execute("INSERT INTO incomplete_copies VALUES (?)", id);
  database.execute("UPDATE runs SET id = -id WHERE id = ?", id);
  return -id;
}

void replace_run(Database& database, RunId run, RunId heir) {
  database.execute("UPDATE acceptances SET run_id = ? WHERE run_id = ?", heir, run);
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

void put_together(Database& database, const Run& whole, std::span<Part* const> members) {
  const RunId id = add_provisional_run(database, whole);
  int number = 0;
  for (Part* member : members) {
    const RunId own = member->run.id;
    database.execute(
        "INSERT INTO run_parts "
        "SELECT ?1, ?2, started_at, complete, label, commit_hash, branch, context_id, "
        "(SELECT json_group_array(json_array(name, value)) FROM run_options WHERE run_id = ?3), "
        "(SELECT json_group_array(json_array(activity, time_ns)) FROM run_times WHERE run_id = ?3),"
        "(SELECT json_group_array(json_array(subject, status, message, fails_run, failure)) "
        " FROM run_faults WHERE run_id = ?3) FROM runs WHERE id = ?3",
        id, ++number, own);
    keep_own_context(database, member->run, whole);
    database.execute("INSERT INTO result_parts SELECT id, ? FROM results WHERE run_id = ?", number,
                     own);
    database.execute("UPDATE results SET run_id = ? WHERE run_id = ?", id, own);
    replace_run(database, own, id);
    member->run.id = id;
    member->number = number;
  }
}

}  // namespace kerf
