-- Takes a database from format version 2 to 3. results_schema.sql explains the columns.

ALTER TABLE launches ADD COLUMN device_ratio REAL;
ALTER TABLE launches ADD COLUMN span_ratio REAL;
ALTER TABLE launches ADD COLUMN wall_ratio REAL;
ALTER TABLE launches ADD COLUMN enqueue_ratio REAL;

ALTER TABLE run_parts ADD COLUMN own_id INTEGER;

ALTER TABLE acceptances ADD COLUMN undone_at TEXT;
ALTER TABLE renames ADD COLUMN undone_at TEXT;

CREATE TABLE withdrawals (
  run_key    TEXT NOT NULL,
  started_at TEXT NOT NULL,
  testbed    TEXT NOT NULL,
  stands     INTEGER NOT NULL,
  reason     TEXT NOT NULL,
  decided_at TEXT NOT NULL,
  PRIMARY KEY (run_key, started_at, testbed)
) STRICT, WITHOUT ROWID;

CREATE VIEW withdrawn_view AS
SELECT runs.id AS run_id, reason, max(decided_at) AS withdrawn_at
FROM withdrawals AS w
JOIN runs ON runs.key = w.run_key
WHERE stands AND ((w.started_at, w.testbed) = (runs.started_at, runs.testbed)
                  OR w.started_at IN (SELECT started_at FROM run_parts WHERE run_id = runs.id))
GROUP BY runs.id;

DROP VIEW history_view;
CREATE VIEW history_view AS
SELECT case_name, device, testbed, run_id, started_at, commit_hash, branch, driver_version, clock,
       time_ns, enqueue_ns
FROM result_view
WHERE status = 'ok' AND complete AND in_history
  AND run_id NOT IN (SELECT run_id FROM withdrawn_view);
