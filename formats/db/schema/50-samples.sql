-- Samples: one row per PERF_RECORD_SAMPLE, never one per group member

CREATE TABLE _sample (
  id INTEGER PRIMARY KEY,     -- in decode order: time order unless diagnosed
  event_id INTEGER NOT NULL REFERENCES _event,
  ts INTEGER,
  task_id INTEGER REFERENCES _task,
  cpu INTEGER,
  period INTEGER NOT NULL,    -- from the record, else the attr, else 1
  ip INTEGER,
  stack_id INTEGER REFERENCES _stack, -- just the ip's frames if no callchain
  flags INTEGER NOT NULL,     -- bits 0-2 cpumode, 3 exact ip, 4-7 enum stack_end
  stream_id INTEGER NOT NULL REFERENCES _stream,
  reading_id INTEGER REFERENCES _reading,
  ip_frame_id INTEGER REFERENCES _frame -- only where the stack does not end at the ip
);

-- Tracepoint fields, without common_*.
CREATE TABLE _payload (
  sample_id INTEGER PRIMARY KEY REFERENCES _sample,
  fields TEXT NOT NULL        -- a JSON object
);

-- Their enums and flags in words. Few of these JSON objects are distinct.
CREATE TABLE _words (id INTEGER PRIMARY KEY, words TEXT NOT NULL);
CREATE TABLE _sample_words (
  sample_id INTEGER PRIMARY KEY REFERENCES _sample,
  words_id INTEGER NOT NULL REFERENCES _words
);

-- RAW data that no tracepoint format explains.
CREATE TABLE _raw (sample_id INTEGER PRIMARY KEY REFERENCES _sample, bytes BLOB NOT NULL);

-- How many samples' stacks end in each way; 0 is a whole stack.
CREATE TABLE _stack_summary (
  event_id INTEGER NOT NULL REFERENCES _event,
  code INTEGER NOT NULL, stack_end TEXT,
  samples INTEGER NOT NULL, period INTEGER NOT NULL,
  PRIMARY KEY (event_id, code)
) WITHOUT ROWID;
CREATE VIEW stack_summary AS
SELECT e.recording_id, k.event_id, e.name AS event, k.stack_end, k.samples, k.period
FROM _stack_summary k JOIN _event e ON e.id = k.event_id;

-- Names are scalar subqueries, which run only when the column is used.
-- SQLite keeps unused LEFT JOINs in aggregate queries.
CREATE VIEW sample AS
SELECT s.id, r.id AS recording_id, s.ts, s.event_id, e.name AS event, s.cpu,
       (SELECT thread_id FROM _task WHERE id = s.task_id) AS thread_id,
       (SELECT pid FROM _task WHERE id = s.task_id) AS pid,
       (SELECT tid FROM _task WHERE id = s.task_id) AS tid,
       (SELECT comm FROM _task WHERE id = s.task_id) AS comm,
       s.period, s.ip, s.stack_id,
       (SELECT n.name FROM _frame f JOIN _function n ON n.id = f.function_id
        WHERE f.id = coalesce(s.ip_frame_id, (SELECT frame_id FROM _stack WHERE id = s.stack_id)))
         AS function,
       (SELECT n.dso FROM _frame f JOIN function n ON n.id = f.function_id
        WHERE f.id = coalesce(s.ip_frame_id, (SELECT frame_id FROM _stack WHERE id = s.stack_id)))
         AS dso,
       CAST(CASE s.flags & 7 WHEN 1 THEN 'kernel' WHEN 2 THEN 'user'
         WHEN 3 THEN 'hypervisor' WHEN 4 THEN 'guest_kernel'
         WHEN 5 THEN 'guest_user' END AS TEXT) AS mode,
       CAST(s.flags >> 3 & 1 AS INTEGER) AS is_exact,
       CAST(s.flags >> 4 & 15 <> 0 AS INTEGER) AS is_stack_truncated,
       (SELECT fields FROM _payload WHERE sample_id = s.id) AS fields,
       s.stream_id,
       (SELECT stack_end FROM _stack_summary
        WHERE event_id = s.event_id AND code = s.flags >> 4 & 15) AS stack_end,
       (SELECT bytes FROM _raw WHERE sample_id = s.id) AS raw,
       CAST(CASE WHEN s.reading_id IS NULL THEN s.period ELSE (
         SELECT CASE e.position % 4 WHEN 0 THEN d0 WHEN 1 THEN d1 WHEN 2 THEN d2 ELSE d3 END
         FROM _reading WHERE id = s.reading_id + e.position / 4 AND part = e.position / 4)
       END AS INTEGER) AS weight,
       (SELECT function_id FROM _frame
        WHERE id = coalesce(s.ip_frame_id, (SELECT frame_id FROM _stack WHERE id = s.stack_id)))
         AS function_id,
       (SELECT n.path FROM _frame f JOIN _file n ON n.id = f.file_id
        WHERE f.id = coalesce(s.ip_frame_id, (SELECT frame_id FROM _stack WHERE id = s.stack_id)))
         AS file,
       (SELECT line FROM _frame
        WHERE id = coalesce(s.ip_frame_id, (SELECT frame_id FROM _stack WHERE id = s.stack_id)))
         AS line,
       (SELECT w.words FROM _sample_words k JOIN _words w ON w.id = k.words_id
        WHERE k.sample_id = s.id) AS words,
       CAST(coalesce(s.ip_frame_id, (SELECT frame_id FROM _stack WHERE id = s.stack_id)) AS INTEGER)
         AS frame_id
