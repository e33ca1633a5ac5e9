-- What pconv's own recorder stores so that its numbers can be audited.
-- Other recorders' files, and those of a recorder that was killed, have no rows.

CREATE TABLE _run (
  recording_id INTEGER NOT NULL REFERENCES _recording,
  run INTEGER NOT NULL,       -- from 1, as in counter.run
  start_ts INTEGER, end_ts INTEGER,
  target INTEGER,             -- enum perf_target
  was_interrupted INTEGER,
  pid INTEGER, exit_status INTEGER, signal INTEGER,
  user_ns INTEGER, system_ns INTEGER,
  target_user_ns INTEGER, target_system_ns INTEGER,
  PRIMARY KEY (recording_id, run)
) WITHOUT ROWID;
CREATE VIEW run AS
SELECT recording_id, run, start_ts, end_ts, CAST(end_ts - start_ts AS INTEGER) AS duration_ns,
       CAST(CASE target WHEN 0 THEN 'command' WHEN 1 THEN 'tasks' WHEN 2 THEN 'cpus'
              WHEN 3 THEN 'cgroup' END AS TEXT) AS target,
       was_interrupted, pid, exit_status, signal, user_ns, system_ns,
       target_user_ns, target_system_ns
FROM _run;

CREATE TABLE _run_change (
  recording_id INTEGER NOT NULL REFERENCES _recording,
  run INTEGER NOT NULL, ts INTEGER,
  kind INTEGER,               -- enum perf_change_kind
  cpu INTEGER,
  event_id INTEGER REFERENCES _event
);
CREATE VIEW run_change AS
SELECT recording_id, run, ts,
       CAST(CASE kind WHEN 0 THEN 'cpu_online' WHEN 1 THEN 'cpu_offline' WHEN 2 THEN 'enabled'
              WHEN 3 THEN 'disabled' END AS TEXT) AS kind, cpu, event_id
FROM _run_change;

CREATE TABLE _stream_total (
  stream_id INTEGER NOT NULL REFERENCES _stream,
  value INTEGER NOT NULL, enabled INTEGER NOT NULL, running INTEGER NOT NULL
);
CREATE VIEW stream_total AS
SELECT s.recording_id, t.stream_id, s.event_id, s.event, s.cpu, s.target_tid,
       t.value, t.enabled AS enabled_ns, t.running AS running_ns
FROM _stream_total t JOIN stream s ON s.id = t.stream_id;

-- A task has a counter on each CPU. Each is enabled wherever the task runs, but runs only there.
-- The kernel drops some enabled time when a child exits, so no one of them need have it all.
CREATE VIEW event_total AS
SELECT recording_id, event_id, event, CAST(total(value) AS INTEGER) AS value,
       CAST(total(enabled_ns) AS INTEGER) AS enabled_ns,
       CAST(total(running_ns) AS INTEGER) AS running_ns
FROM (SELECT recording_id, event_id, event, total(value) AS value,
             max(max(enabled_ns), total(running_ns)) AS enabled_ns,
             total(running_ns) AS running_ns
      FROM stream_total
      GROUP BY event_id, target_tid, CASE target_tid WHEN -1 THEN cpu END)
GROUP BY event_id;
