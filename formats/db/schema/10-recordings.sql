-- Recordings

CREATE TABLE _recording (
  id INTEGER PRIMARY KEY,
  uid TEXT NOT NULL UNIQUE,   -- XXH3-128 of the input: adding it twice is a no-op
  path TEXT NOT NULL,
  host TEXT, kernel TEXT, arch TEXT, command TEXT,
  clock TEXT,
  wall_offset_ns INTEGER,     -- ts + wall_offset_ns = Unix time
  first_ts INTEGER, last_ts INTEGER,
  is_complete INTEGER NOT NULL,
  converter TEXT NOT NULL,    -- pconv version
  sample_lo INTEGER NOT NULL, -- its samples are exactly this id range, so a
  sample_hi INTEGER NOT NULL  -- filter by recording needs no index
);
CREATE VIEW recording AS
SELECT id, uid, path, host, kernel, arch, command, clock, wall_offset_ns,
       first_ts, last_ts, is_complete, converter,
       CAST(sample_hi - sample_lo + 1 AS INTEGER) AS samples
FROM _recording;

-- Header features ('cpudesc') and the user's own labels ('label.service').
CREATE TABLE _metadata (
  recording_id INTEGER NOT NULL REFERENCES _recording,
  key TEXT NOT NULL, value TEXT,
  PRIMARY KEY (recording_id, key)
) WITHOUT ROWID;
CREATE VIEW metadata AS SELECT recording_id, key, value FROM _metadata;

-- What the decoder skipped, repaired or guessed. One row per code.
CREATE TABLE _diagnostic (
  recording_id INTEGER NOT NULL REFERENCES _recording,
  code TEXT NOT NULL,         -- 'truncated', 'out_of_order', 'build_id_mismatch'...
  severity TEXT NOT NULL,     -- 'info', 'warning', 'error'
  count INTEGER NOT NULL,
  first_offset INTEGER, message TEXT,
  PRIMARY KEY (recording_id, code)
) WITHOUT ROWID;
CREATE VIEW diagnostic AS
SELECT recording_id, code, severity, count, first_offset, message FROM _diagnostic;

-- Every record type met, known or not, counted after decompression.
CREATE TABLE _record_count (
  recording_id INTEGER NOT NULL REFERENCES _recording,
  type TEXT NOT NULL,         -- 'SAMPLE', 'MMAP2', ... or 'UNKNOWN_<number>'
  count INTEGER NOT NULL,
  PRIMARY KEY (recording_id, type)
) WITHOUT ROWID;
CREATE VIEW record_count AS SELECT recording_id, type, count FROM _record_count;
