-- Context switches and off-CPU time

CREATE TABLE _switch (
  id INTEGER PRIMARY KEY,
  recording_id INTEGER NOT NULL REFERENCES _recording,
  ts INTEGER, cpu INTEGER, task_id INTEGER REFERENCES _task,
  is_out INTEGER NOT NULL, is_preempted INTEGER,
  other_pid INTEGER, other_tid INTEGER
);
CREATE VIEW context_switch AS
SELECT s.id, s.recording_id, s.ts, s.cpu, t.thread_id, t.pid, t.tid, t.comm,
       s.is_out, s.is_preempted, s.other_pid, s.other_tid
FROM _switch s LEFT JOIN _task t ON t.id = s.task_id;

-- One row each time a thread left the CPU, however many records report it.
-- One that never came back has no end. BPF rows that sum several have no times.
CREATE TABLE _off_cpu (
  id INTEGER PRIMARY KEY,
  recording_id INTEGER NOT NULL REFERENCES _recording,
  source INTEGER NOT NULL, task_id INTEGER NOT NULL REFERENCES _task,
  cpu INTEGER, start_ts INTEGER, end_ts INTEGER, duration INTEGER,
  is_preempted INTEGER, stack_id INTEGER REFERENCES _stack
);
CREATE VIEW off_cpu AS
SELECT o.id, o.recording_id,
       CASE o.source WHEN 0 THEN 'switch' WHEN 1 THEN 'sched_switch'
         WHEN 2 THEN 'bpf' WHEN 3 THEN 'bpf_total' END AS source,
       t.thread_id, t.pid, t.tid, t.comm, o.cpu, o.start_ts, o.end_ts,
       o.duration AS duration_ns, o.is_preempted, o.stack_id
FROM _off_cpu o JOIN _task t ON t.id = o.task_id;
