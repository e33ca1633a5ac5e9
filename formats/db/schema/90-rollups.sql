-- Rollups, written by the loader so that reports skip the sample scan

-- Samples by stream and CPU: the sample's own, else its stream's.
CREATE TABLE _sample_summary (
  stream_id INTEGER NOT NULL REFERENCES _stream, cpu INTEGER,
  samples INTEGER NOT NULL, period INTEGER NOT NULL,
  first_ts INTEGER, last_ts INTEGER,
  largest_period INTEGER, largest_period_ts INTEGER,
  longest_gap INTEGER, longest_gap_end_ts INTEGER
);
CREATE VIEW sample_summary AS
SELECT t.recording_id, t.event_id, t.event, m.stream_id, m.cpu, m.samples, m.period,
       m.first_ts, m.last_ts, m.largest_period, m.largest_period_ts,
       m.longest_gap AS longest_gap_ns, m.longest_gap_end_ts
FROM _sample_summary m JOIN stream t ON t.id = m.stream_id;

-- Readings by counter and kind of interval. stream_id is the member's own counter.
CREATE TABLE _reading_summary (
  stream_id INTEGER NOT NULL REFERENCES _stream,
  first_stream_id INTEGER NOT NULL REFERENCES _stream, -- of the first value read with it
  flags INTEGER NOT NULL,     -- as in _reading
  readings INTEGER NOT NULL,
  delta INTEGER NOT NULL,
  first_delta INTEGER NOT NULL, -- of that first value, over the same intervals
  d_enabled INTEGER, d_running INTEGER,
  period INTEGER NOT NULL,    -- of the samples that the member itself took
  first_ts INTEGER, last_ts INTEGER,
  backwards INTEGER NOT NULL, first_backwards_ts INTEGER,
  running_above_enabled INTEGER,
  largest_delta INTEGER, largest_delta_ts INTEGER
);
CREATE VIEW reading_summary AS
SELECT e.recording_id, t.event_id, e.name AS event, e.leader_id, e.position, m.stream_id,
       m.first_stream_id AS leader_stream_id, t.cpu, t.thread_id,
       m.flags & 1 AS is_first, m.flags >> 1 & 1 AS spans_throttle,
       m.flags >> 2 & 1 AS spans_loss, m.readings, m.delta, m.first_delta AS leader_delta,
       m.d_enabled AS enabled_delta_ns, m.d_running AS running_delta_ns, m.period,
       m.first_ts, m.last_ts, m.backwards, m.first_backwards_ts, m.running_above_enabled,
       m.largest_delta, m.largest_delta_ts
FROM _reading_summary m JOIN _stream t ON t.id = m.stream_id
JOIN _event e ON e.id = t.event_id;

-- Where each counter ended up, in each run: its last reading, STAT or READ.
-- The twins of one event on a hybrid machine's core types share a family.
CREATE TABLE _counter_summary (
  stream_id INTEGER NOT NULL REFERENCES _stream,
  source INTEGER NOT NULL, run INTEGER, readings INTEGER NOT NULL,
  value INTEGER NOT NULL, enabled INTEGER, running INTEGER,
  first_ts INTEGER, last_ts INTEGER,
  backwards INTEGER NOT NULL, first_backwards_ts INTEGER,
  backwards_from INTEGER, backwards_to INTEGER, -- the first fall
  running_above_enabled INTEGER
);
CREATE VIEW counter_summary AS
SELECT e.recording_id, t.event_id, e.name AS event, m.stream_id,
       CASE m.source WHEN 0 THEN 'reading' WHEN 1 THEN 'stat' ELSE 'read' END AS source,
       m.run, t.cpu, t.thread_id, t.target_tid,
       coalesce(t.target_tid = -1, t.cpu IS NOT NULL AND m.source = 1)
         AND CASE m.source WHEN 1 THEN t.thread_id IS NULL ELSE t.cpu IS NOT NULL END AS is_cpu_wide,
       e.is_counter, e.core_type,
       coalesce((SELECT family FROM _event WHERE id = e.id), '#' || e.id) AS family,
       m.readings, m.value, m.enabled AS enabled_ns, m.running AS running_ns,
       m.first_ts, m.last_ts, m.backwards, m.first_backwards_ts, m.backwards_from,
       m.backwards_to, m.running_above_enabled
FROM _counter_summary m CROSS JOIN _stream t ON t.id = m.stream_id
CROSS JOIN event e ON e.id = t.event_id;

-- Rows of `throttle` by counter. Those that lack an end add no duration.
CREATE TABLE _throttle_summary (
  stream_id INTEGER NOT NULL REFERENCES _stream, cpu INTEGER,
  throttles INTEGER NOT NULL, duration INTEGER NOT NULL,
  first_ts INTEGER, last_ts INTEGER
);
CREATE VIEW throttle_summary AS
SELECT e.recording_id, t.event_id, e.name AS event, e.leader_id, m.stream_id, m.cpu,
       m.throttles, m.duration AS duration_ns, m.first_ts, m.last_ts
FROM _throttle_summary m CROSS JOIN _stream t ON t.id = m.stream_id
CROSS JOIN _event e ON e.id = t.event_id;

