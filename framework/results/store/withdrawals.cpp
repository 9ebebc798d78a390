#include "results/store/withdrawals.hpp"

namespace kerf {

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

void merge_withdrawals(Database& source, Database& target) {
  Query rows = source.query("SELECT * FROM withdrawals");
  for (Row row; rows.next(row);) {
    target.execute(
        "INSERT INTO withdrawals VALUES (?1, ?2, ?3, ?4, ?5, ?6) ON CONFLICT DO UPDATE SET "
        "stands = ?4, reason = ?5, decided_at = ?6 "
        "WHERE (?6, ?4, ?5) > (decided_at, stands, reason)",
        row);
  }
}

}  // namespace kerf
