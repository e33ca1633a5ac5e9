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

-- Every moment of each watched thread's life. A thread's rows are in time order.
-- flags: 1 preempted, 2 left of its own accord, 4 open start, 8 open end,
-- 16 woken by a thread, 32 by an interrupt, 64 continued, 128 summed by BPF.
CREATE TABLE _thread_state (
  id INTEGER PRIMARY KEY,
  recording_id INTEGER NOT NULL REFERENCES _recording,
  task_id INTEGER NOT NULL REFERENCES _task,
  profile_id INTEGER NOT NULL REFERENCES _state_profile,
  state INTEGER NOT NULL, flags INTEGER NOT NULL,
  start_ts INTEGER NOT NULL, duration INTEGER NOT NULL,
  cpu INTEGER, stack_id INTEGER REFERENCES _stack,
  rival_task_id INTEGER REFERENCES _task,
  waker_task_id INTEGER REFERENCES _task, waker_stack_id INTEGER REFERENCES _stack
);
CREATE VIEW thread_state AS
SELECT id, recording_id,
       (SELECT thread_id FROM _task WHERE id = task_id) AS thread_id,
       (SELECT pid FROM _task WHERE id = task_id) AS pid,
       (SELECT tid FROM _task WHERE id = task_id) AS tid,
       (SELECT comm FROM _task WHERE id = task_id) AS comm,
       CAST(CASE state WHEN 1 THEN 'running' WHEN 2 THEN 'runnable' WHEN 3 THEN 'sleeping'
              WHEN 4 THEN 'blocked' ELSE 'unknown' END AS TEXT) AS state,
       start_ts, CAST(start_ts + duration AS INTEGER) AS end_ts, duration AS duration_ns,
       cpu, stack_id,
       CAST(CASE WHEN flags & 3 THEN flags & 1 END AS INTEGER) AS is_preempted,
       CAST(flags >> 2 & 1 AS INTEGER) AS is_open_start,
       CAST(flags >> 3 & 1 AS INTEGER) AS is_open_end,
       CAST(CASE flags & 48 WHEN 16 THEN 'thread' WHEN 32 THEN 'interrupt' END AS TEXT) AS woken_by,
       (SELECT thread_id FROM _task WHERE id = waker_task_id) AS waker_thread_id,
       (SELECT pid FROM _task WHERE id = waker_task_id) AS waker_pid,
       (SELECT tid FROM _task WHERE id = waker_task_id) AS waker_tid,
       (SELECT comm FROM _task WHERE id = waker_task_id) AS waker_comm,
       waker_stack_id,
       (SELECT thread_id FROM _task WHERE id = rival_task_id) AS rival_thread_id,
       (SELECT tid FROM _task WHERE id = rival_task_id) AS rival_tid,
       (SELECT comm FROM _task WHERE id = rival_task_id) AS rival_comm,
       CAST(flags >> 6 & 1 AS INTEGER) AS is_continued, profile_id
FROM _thread_state;

-- Those rows added up, and the sums that BPF made. The rival is that of the longest.
CREATE TABLE _state_profile (
  id INTEGER PRIMARY KEY,
  recording_id INTEGER NOT NULL REFERENCES _recording,
  task_id INTEGER NOT NULL REFERENCES _task,
  state INTEGER NOT NULL, flags INTEGER NOT NULL,
  cpu INTEGER, stack_id INTEGER REFERENCES _stack, waker_task_id INTEGER REFERENCES _task,
  stretches INTEGER, duration INTEGER NOT NULL,
  longest INTEGER, longest_ts INTEGER, rival_task_id INTEGER REFERENCES _task
);
CREATE VIEW state_profile AS
SELECT p.recording_id, t.thread_id, t.pid, t.tid, t.comm,
       CAST(CASE state WHEN 1 THEN 'running' WHEN 2 THEN 'runnable' WHEN 3 THEN 'sleeping'
              WHEN 4 THEN 'blocked' ELSE 'unknown' END AS TEXT) AS state,
       cpu, stack_id,
       CAST(CASE WHEN flags & 3 THEN flags & 1 END AS INTEGER) AS is_preempted,
       CAST(flags & 12 <> 0 AS INTEGER) AS is_open,
       CAST(flags >> 6 & 1 AS INTEGER) AS is_continued,
       CAST(flags >> 7 & 1 AS INTEGER) AS is_summed,
       CAST(CASE flags & 48 WHEN 16 THEN 'thread' WHEN 32 THEN 'interrupt' END AS TEXT) AS woken_by,
       (SELECT thread_id FROM _task WHERE id = waker_task_id) AS waker_thread_id,
       (SELECT tid FROM _task WHERE id = waker_task_id) AS waker_tid,
       (SELECT comm FROM _task WHERE id = waker_task_id) AS waker_comm,
       stretches, duration AS duration_ns, longest AS longest_ns, longest_ts,
       (SELECT tid FROM _task WHERE id = rival_task_id) AS rival_tid,
       (SELECT comm FROM _task WHERE id = rival_task_id) AS rival_comm, p.id
FROM _state_profile p CROSS JOIN _task t ON t.id = p.task_id;
