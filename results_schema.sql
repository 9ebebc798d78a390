-- kerf's database, format version 3. This file is its one definition: kerf embeds it.
--
-- PRAGMA application_id is 0x6b657266 ("kerf") and PRAGMA user_version is the format version.
-- Times are in nanoseconds, dates in UTC, and all text is valid UTF-8. Programs should read the
-- views at the end: those keep their names and columns in every version, and the tables may change.

-- A set of keys and values that explain a change. Equal sets are stored once.
CREATE TABLE contexts (
  id     INTEGER PRIMARY KEY,
  digest TEXT NOT NULL UNIQUE
) STRICT;

CREATE TABLE context_entries (
  context_id INTEGER NOT NULL REFERENCES contexts,
  key        TEXT NOT NULL,
  value      TEXT NOT NULL,
  PRIMARY KEY (context_id, key)
) STRICT, WITHOUT ROWID;

-- One `kerf run`, `kerf ab` or import. Runs are ordered by (started_at, id).
CREATE TABLE runs (
  id          INTEGER PRIMARY KEY AUTOINCREMENT,
  key         TEXT NOT NULL,     -- the same in every database; the shards of a run share it
  kind        TEXT NOT NULL,     -- run, ab or import
  started_at  TEXT NOT NULL,     -- 2031-01-31T23:59:59.000Z
  complete    INTEGER NOT NULL,  -- 0 while it runs, and for good if it was cut off
  in_history  INTEGER NOT NULL,  -- 0 for a trial run and for ab
  label       TEXT,
  commit_hash TEXT,
  branch      TEXT,
  testbed     TEXT NOT NULL,     -- '' unless the user named one
  context_id  INTEGER NOT NULL REFERENCES contexts  -- host, os, cpu, kerf_version, ...
) STRICT;

CREATE INDEX runs_by_key ON runs (key);

-- What a run asked for, spelled like its command line: source, filter, device, backend, tag,
-- param, cache, large and shard; and for --winners, each winner followed by the device it is `on`.
-- It tells a case that has vanished from one that was left out.
CREATE TABLE run_options (
  run_id   INTEGER NOT NULL REFERENCES runs ON DELETE CASCADE ON UPDATE CASCADE,
  position INTEGER NOT NULL,
  name     TEXT NOT NULL,
  value    TEXT NOT NULL,
  PRIMARY KEY (run_id, position)
) STRICT, WITHOUT ROWID;

-- Where a complete run's time went. Devices that were measured at the same time are added up.
CREATE TABLE run_times (
  run_id   INTEGER NOT NULL REFERENCES runs ON DELETE CASCADE ON UPDATE CASCADE,
  activity TEXT NOT NULL,  -- start_up, compiling, setup, measuring, verifying or storing
  time_ns  INTEGER NOT NULL,
  PRIMARY KEY (run_id, activity)
) STRICT, WITHOUT ROWID;

-- Why results are absent: plugins and drivers that could not be listed, and missing shards.
CREATE TABLE run_faults (
  run_id    INTEGER NOT NULL REFERENCES runs ON DELETE CASCADE ON UPDATE CASCADE,
  position  INTEGER NOT NULL,
  subject   TEXT NOT NULL,
  status    TEXT NOT NULL,     -- failed, crashed or timeout
  message   TEXT NOT NULL,
  fails_run INTEGER NOT NULL,  -- 0 for a driver that was installed, but not asked for
  failure   TEXT NOT NULL DEFAULT 'other',  -- its type, such as shard_absent or library_absent
  PRIMARY KEY (run_id, position)
) STRICT, WITHOUT ROWID;

-- The runs that `kerf merge` has joined into one, each as it was. `options`, `times` and `faults`
-- hold its rows of the three tables above, as JSON arrays, less run_id and position.
CREATE TABLE run_parts (
  run_id      INTEGER NOT NULL REFERENCES runs ON DELETE CASCADE ON UPDATE CASCADE,
  part        INTEGER NOT NULL,  -- from 1
  started_at  TEXT NOT NULL,
  complete    INTEGER NOT NULL,
  label       TEXT,
  commit_hash TEXT,
  branch      TEXT,
  context_id  INTEGER NOT NULL REFERENCES contexts,
  options     TEXT NOT NULL,
  times       TEXT NOT NULL,
  faults      TEXT NOT NULL,
  own_id      INTEGER,           -- if it was a run of its own in this file; it now names the whole
  PRIMARY KEY (run_id, part)
) STRICT, WITHOUT ROWID;

