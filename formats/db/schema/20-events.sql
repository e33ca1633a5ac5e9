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
  sample_type INTEGER, read_format INTEGER,
  flags INTEGER,              -- the attr's bit fields, lowest first
  -- 25-event-facts.sql derives the rest, unless an importer without an attr stored them.
  kind TEXT, generic_name TEXT, weight_unit TEXT, is_inherited INTEGER, is_pinned INTEGER,
  reads_counters INTEGER, reads_running_time INTEGER, reads_group INTEGER, has_chains INTEGER,
  has_cpus INTEGER, twin INTEGER, label TEXT, compare_name TEXT, compare_label TEXT,
  -- On a hybrid machine: its core type, a key shared with the same event on the
  -- other types, and how many types there are.
  core_type TEXT, family TEXT, core_types INTEGER
);
CREATE INDEX _event_leader ON _event (leader_id);
CREATE VIEW event AS
SELECT id, recording_id, name, leader_id, position, type, config, pmu, unit,
       scale, sample_period, sample_freq, attr, group_name, sample_type,
       read_format, is_inherited, is_pinned,
       CAST(coalesce(generic_name IN ('cpu-clock', 'task-clock'), 0) AS INTEGER) AS is_clock,
       weight_unit, label, twin, compare_name, compare_label, kind, generic_name,
       CAST(kind IS NOT 'tool' AND generic_name IS NOT 'dummy' AS INTEGER) AS is_counter,
       core_type, reads_counters, reads_running_time, reads_group, has_chains, has_cpus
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
