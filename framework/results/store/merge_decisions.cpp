#include "results/store/merge_decisions.hpp"

namespace kerf {
namespace {

// Returns the target's id for each of the source's.
std::map<std::int64_t, std::int64_t> merge_acceptances(Database& source, Database& target,
                                                       const Holders& holders) {
  std::map<std::int64_t, std::int64_t> ids;
  // One of a case that has vanished has no result in its run, and goes with the first part.
  Query rows = source.query(
      "SELECT a.id, a.run_id, coalesce((SELECT part FROM result_view AS r JOIN result_parts USING "
      "(result_id) WHERE r.run_id = a.run_id AND r.case_name = a.case_name AND r.device = "
      "a.device_name), 0), restarts, case_name, device_name, reason, accepted_at "
      "FROM acceptances AS a JOIN runs ON runs.id = a.run_id ORDER BY a.id");
  std::int64_t id = 0;
  Holders::key_type part;
  bool restarts = false;
  for (Row identity; rows.next(id, part.first, part.second, restarts, identity);) {
    // A later rename clears `restarts`, and nothing sets it again.
    auto found = target.number(
        "UPDATE acceptances SET restarts = restarts AND ? WHERE case_name = ? AND device_name = ? "
        "AND reason = ? AND accepted_at = ? RETURNING id",
        restarts, identity);
    if (!found) {
      found = target.number(
          "INSERT INTO acceptances (run_id, restarts, case_name, device_name, reason, accepted_at) "
          "VALUES (?, ?, ?, ?, ?, ?) RETURNING id",
          holders.lower_bound(part)->second, restarts, identity);
    }
    ids.emplace(id, *found);
  }
  return ids;
}

void merge_renames(Database& source, Database& target) {
  Query rows = source.query("SELECT * FROM renames");
  for (Row row; rows.next(row);) {
    target.execute(
        "INSERT INTO renames VALUES (?1, ?2, ?3, ?4) ON CONFLICT DO UPDATE SET new_name = ?2, "
        "reason = ?3, accepted_at = ?4 WHERE (?4, ?2, ?3) > (accepted_at, new_name, reason)",
        row);
  }
  // As in store_rename: a name that was later taken into use again leads nowhere else.
  target.execute(
      "DELETE FROM renames WHERE EXISTS (SELECT * FROM renames AS later "
      "WHERE later.new_name = renames.old_name AND later.accepted_at > renames.accepted_at)");
}

}  // namespace

void merge_decisions(Database& source, Database& target, Copier& copier, const Holders& holders) {
  const auto acceptances = merge_acceptances(source, target, holders);
  Query rows = source.query(
      "SELECT result_id, run_id, coalesce(part, 0), coalesce(acceptance_id, 0), metric, ratio "
      "FROM regressions LEFT JOIN result_parts USING (result_id) "
      "JOIN results ON results.id = result_id JOIN runs ON runs.id = run_id");
  ResultId result = 0;
  Holders::key_type part;
  std::int64_t acceptance = 0;
  for (Row flag; rows.next(result, part.first, part.second, acceptance, flag);) {
    const auto copy = copier.counterpart(result, holders.at(part));
    if (!copy) continue;
    std::optional<std::int64_t> lifted_by;
    if (acceptances.contains(acceptance)) lifted_by = acceptances.at(acceptance);
    // The first acceptance is the one that lifted it.
    target.execute(
        "INSERT INTO regressions VALUES (?1, ?2, ?3, ?4) ON CONFLICT DO UPDATE SET "
        "ratio = max(ratio, ?3), acceptance_id = (SELECT id FROM acceptances "
        "WHERE id IN (acceptance_id, ?4) ORDER BY accepted_at, reason)",
        *copy, flag, lifted_by);
  }
  merge_renames(source, target);
}

}  // namespace kerf