-- The incomplete runs that `kerf merge` wrote. Any other may still be going in this very file.
CREATE TABLE incomplete_copies (
  run_id INTEGER PRIMARY KEY REFERENCES runs ON DELETE CASCADE ON UPDATE CASCADE
) STRICT;

-- A device's identity, which no driver upgrade changes.
CREATE TABLE devices (
  id      INTEGER PRIMARY KEY,
  name    TEXT NOT NULL UNIQUE,  -- as kerf prints it; it follows from the next four
  backend TEXT NOT NULL,         -- opencl, cuda or import
  family  TEXT NOT NULL,         -- of the driver: pocl, nvidia, ...
  model   TEXT NOT NULL,
  ordinal INTEGER NOT NULL,      -- from 1, among equal devices in one machine
  type    TEXT NOT NULL          -- cpu, gpu or other
) STRICT;

-- One version of a driver, with its own spelling of a device's name.
CREATE TABLE drivers (
  id            INTEGER PRIMARY KEY,
  name          TEXT NOT NULL,
  version       TEXT NOT NULL,
  reported_name TEXT NOT NULL,
  UNIQUE (name, version, reported_name)
) STRICT;

CREATE TABLE cases (
  id     INTEGER PRIMARY KEY,
  name   TEXT NOT NULL UNIQUE,  -- atomic/counter/threads:4096
  family TEXT NOT NULL          -- atomic/counter
) STRICT;

CREATE TABLE case_params (
  case_id  INTEGER NOT NULL REFERENCES cases ON DELETE CASCADE,
  position INTEGER NOT NULL,
  name     TEXT NOT NULL,
  value    TEXT NOT NULL,  -- for a number, CAST(value AS REAL)
  PRIMARY KEY (case_id, position)
) STRICT, WITHOUT ROWID;

-- One case on one device under one driver in one run.
CREATE TABLE results (
  id         INTEGER PRIMARY KEY,
  run_id     INTEGER NOT NULL REFERENCES runs ON DELETE CASCADE ON UPDATE CASCADE,
  case_id    INTEGER NOT NULL REFERENCES cases,
  device_id  INTEGER NOT NULL REFERENCES devices,
  driver_id  INTEGER NOT NULL REFERENCES drivers,
  side       TEXT NOT NULL,     -- a, b, ... in an ab run, else ''
  source     TEXT NOT NULL,     -- the SOURCE argument that held the case
  status     TEXT NOT NULL,     -- ok, skipped, wrong, failed, crashed or timeout
  message    TEXT NOT NULL,     -- why it is not ok; or else its warnings, one a line
  output     TEXT NOT NULL,     -- the end of what a broken case printed
  clock      TEXT NOT NULL,     -- which time is time_ns: device, cupti, span or wall
  verified   INTEGER NOT NULL,  -- 0 if the case has no verify callback
  bytes      REAL,              -- moved by one iteration, if the case says
  flops      REAL,
  peak_gb_per_s REAL,           -- of the device's memory, where that is known
  -- Over the launches, as docs/times.md says; NULL unless the status is ok.
  time_ns    REAL,
  wall_ns    REAL,
  enqueue_ns REAL,
  context_id INTEGER NOT NULL REFERENCES contexts,  -- source_hash, build_options, env.*, ...
  UNIQUE (run_id, case_id, device_id, driver_id, side)
) STRICT;

CREATE INDEX results_by_series ON results (case_id, device_id, run_id);

-- The tags that the case had when it was measured.
CREATE TABLE result_tags (
  result_id INTEGER NOT NULL REFERENCES results ON DELETE CASCADE,
  tag       TEXT NOT NULL,
  PRIMARY KEY (result_id, tag)
) STRICT, WITHOUT ROWID;

-- Which of its run's run_parts measured a result. Other runs' results have no row.
CREATE TABLE result_parts (
  result_id INTEGER PRIMARY KEY REFERENCES results ON DELETE CASCADE,
  part      INTEGER NOT NULL
) STRICT;

