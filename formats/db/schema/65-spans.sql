-- Spans: system calls, lock waits, block requests and probed functions

CREATE TABLE _span_name (
  id INTEGER PRIMARY KEY,
  recording_id INTEGER NOT NULL REFERENCES _recording,
  kind TEXT NOT NULL, name TEXT NOT NULL
);
CREATE VIEW span_name AS SELECT id, recording_id, kind, name FROM _span_name;

CREATE TABLE _span_error (id INTEGER PRIMARY KEY, name TEXT NOT NULL);

-- A half whose partner is missing or in doubt is a row of its own, with no duration.
-- What reports sum comes first, since SQLite reads a row from the front.
CREATE TABLE _span (
  id INTEGER PRIMARY KEY,     -- roughly in the order of their ends
  recording_id INTEGER NOT NULL REFERENCES _recording,
  name_id INTEGER NOT NULL REFERENCES _span_name,
  duration INTEGER, recursive INTEGER NOT NULL,
  error_id INTEGER REFERENCES _span_error, result INTEGER,
  start_ts INTEGER, end_ts INTEGER,
  task_id INTEGER REFERENCES _task, cpu INTEGER, -- of the start, if there is one
  start_sample_id INTEGER REFERENCES _sample, end_sample_id INTEGER REFERENCES _sample,
  object INTEGER
);
-- A pause may hide one call's end and the next one's start, so nothing across it is timed.
CREATE VIEW span AS
SELECT s.id, s.recording_id,
       (SELECT kind FROM _span_name WHERE id = s.name_id) AS kind,
       (SELECT name FROM _span_name WHERE id = s.name_id) AS name,
       (SELECT thread_id FROM _task WHERE id = s.task_id) AS thread_id,
       (SELECT pid FROM _task WHERE id = s.task_id) AS pid,
       (SELECT tid FROM _task WHERE id = s.task_id) AS tid,
       (SELECT comm FROM _task WHERE id = s.task_id) AS comm,
       s.cpu, s.start_ts, s.end_ts,
       CAST(CASE WHEN EXISTS (SELECT 1 FROM _run_change) AND EXISTS (
              SELECT 1 FROM run_change c WHERE c.recording_id = s.recording_id
                 AND c.kind IN ('enabled', 'disabled') AND c.ts BETWEEN s.start_ts AND s.end_ts)
            THEN NULL ELSE s.duration END AS INTEGER) AS duration_ns,
       s.recursive AS recursive_ns, s.result,
       CAST(CASE WHEN s.error_id NOT NULL
         THEN (SELECT name FROM _span_error WHERE id = s.error_id) END AS TEXT) AS error,
       s.object,
       (SELECT stack_id FROM _sample WHERE id = coalesce(s.start_sample_id, s.end_sample_id))
         AS stack_id,
       s.start_sample_id, s.end_sample_id, s.name_id
FROM _span s;
