#include "results/store/decisions.hpp"

namespace kerf {

Decisions read_decisions(Database& database) {
  Decisions decisions;
  database.read([&] {
    Query accepted = database.query(
        "SELECT case_name, device_name, run_id, restarts, reason, accepted_at, undone_at "
        "FROM acceptances ORDER BY id");
    for (Acceptance each; accepted.next(each.case_name, each.device_name, each.run, each.restarts,
                                        each.reason, each.accepted_at, each.undone_at);) {
      (each.undone_at ? decisions.undone : decisions.acceptances).push_back(each);
    }
    Query renamed =
        database.query("SELECT old_name, new_name FROM renames WHERE undone_at IS NULL");
    for (std::string from, to; renamed.next(from, to);) decisions.renames.emplace(from, to);
    Query flagged = database.query(
        "SELECT result_id, metric, ratio, acceptance_id IS NULL FROM regressions "
        "LEFT JOIN acceptances ON acceptances.id = acceptance_id WHERE restarts IS NOT 1");
    Flags::key_type key;
    bool stands = false;
    for (double ratio = 0; flagged.next(key.first, key.second, ratio, stands);)
      (stands ? decisions.flags : decisions.noise).emplace(key, ratio);
  });
  return decisions;
}

void store_flags(Database& database, const Flags& flags) {
  database.write([&] {
    for (const auto& [key, ratio] : flags) {
      database.execute("INSERT OR IGNORE INTO regressions VALUES (?, ?, ?, NULL)", key.first,
                       key.second, ratio);
    }
  });
}

void store_acceptance(Database& database, const Acceptance& acceptance,
                      std::span<const ResultId> settled) {
  database.write([&] {
    const auto id = database.number(
        "INSERT INTO acceptances VALUES (NULL, ?, ?, ?, ?, ?, ?, NULL) RETURNING id",
        acceptance.case_name, acceptance.device_name, acceptance.run, acceptance.restarts,
        acceptance.reason, acceptance.accepted_at);
    for (const ResultId result : settled) {
      database.execute(
          "UPDATE regressions SET acceptance_id = ? WHERE result_id = ? AND acceptance_id IS NULL",
          id, result);
    }
  });
}

Undone undo_last_acceptance(Database& database, const std::string& now) {
  Undone undone;
  database.write([&] {
    std::string made_at;
    if (!database
             .query("SELECT accepted_at, reason FROM acceptances WHERE undone_at IS NULL UNION "
                    "SELECT accepted_at, reason FROM renames WHERE undone_at IS NULL "
                    "ORDER BY 1 DESC LIMIT 1")
             .next(made_at, undone.reason))
      throw Error("there is no acceptance or rename to take back");
    const auto take_back = [&](const char* sql) {
      using Names = std::pair<std::string, std::string>;
      return database.query(sql, now, made_at, undone.reason).all(&Names::first, &Names::second);
    };
    undone.series = take_back(
        "UPDATE acceptances SET undone_at = ? WHERE accepted_at = ? AND reason = ? "
        "RETURNING case_name, device_name");
    undone.renames = take_back(
        "UPDATE renames SET undone_at = ? WHERE accepted_at = ? AND reason = ? "
        "RETURNING old_name, new_name");
    restore_flags(database);
  });
  return undone;
}

void restore_flags(Database& database) {
  database.execute(
      "UPDATE regressions SET acceptance_id = NULL "
      "WHERE acceptance_id IN (SELECT id FROM acceptances WHERE undone_at IS NOT NULL)");
}

void store_rename(Database& database, const std::string& old_name, const std::string& new_name,
                  const std::string& reason, const std::string& accepted_at) {
  database.write([&] {
    // The new name is in use again, whatever it was once renamed to. This also rules out a cycle.
    database.execute("DELETE FROM renames WHERE old_name = ?", new_name);
    // What was accepted as the case's removal turns out to be this, and must not cut its history.
    database.execute(
        "UPDATE acceptances SET restarts = 0 WHERE case_name = ? AND NOT EXISTS (SELECT * FROM "
        "result_view AS r WHERE r.run_id = acceptances.run_id AND r.case_name = "
        "acceptances.case_name)",
        old_name);
    database.execute("INSERT OR REPLACE INTO renames VALUES (?, ?, ?, ?, NULL)", old_name, new_name,
                     reason, accepted_at);
  });
}

void withdraw_run(Database& database, RunId run, const std::string& reason,
                  const std::string& now) {
  database.write([&] {
    database.execute(
        "INSERT OR REPLACE INTO withdrawals SELECT key, coalesce(p.started_at, runs.started_at), "
        "testbed, 1, ?2, ?3 FROM runs LEFT JOIN run_parts AS p ON run_id = id WHERE id = ?1",
        run, reason, now);
  });
}

void restore_run(Database& database, RunId run, const std::string& now) {
  database.write([&] {
    database.execute(
        "UPDATE withdrawals AS w SET stands = 0, decided_at = ?2 WHERE EXISTS (SELECT * FROM runs "
        "LEFT JOIN run_parts AS p ON run_id = id WHERE id = ?1 AND key = w.run_key AND "
        "(p.started_at = w.started_at OR (runs.started_at, testbed) = (w.started_at, w.testbed)))",
        run, now);
  });
}

}  // namespace kerf