-- One turn of a case in a worker process. Launches, not samples, are the unit of evidence.
CREATE TABLE launches (
  result_id    INTEGER NOT NULL REFERENCES results ON DELETE CASCADE,
  number       INTEGER NOT NULL,  -- from 1; in an ab run, equal numbers took turns
  samples      INTEGER NOT NULL,
  rejected     INTEGER NOT NULL,  -- samples whose event stamps were untrue
  throttled    INTEGER NOT NULL,  -- samples taken while the card held its clocks down
  confirmation INTEGER NOT NULL,  -- 1 if added because the case looked like a regression
  -- Medians of the samples.
  device_ns    REAL,
  span_ns      REAL,
  wall_ns      REAL,
  enqueue_ns   REAL,
  -- Where the sides of an ab run, or the drivers of a device, took turns: each time over the first
  -- one's, as the median over the turns.
  device_ratio  REAL,
  span_ratio    REAL,
  wall_ratio    REAL,
  enqueue_ratio REAL,
  PRIMARY KEY (result_id, number)
) STRICT, WITHOUT ROWID;

-- One iteration. device_ns and span_ns are NULL where the event stamps were untrue.
-- `kerf prune` drops those of older results.
CREATE TABLE samples (
  result_id  INTEGER NOT NULL,
  launch     INTEGER NOT NULL,
  number     INTEGER NOT NULL,  -- from 1
  device_ns  REAL,              -- for which the device was busy with the commands
  span_ns    REAL,              -- first START to last END
  wall_ns    REAL,              -- host clock, from the first enqueue until the queue has drained
  enqueue_ns REAL,              -- host clock inside `run`, less its waits
  throttled  INTEGER NOT NULL,
  PRIMARY KEY (result_id, launch, number),
  FOREIGN KEY (result_id, launch) REFERENCES launches ON DELETE CASCADE
) STRICT, WITHOUT ROWID;

-- Figures beside the times: a case's own counters, share:KERNEL, registers:KERNEL, gpu_clock, ...
CREATE TABLE metrics (
  id     INTEGER PRIMARY KEY,
  name   TEXT NOT NULL,
  unit   TEXT NOT NULL,
  better TEXT NOT NULL,  -- lower or higher
  UNIQUE (name, unit, better)
) STRICT;

-- Of an old result, `kerf prune` leaves one row a metric: the median, under the last launch.
CREATE TABLE launch_metrics (
  result_id INTEGER NOT NULL,
  launch    INTEGER NOT NULL,
  metric_id INTEGER NOT NULL REFERENCES metrics,
  value     REAL NOT NULL,
  PRIMARY KEY (result_id, launch, metric_id),
  FOREIGN KEY (result_id, launch) REFERENCES launches ON DELETE CASCADE
) STRICT, WITHOUT ROWID;

-- `kerf accept`: it lifts the series' regressions up to this run.
CREATE TABLE acceptances (
  id          INTEGER PRIMARY KEY,
  case_name   TEXT NOT NULL,
  device_name TEXT NOT NULL,
  run_id      INTEGER NOT NULL REFERENCES runs ON UPDATE CASCADE,  -- its testbed is the series'
  restarts    INTEGER NOT NULL,  -- 1: the baseline starts afresh here; 0: they were only noise
  reason      TEXT NOT NULL,
  accepted_at TEXT NOT NULL,
  undone_at   TEXT               -- by `kerf accept --undo`
) STRICT;

CREATE INDEX acceptances_by_series ON acceptances (case_name, device_name);

-- `kerf accept --rename`: results under the old name are history of the new one.
CREATE TABLE renames (
  old_name    TEXT PRIMARY KEY,
  new_name    TEXT NOT NULL,
  reason      TEXT NOT NULL,
  accepted_at TEXT NOT NULL,
  undone_at   TEXT               -- by `kerf accept --undo`
) STRICT;