FROM _sample s JOIN _event e ON e.id = s.event_id
JOIN _recording r ON r.id = e.recording_id
                 AND s.id BETWEEN r.sample_lo AND r.sample_hi;

CREATE TABLE _cgroup (
  id INTEGER PRIMARY KEY,
  recording_id INTEGER NOT NULL REFERENCES _recording,
  kernel_id INTEGER NOT NULL, path TEXT
);
CREATE VIEW cgroup AS SELECT id, recording_id, kernel_id, path FROM _cgroup;

-- Each distinct data_src, in words.
CREATE TABLE _data_source (
  id INTEGER PRIMARY KEY,
  bits INTEGER NOT NULL,
  operation TEXT, level TEXT, snoop TEXT, tlb TEXT, lock TEXT, blocked TEXT
);

-- The rarer fields, for the samples that have any.
CREATE TABLE _detail (
  sample_id INTEGER PRIMARY KEY REFERENCES _sample,
  addr INTEGER, weight INTEGER, weight2 INTEGER, weight3 INTEGER,
  data_source_id INTEGER REFERENCES _data_source,
  cgroup_id INTEGER REFERENCES _cgroup,
  phys_addr INTEGER, data_page_size INTEGER, code_page_size INTEGER,
  transaction_flags INTEGER, branch_hw_index INTEGER, kernel_stream_id INTEGER,
  user_stack_bytes INTEGER, aux_bytes INTEGER,
  data_dso_id INTEGER REFERENCES _dso -- what was mapped at addr
);
CREATE VIEW sample_detail AS
SELECT d.sample_id, d.addr, d.phys_addr, d.weight, d.weight2, d.weight3,
       m.bits AS data_src, m.operation AS mem_operation, m.level AS mem_level,
       m.snoop AS mem_snoop, m.tlb AS mem_tlb, m.lock AS mem_lock,
       m.blocked AS mem_blocked, d.data_page_size, d.code_page_size, d.cgroup_id,
       (SELECT path FROM _cgroup WHERE id = d.cgroup_id) AS cgroup,
       d.transaction_flags, d.branch_hw_index, d.kernel_stream_id,
       d.user_stack_bytes, d.aux_bytes,
       (SELECT name FROM _dso WHERE id = d.data_dso_id) AS mapping
FROM _detail d LEFT JOIN _data_source m ON m.id = d.data_source_id;

-- The samples that loaded or stored. Hardware gives 0 for an address or latency that it lacks.
-- A latency of months is corrupt.
CREATE VIEW memory_access AS
SELECT d.sample_id, s.recording_id, s.event_id, s.ts,
       CAST(coalesce(s.cpu, (SELECT cpu FROM _stream WHERE id = s.stream_id)) AS INTEGER) AS cpu,
       s.thread_id, s.pid, s.tid, s.comm, s.stack_id,
       (SELECT period FROM _sample WHERE id = d.sample_id) AS period,
       CAST(iif(d.mem_operation GLOB 'load*', 'load', 'store') AS TEXT) AS operation,
       d.mem_level AS level, CAST(nullif(d.addr, 0) AS INTEGER) AS addr, d.phys_addr, d.mapping,
       CAST(iif(d.weight BETWEEN 1 AND 1 << 53, d.weight, NULL) AS INTEGER) AS latency,
       CAST(d.mem_operation GLOB 'load*' AND coalesce(d.mem_snoop GLOB '*hitm*', 0) AS INTEGER)
         AS is_hitm,
       CAST(d.mem_operation GLOB 'load*' AND coalesce(d.mem_snoop GLOB '*peer*', 0) AS INTEGER)
         AS is_peer
