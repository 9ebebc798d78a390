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
