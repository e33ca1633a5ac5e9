-- Events

CREATE TABLE _event (
  id INTEGER PRIMARY KEY,     -- rises in the file's attr order
  recording_id INTEGER NOT NULL REFERENCES _recording,
  name TEXT NOT NULL,         -- not unique: {cycles,cycles} is a valid group
  leader_id INTEGER NOT NULL REFERENCES _event, -- itself when ungrouped
  position INTEGER NOT NULL,  -- in its group; the leader is 0
  type INTEGER, config INTEGER, pmu TEXT, unit TEXT, scale REAL,
  sample_period INTEGER, sample_freq INTEGER,
  attr TEXT,                  -- every perf_event_attr field, as JSON
  group_name TEXT,
  sample_type INTEGER NOT NULL, read_format INTEGER NOT NULL,
  flags INTEGER NOT NULL      -- the attr's bit fields, lowest first
);
CREATE INDEX _event_leader ON _event (leader_id);
CREATE VIEW event AS
SELECT id, recording_id, name, leader_id, position, type, config, pmu, unit,
       scale, sample_period, sample_freq, attr, group_name, sample_type,
       read_format, flags >> 1 & 1 AS is_inherited, flags >> 2 & 1 AS is_pinned,
       type = 1 AND config IN (0, 1) AS is_clock,
       CASE WHEN type = 1 AND (config IN (0, 1) OR config = 10 AND name GLOB 'offcpu-time*')
         THEN 'ns' ELSE 'events' END AS weight_unit
FROM _event;

-- One running counter: the unit for deltas and for pairing throttle records.
-- Inherited counters share a kernel_id, so their key includes the thread.
-- Every id in the header has a row without a thread, sampled or not.
CREATE TABLE _stream (
  id INTEGER PRIMARY KEY,
  event_id INTEGER NOT NULL REFERENCES _event,
  kernel_id INTEGER, cpu INTEGER,
  thread_id INTEGER REFERENCES _thread,
  target_tid INTEGER,         -- the task it was opened on; -1 for a whole CPU
  ring INTEGER,               -- which of the recording's buffers it wrote to
  lost INTEGER                -- its closing total, else its highest reading
);
CREATE VIEW stream AS
SELECT s.id, s.event_id, s.kernel_id, s.cpu, s.thread_id, e.recording_id,
       e.name AS event, s.target_tid, s.ring, s.lost
FROM _stream s JOIN _event e ON e.id = s.event_id;