FROM sample_detail d CROSS JOIN sample s ON s.id = d.sample_id
WHERE d.mem_operation GLOB 'load*' OR d.mem_operation GLOB 'store*';

CREATE TABLE _register_name (
  id INTEGER PRIMARY KEY,
  context TEXT NOT NULL,      -- 'user', 'interrupt'
  number INTEGER NOT NULL, name TEXT
);

-- Eight registers of one sample to a row: v0 is name_id's, v1 the next name's...
CREATE TABLE _register (
  id INTEGER PRIMARY KEY,
  sample_id INTEGER NOT NULL REFERENCES _sample,
  name_id INTEGER NOT NULL REFERENCES _register_name,
  v0 INTEGER, v1 INTEGER, v2 INTEGER, v3 INTEGER,
  v4 INTEGER, v5 INTEGER, v6 INTEGER, v7 INTEGER
);
CREATE VIEW register AS
SELECT r.sample_id, n.context, n.number, n.name,
       CASE n.id - r.name_id WHEN 0 THEN v0 WHEN 1 THEN v1 WHEN 2 THEN v2 WHEN 3 THEN v3
         WHEN 4 THEN v4 WHEN 5 THEN v5 WHEN 6 THEN v6 ELSE v7 END AS value
FROM _register r CROSS JOIN _register_name n ON n.id BETWEEN r.name_id AND r.name_id + 7
WHERE value IS NOT NULL;

-- Branch stacks, newest entry first.
CREATE TABLE _branch (
  id INTEGER PRIMARY KEY,
  sample_id INTEGER NOT NULL REFERENCES _sample,
  position INTEGER NOT NULL,
  from_ip INTEGER NOT NULL, to_ip INTEGER NOT NULL,
  from_frame_id INTEGER NOT NULL REFERENCES _frame,
  to_frame_id INTEGER NOT NULL REFERENCES _frame,
  is_mispredicted INTEGER, cycles INTEGER,
  in_transaction INTEGER, is_abort INTEGER,
  type INTEGER,               -- the kernel's; its extended types count on from 16
  speculation INTEGER, privilege INTEGER, counters INTEGER
);
CREATE VIEW branch AS
SELECT b.sample_id, b.position, b.from_ip, b.to_ip, b.is_mispredicted, b.cycles,
       (SELECT name FROM _function WHERE id = f.function_id) AS from_function,
       (SELECT dso FROM function WHERE id = f.function_id) AS from_dso,
       (SELECT path FROM _file WHERE id = f.file_id) AS from_file, f.line AS from_line,
       (SELECT name FROM _function WHERE id = t.function_id) AS to_function,
       (SELECT dso FROM function WHERE id = t.function_id) AS to_dso,
       (SELECT path FROM _file WHERE id = t.file_id) AS to_file, t.line AS to_line,
       b.in_transaction, b.is_abort,
       CASE b.type WHEN 1 THEN 'conditional' WHEN 2 THEN 'jump' WHEN 3 THEN 'indirect_jump'
         WHEN 4 THEN 'call' WHEN 5 THEN 'indirect_call' WHEN 6 THEN 'return'
         WHEN 7 THEN 'syscall' WHEN 8 THEN 'syscall_return' WHEN 9 THEN 'conditional_call'
         WHEN 10 THEN 'conditional_return' WHEN 11 THEN 'exception_return'
         WHEN 12 THEN 'interrupt' WHEN 13 THEN 'system_error' WHEN 14 THEN 'not_in_transaction'
         WHEN 16 THEN 'alignment_fault' WHEN 17 THEN 'data_fault'
         WHEN 18 THEN 'instruction_fault' ELSE 'type_' || b.type END AS type,
       CASE b.speculation WHEN 1 THEN 'wrong_path' WHEN 2 THEN 'not_speculative'
         WHEN 3 THEN 'correct_path' END AS speculation,
       CASE b.privilege WHEN 1 THEN 'user' WHEN 2 THEN 'kernel'
         WHEN 3 THEN 'hypervisor' END AS privilege,
       b.counters, f.function_id AS from_function_id, f.dso_offset AS from_offset,
       t.function_id AS to_function_id, t.dso_offset AS to_offset
FROM _branch b CROSS JOIN _frame f ON f.id = b.from_frame_id
CROSS JOIN _frame t ON t.id = b.to_frame_id;