-- `kerf withdraw`, with a row for each shard of the run. It needs no run_id, so any merge keeps it.
CREATE TABLE withdrawals (
  run_key    TEXT NOT NULL,
  started_at TEXT NOT NULL,
  testbed    TEXT NOT NULL,
  stands     INTEGER NOT NULL,  -- 0 after `kerf withdraw --undo`
  reason     TEXT NOT NULL,
  decided_at TEXT NOT NULL,
  PRIMARY KEY (run_key, started_at, testbed)
) STRICT, WITHOUT ROWID;

-- What the nightly gate has flagged. Until it is accepted, it stays out of every baseline.
CREATE TABLE regressions (
  result_id     INTEGER NOT NULL REFERENCES results ON DELETE CASCADE,
  metric        TEXT NOT NULL,  -- time, enqueue or a counter's name
  ratio         REAL NOT NULL,  -- how many times worse than the baseline
  acceptance_id INTEGER REFERENCES acceptances,
  PRIMARY KEY (result_id, metric)
) STRICT, WITHOUT ROWID;

-- The kept build that a result measured. The builds themselves are in a folder beside the database.
CREATE TABLE result_builds (
  result_id INTEGER PRIMARY KEY REFERENCES results ON DELETE CASCADE,
  build     TEXT NOT NULL,  -- its SHA-256
  pin       TEXT NOT NULL   -- first or moved if it became the series' pin, else ''
) STRICT;

-- The old side that a result took turns with, or why it had none. The old side is in no other table.
CREATE TABLE pairings (
  result_id  INTEGER NOT NULL REFERENCES results ON DELETE CASCADE,
  old_side   TEXT NOT NULL,     -- build, or settings: tonight's build under the driver's old ones
  state      TEXT NOT NULL,     -- paired, same, partly or unpaired
  note       TEXT NOT NULL,     -- why it cannot clear the build, if so
  cases      INTEGER NOT NULL,  -- paired in that run, which share the chance of a false alarm
  base_build TEXT NOT NULL,     -- the pinned build; '' for --baseline
  PRIMARY KEY (result_id, old_side)
) STRICT, WITHOUT ROWID;

-- One pair of launches. A counter that is negative tonight is negated on both sides.
CREATE TABLE pairs (
  result_id INTEGER NOT NULL,
  old_side  TEXT NOT NULL,
  metric    TEXT NOT NULL,     -- time, enqueue or a counter's name
  number    INTEGER NOT NULL,  -- from 1
  base      REAL NOT NULL,     -- the old side's value
  log_ratio REAL NOT NULL,     -- ln(new / old); for a time, the median over the turns
  PRIMARY KEY (result_id, old_side, metric, number),
  FOREIGN KEY (result_id, old_side) REFERENCES pairings ON DELETE CASCADE
) STRICT, WITHOUT ROWID;

-- What `kerf tune` did for one problem on one device. A search belongs to no run.
CREATE TABLE searches (
  id             INTEGER PRIMARY KEY,
  turn           INTEGER NOT NULL,  -- highest for the one that was added to last
  problem        TEXT NOT NULL,     -- the cases' name without their settings
  device         TEXT NOT NULL,
  driver_version TEXT NOT NULL,
  started_at     TEXT NOT NULL,
  strategy       TEXT NOT NULL,     -- model, random or exhaustive
  seed           TEXT NOT NULL,
  fingerprint    TEXT NOT NULL,     -- of the code and the axes
  settings       REAL NOT NULL      -- how many there are, before constraints
) STRICT;