-- Samples with readings count once per member whose delta is above zero, and
-- weigh that delta, as in perf report. A key may repeat: sum().
CREATE TABLE _profile (
  id INTEGER PRIMARY KEY,
  event_id INTEGER NOT NULL REFERENCES _event,
  task_id INTEGER REFERENCES _task, stack_id INTEGER REFERENCES _stack,
  samples INTEGER NOT NULL, period INTEGER NOT NULL
);
CREATE VIEW profile AS
SELECT e.recording_id, p.event_id, e.name AS event,
       t.thread_id, t.pid, t.tid, t.comm, p.stack_id, p.samples, p.period
FROM _profile p JOIN _event e ON e.id = p.event_id LEFT JOIN _task t ON t.id = p.task_id;

-- The same without stacks, and with the samples' mode.
CREATE TABLE _task_profile (
  id INTEGER PRIMARY KEY,
  event_id INTEGER NOT NULL REFERENCES _event,
  task_id INTEGER REFERENCES _task,
  mode INTEGER NOT NULL,      -- as in _sample.flags
  samples INTEGER NOT NULL, period INTEGER NOT NULL
);
CREATE VIEW task_profile AS
SELECT e.recording_id, p.event_id, e.name AS event, t.thread_id, t.pid, t.tid, t.comm,
       CAST(CASE p.mode WHEN 1 THEN 'kernel' WHEN 2 THEN 'user' WHEN 3 THEN 'hypervisor'
         WHEN 4 THEN 'guest_kernel' WHEN 5 THEN 'guest_user' END AS TEXT) AS mode,
       p.samples, p.period
FROM _task_profile p JOIN _event e ON e.id = p.event_id LEFT JOIN _task t ON t.id = p.task_id;

-- The same by the innermost frame.
CREATE TABLE _line_profile (
  id INTEGER PRIMARY KEY,
  event_id INTEGER NOT NULL REFERENCES _event,
  frame_id INTEGER NOT NULL REFERENCES _frame,
  samples INTEGER NOT NULL, period INTEGER NOT NULL
);
CREATE VIEW line_profile AS
SELECT e.recording_id, p.event_id, e.name AS event, f.function_id,
       (SELECT name FROM _function WHERE id = f.function_id) AS function,
       (SELECT dso FROM function WHERE id = f.function_id) AS dso, f.dso_offset,
       (SELECT path FROM _file WHERE id = f.file_id) AS file, f.line, p.samples, p.period
FROM _line_profile p JOIN _event e ON e.id = p.event_id CROSS JOIN _frame f ON f.id = p.frame_id;

-- self goes to the innermost inlined function. total counts a sample once
-- however deep the recursion. Tests compare it with profile JOIN stack_frame.
CREATE TABLE _function_profile (
  id INTEGER PRIMARY KEY,
  event_id INTEGER NOT NULL REFERENCES _event,
  function_id INTEGER NOT NULL REFERENCES _function,
  self_samples INTEGER NOT NULL, total_samples INTEGER NOT NULL,
  self INTEGER NOT NULL, total INTEGER NOT NULL
);
CREATE VIEW function_profile AS
SELECT e.recording_id, p.event_id, e.name AS event, p.function_id,
       f.name AS function, f.dso, p.self_samples, p.total_samples, p.self, p.total
FROM _function_profile p JOIN _event e ON e.id = p.event_id
JOIN function f ON f.id = p.function_id;

-- The same by binary. The first dso of a name stands for all that have it.
CREATE TABLE _dso_profile (
  id INTEGER PRIMARY KEY,
  event_id INTEGER NOT NULL REFERENCES _event,
  dso_id INTEGER NOT NULL REFERENCES _dso,
  self_samples INTEGER NOT NULL, total_samples INTEGER NOT NULL,
  self INTEGER NOT NULL, total INTEGER NOT NULL
);
CREATE VIEW dso_profile AS
SELECT e.recording_id, p.event_id, e.name AS event, d.name AS dso,
       p.self_samples, p.total_samples, p.self, p.total
FROM _dso_profile p JOIN _event e ON e.id = p.event_id JOIN _dso d ON d.id = p.dso_id;

-- Direct calls. A sample counts once for a pair however often the pair recurs.
CREATE TABLE _call_profile (
  id INTEGER PRIMARY KEY,
  event_id INTEGER NOT NULL REFERENCES _event,
  caller_id INTEGER NOT NULL REFERENCES _function,
  callee_id INTEGER NOT NULL REFERENCES _function,
  samples INTEGER NOT NULL, total INTEGER NOT NULL
);
CREATE VIEW call_profile AS
SELECT e.recording_id, p.event_id, e.name AS event,
       p.caller_id, (SELECT name FROM _function WHERE id = p.caller_id) AS caller,
       (SELECT dso FROM function WHERE id = p.caller_id) AS caller_dso,
       p.callee_id, (SELECT name FROM _function WHERE id = p.callee_id) AS callee,
       (SELECT dso FROM function WHERE id = p.callee_id) AS callee_dso,
       p.samples, p.total
FROM _call_profile p JOIN _event e ON e.id = p.event_id;
