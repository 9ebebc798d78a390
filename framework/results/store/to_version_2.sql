-- Takes a database from format version 1 to 2. results_schema.sql explains the columns.

CREATE INDEX runs_by_key ON runs (key);
CREATE TABLE result_tags (
  result_id INTEGER NOT NULL REFERENCES results ON DELETE CASCADE,
  tag       TEXT NOT NULL,
  PRIMARY KEY (result_id, tag)
) STRICT, WITHOUT ROWID;
INSERT INTO result_tags SELECT id, tag FROM results JOIN case_tags USING (case_id);
DROP TABLE case_tags;

ALTER TABLE run_faults ADD COLUMN failure TEXT NOT NULL DEFAULT 'other';
UPDATE run_faults SET failure = 'shard_absent' WHERE subject GLOB 'shard *';

CREATE TABLE result_builds (
  result_id INTEGER PRIMARY KEY REFERENCES results ON DELETE CASCADE,
  build     TEXT NOT NULL,
  pin       TEXT NOT NULL
) STRICT;

CREATE TABLE pairings (
  result_id  INTEGER NOT NULL REFERENCES results ON DELETE CASCADE,
  old_side   TEXT NOT NULL,
  state      TEXT NOT NULL,
  note       TEXT NOT NULL,
  cases      INTEGER NOT NULL,
  base_build TEXT NOT NULL,
  PRIMARY KEY (result_id, old_side)
) STRICT, WITHOUT ROWID;

CREATE TABLE pairs (
  result_id INTEGER NOT NULL,
  old_side  TEXT NOT NULL,
  metric    TEXT NOT NULL,
  number    INTEGER NOT NULL,
  base      REAL NOT NULL,
  log_ratio REAL NOT NULL,
  PRIMARY KEY (result_id, old_side, metric, number),
  FOREIGN KEY (result_id, old_side) REFERENCES pairings ON DELETE CASCADE
) STRICT, WITHOUT ROWID;

DROP VIEW launch_view;
CREATE VIEW launch_view AS
SELECT result_id, number AS launch, samples, rejected AS rejected_samples,
       throttled AS throttled_samples, confirmation,
       CASE clock WHEN 'wall' THEN launches.wall_ns WHEN 'span' THEN span_ns ELSE device_ns END
         AS launch_time_ns,
       device_ns AS launch_device_ns, span_ns AS launch_span_ns,
       launches.wall_ns AS launch_wall_ns, launches.enqueue_ns AS launch_enqueue_ns
FROM launches
JOIN results ON results.id = result_id;

CREATE TABLE searches (
  id             INTEGER PRIMARY KEY,
  turn           INTEGER NOT NULL,
  problem        TEXT NOT NULL,
  device         TEXT NOT NULL,
  driver_version TEXT NOT NULL,
  started_at     TEXT NOT NULL,
  strategy       TEXT NOT NULL,
  seed           TEXT NOT NULL,
  fingerprint    TEXT NOT NULL,
  settings       REAL NOT NULL
) STRICT;

CREATE TABLE evaluations (
  search_id INTEGER NOT NULL REFERENCES searches ON DELETE CASCADE,
  number    INTEGER NOT NULL,
  case_name TEXT NOT NULL,
  status    TEXT NOT NULL,
  message   TEXT NOT NULL,
  time_ns   REAL,
  dropped   INTEGER NOT NULL,
  PRIMARY KEY (search_id, number),
  UNIQUE (search_id, case_name)
) STRICT, WITHOUT ROWID;

CREATE TABLE evaluation_params (
  search_id INTEGER NOT NULL,
  number    INTEGER NOT NULL,
  position  INTEGER NOT NULL,
  name      TEXT NOT NULL,
  value     TEXT NOT NULL,
  PRIMARY KEY (search_id, number, position),
  FOREIGN KEY (search_id, number) REFERENCES evaluations ON DELETE CASCADE
) STRICT, WITHOUT ROWID;

CREATE TABLE winners (
  search_id     INTEGER PRIMARY KEY REFERENCES searches ON DELETE CASCADE,
  case_name     TEXT NOT NULL,
  time_ns       REAL NOT NULL,
  time_low_ns   REAL NOT NULL,
  time_high_ns  REAL NOT NULL,
  verified      INTEGER NOT NULL,
  build_options TEXT NOT NULL
) STRICT;

CREATE TABLE finalists (
  search_id  INTEGER NOT NULL REFERENCES winners ON DELETE CASCADE,
  case_name  TEXT NOT NULL,
  ratio      REAL NOT NULL,
  ratio_low  REAL NOT NULL,
  ratio_high REAL NOT NULL,
  pairs      INTEGER NOT NULL,
  is_level   INTEGER NOT NULL,
  PRIMARY KEY (search_id, case_name)
) STRICT, WITHOUT ROWID;

CREATE VIEW evaluation_view AS
SELECT search_id, problem, device, driver_version, started_at, strategy, seed,
       number AS evaluation, case_name, status, message, time_ns, dropped
FROM evaluations
JOIN searches ON searches.id = search_id;

CREATE VIEW setting_view AS
SELECT search_id, case_name, name AS param, value
FROM evaluation_params
JOIN evaluations USING (search_id, number);

CREATE VIEW winner_view AS
SELECT search_id, case_name, time_ns AS confirmed_ns, time_low_ns AS confirmed_low_ns,
       time_high_ns AS confirmed_high_ns, verified, build_options
FROM winners;