-- One launch of one setting.
CREATE TABLE evaluations (
  search_id INTEGER NOT NULL REFERENCES searches ON DELETE CASCADE,
  number    INTEGER NOT NULL,  -- from 1, which is the default setting
  case_name TEXT NOT NULL,
  status    TEXT NOT NULL,
  message   TEXT NOT NULL,
  time_ns   REAL,              -- NULL unless the status is ok
  dropped   INTEGER NOT NULL,  -- 1 if it was clearly slow, and so got only a few samples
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

-- A search's winner, with its time from fresh launches.
CREATE TABLE winners (
  search_id     INTEGER PRIMARY KEY REFERENCES searches ON DELETE CASCADE,
  case_name     TEXT NOT NULL,
  time_ns       REAL NOT NULL,
  time_low_ns   REAL NOT NULL,
  time_high_ns  REAL NOT NULL,
  verified      INTEGER NOT NULL,
  build_options TEXT NOT NULL
) STRICT;

-- The settings that took turns with it.
CREATE TABLE finalists (
  search_id  INTEGER NOT NULL REFERENCES winners ON DELETE CASCADE,
  case_name  TEXT NOT NULL,
  ratio      REAL NOT NULL,     -- its time over the winner's
  ratio_low  REAL NOT NULL,
  ratio_high REAL NOT NULL,
  pairs      INTEGER NOT NULL,
  is_level   INTEGER NOT NULL,  -- 1 unless it was shown to be slower
  PRIMARY KEY (search_id, case_name)
) STRICT, WITHOUT ROWID;

-- Every result, with names in place of ids.
CREATE VIEW result_view AS
SELECT results.id AS result_id, run_id, kind, started_at, complete, in_history, label, commit_hash,
       branch, testbed, cases.name AS case_name, devices.name AS device,
       drivers.version AS driver_version, side, status, message, clock, verified, time_ns, wall_ns,
       enqueue_ns, bytes / time_ns AS gb_per_s, flops / time_ns AS gflop_per_s,
       bytes / time_ns / peak_gb_per_s AS share_of_peak
FROM results
JOIN runs ON runs.id = run_id
JOIN cases ON cases.id = case_id
JOIN devices ON devices.id = device_id
JOIN drivers ON drivers.id = driver_id;

-- The results of the newest run.
CREATE VIEW latest_view AS
SELECT * FROM result_view
WHERE run_id = (SELECT id FROM runs ORDER BY started_at DESC, id DESC LIMIT 1);

-- The runs that are withdrawn.
CREATE VIEW withdrawn_view AS
SELECT runs.id AS run_id, reason, max(decided_at) AS withdrawn_at
FROM withdrawals AS w
JOIN runs ON runs.key = w.run_key
WHERE stands AND ((w.started_at, w.testbed) = (runs.started_at, runs.testbed)
                  OR w.started_at IN (SELECT started_at FROM run_parts WHERE run_id = runs.id))
GROUP BY runs.id;

-- The times that count as history, on every branch.
CREATE VIEW history_view AS
SELECT case_name, device, testbed, run_id, started_at, commit_hash, branch, driver_version, clock,
       time_ns, enqueue_ns
FROM result_view
WHERE status = 'ok' AND complete AND in_history
  AND run_id NOT IN (SELECT run_id FROM withdrawn_view);

-- The rest go with result_view by `USING (result_id)`.

CREATE VIEW param_view AS
SELECT results.id AS result_id, name AS param, value
FROM results
JOIN case_params USING (case_id);

CREATE VIEW launch_view AS
SELECT result_id, number AS launch, samples, rejected AS rejected_samples,
       throttled AS throttled_samples, confirmation,
       CASE clock WHEN 'wall' THEN launches.wall_ns WHEN 'span' THEN span_ns ELSE device_ns END
         AS launch_time_ns,
       device_ns AS launch_device_ns, span_ns AS launch_span_ns,
       launches.wall_ns AS launch_wall_ns, launches.enqueue_ns AS launch_enqueue_ns
FROM launches
JOIN results ON results.id = result_id;

CREATE VIEW sample_view AS
SELECT result_id, launch, number AS sample, throttled, device_ns AS sample_device_ns,
       span_ns AS sample_span_ns, wall_ns AS sample_wall_ns, enqueue_ns AS sample_enqueue_ns
FROM samples;

CREATE VIEW metric_view AS
SELECT result_id, launch, name AS metric, unit, better, value
FROM launch_metrics
JOIN metrics ON metrics.id = metric_id;

-- A result's own context together with its run's. Its own wins, as a shard's host does.
CREATE VIEW context_view AS
SELECT results.id AS result_id, context_entries.key, value
FROM results
JOIN runs ON runs.id = run_id
JOIN context_entries ON context_entries.context_id IN (results.context_id, runs.context_id)
WHERE context_entries.context_id = results.context_id
   OR NOT EXISTS (SELECT * FROM context_entries AS own
                  WHERE own.context_id = results.context_id AND own.key = context_entries.key);

-- Every setting that `kerf tune` tried. The next two go with it by `USING (search_id, case_name)`.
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
