-- Takes a database from format version 1 to 2. results_schema.sql explains the columns.

ALTER TABLE run_faults ADD COLUMN failure TEXT NOT NULL DEFAULT 'other';
UPDATE run_faults SET failure = 'shard_absent' WHERE subject GLOB 'shard *';
