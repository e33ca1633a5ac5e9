-- Throttling and loss

-- A missing THROTTLE or UNTHROTTLE leaves its end NULL. A task can sleep while
-- throttled, so a duration is an upper bound. Newer kernels log only the
-- leader: match readings on leader_id.
CREATE TABLE _throttle (
  id INTEGER PRIMARY KEY,
  stream_id INTEGER NOT NULL REFERENCES _stream,
  cpu INTEGER, start_ts INTEGER, end_ts INTEGER,
  thread_id INTEGER REFERENCES _thread, kernel_stream_id INTEGER NOT NULL
);
CREATE VIEW throttle AS
SELECT h.id, e.recording_id, h.stream_id, t.event_id, e.name AS event,
       e.leader_id, h.cpu, h.thread_id, h.start_ts, h.end_ts,
       CAST(h.end_ts - h.start_ts AS INTEGER) AS duration_ns, h.kernel_stream_id
FROM _throttle h JOIN _stream t ON t.id = h.stream_id
JOIN _event e ON e.id = t.event_id;

-- Kinds overlap: never add them together.
--   'ring'      PERF_RECORD_LOST: records of any event sharing the buffer
--   'hardware'  PERF_RECORD_LOST_SAMPLES from the kernel
--   'summary'   the recorder's closing per-event total of the same ring drops
--   'filtered'  dropped on purpose by a BPF filter
CREATE TABLE _loss (
  id INTEGER PRIMARY KEY,
  recording_id INTEGER NOT NULL REFERENCES _recording,
  kind INTEGER NOT NULL,      -- in the order above, from 0
  event_id INTEGER REFERENCES _event, -- for 'ring', who reported, not who lost
  cpu INTEGER, ts INTEGER, count INTEGER NOT NULL,
  stream_id INTEGER REFERENCES _stream
);
CREATE VIEW loss AS
SELECT id, recording_id,
       CAST(CASE kind WHEN 0 THEN 'ring' WHEN 1 THEN 'hardware' WHEN 2 THEN 'summary'
         WHEN 3 THEN 'filtered' END AS TEXT) AS kind, event_id,
       (SELECT name FROM _event WHERE id = event_id) AS event, cpu, ts, count, stream_id
FROM _loss;

-- Each loss once. A buffer's LOST records and its streams' own totals describe
-- the same drops, so the larger stands; hardware discards come on top. Without
-- an id index the whole recording is one buffer, with a NULL ring.
CREATE TABLE _loss_summary (
  recording_id INTEGER NOT NULL REFERENCES _recording,
  ring INTEGER, cpu INTEGER,
  in_ring INTEGER NOT NULL, in_totals INTEGER, in_hardware INTEGER NOT NULL
);
CREATE VIEW loss_summary AS
SELECT recording_id, ring, cpu, in_ring, in_totals, in_hardware,
       CAST(max(in_ring, coalesce(in_totals, 0)) + in_hardware AS INTEGER) AS lost
FROM _loss_summary;

-- What `pconv check` found when the recording was converted.
CREATE TABLE _finding (
  id INTEGER PRIMARY KEY,
  recording_id INTEGER NOT NULL REFERENCES _recording,
  check_id TEXT NOT NULL, severity TEXT NOT NULL,
  event_id INTEGER REFERENCES _event, cpu INTEGER, start_ts INTEGER, end_ts INTEGER,
  message TEXT NOT NULL, spoils TEXT, cause TEXT, advice TEXT
);
CREATE VIEW finding AS
SELECT id, recording_id, check_id AS "check", severity, event_id,
       (SELECT name FROM _event WHERE id = event_id) AS event,
       cpu, start_ts, end_ts, message, spoils, cause, advice
FROM _finding;
