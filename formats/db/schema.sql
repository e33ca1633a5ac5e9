-- The pconv database. docs/schema.md describes every view and column.
--
-- CONTRACT
-- * Views are public. They gain columns (at the end) and enum values; nothing
--   is removed, renamed or redefined. Tables start with "_" and are private.
-- * user_version numbers the storage layout; pconv.api numbers the views.
--   Reports read views only, so they work on old files. Appending to an older
--   layout migrates it first; appending to a newer one is refused.
-- * Ids are unique in the file and opaque. Recordings share no rows: compare
--   them by name or build_id. In a fleet export the key is (recording.uid, id).
-- * NULL means "not recorded" or "not knowable", never zero.
-- * ts and *_ns are nanoseconds; ts is on the recording's own clock.
-- * A u64 is stored as its two's-complement bits, in JSON too. Print with
--   printf('%x', ip), compare with hex literals (decimal ones become REAL and
--   miss), sort with ORDER BY ip < 0, ip.
-- * TEXT is valid UTF-8. An invalid or control byte is written \xNN and a
--   backslash \\, so the original bytes can be recovered.
-- * No STRICT and no ->> in this file: either one makes the whole database
--   unreadable to older SQLite clients. No JSON function in a view but
--   json_each: 3.40 refuses them when trusted_schema is off.
--
-- LOADING: each recording goes into a new file, with foreign keys off (tests run
-- foreign_key_check). An append copies from that file, shifting each column
-- named id and each column that REFERENCES a table, so declare every reference.
-- The bulk tables of loader.h have an INTEGER PRIMARY KEY first, only numbers
-- or a BLOB after it, and no index.

CREATE VIEW pconv AS SELECT 1 AS api;

-- Recordings ----------------------------------------------------------------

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
       sample_hi - sample_lo + 1 AS samples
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

-- Events --------------------------------------------------------------------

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

-- Processes: one row per lifetime, because pids are reused --------------------

CREATE TABLE _process (
  id INTEGER PRIMARY KEY,
  recording_id INTEGER NOT NULL REFERENCES _recording,
  pid INTEGER NOT NULL, parent_id INTEGER REFERENCES _process,
  name TEXT, start_ts INTEGER, end_ts INTEGER
);
CREATE VIEW process AS
SELECT id, recording_id, pid, parent_id, name, start_ts, end_ts FROM _process;

CREATE TABLE _thread (
  id INTEGER PRIMARY KEY,
  process_id INTEGER NOT NULL REFERENCES _process,
  tid INTEGER NOT NULL, name TEXT, start_ts INTEGER, end_ts INTEGER,
  creator_id INTEGER REFERENCES _thread, -- set when its FORK came from the kernel
  samples INTEGER NOT NULL
);
CREATE VIEW thread AS
SELECT t.id, p.recording_id, t.process_id, p.pid, t.tid, t.name, t.start_ts, t.end_ts,
       t.creator_id, t.samples
FROM _thread t JOIN _process p ON p.id = t.process_id;

-- A thread under one name; exec or a rename starts a new row.
CREATE TABLE _task (
  id INTEGER PRIMARY KEY,
  thread_id INTEGER NOT NULL REFERENCES _thread,
  pid INTEGER NOT NULL, tid INTEGER NOT NULL, comm TEXT
);

-- Code ----------------------------------------------------------------------

CREATE TABLE _dso (
  id INTEGER PRIMARY KEY,
  recording_id INTEGER NOT NULL REFERENCES _recording,
  name TEXT NOT NULL,         -- as perf names it: 'libc.so.6', '[kernel.kallsyms]', '[ext4]'
  path TEXT,
  build_id TEXT,              -- lower-case hex
  symbols TEXT NOT NULL,      -- 'dwarf', 'symtab', 'kallsyms', 'jit', 'ksymbol',
                              -- 'missing', 'mismatch', 'skipped', 'unused'
  source TEXT, reason TEXT, advice TEXT
);
CREATE VIEW dso AS
SELECT id, recording_id, name, path, build_id, symbols, source, reason, advice FROM _dso;

CREATE TABLE _mapping (
  id INTEGER PRIMARY KEY,
  process_id INTEGER REFERENCES _process, -- NULL for the kernel
  dso_id INTEGER NOT NULL REFERENCES _dso,
  ts INTEGER, start INTEGER NOT NULL,
  size INTEGER NOT NULL,      -- not an end address, which can wrap
  file_offset INTEGER NOT NULL, prot INTEGER
);
CREATE VIEW mapping AS
SELECT m.id, d.recording_id, m.process_id, m.dso_id, d.name AS dso, m.ts,
       m.start, m.size, m.file_offset, m.prot
FROM _mapping m JOIN _dso d ON d.id = m.dso_id;

-- Inlined and out-of-line copies share a row. What has no name in a dso is its
-- one '[unknown]'.
CREATE TABLE _function (
  id INTEGER PRIMARY KEY,
  dso_id INTEGER NOT NULL REFERENCES _dso,
  name TEXT NOT NULL, linkage_name TEXT
);
CREATE VIEW function AS
SELECT f.id, d.recording_id, f.name, f.linkage_name, f.dso_id, d.name AS dso
FROM _function f JOIN _dso d ON d.id = f.dso_id;

CREATE TABLE _file (id INTEGER PRIMARY KEY, path TEXT NOT NULL);

-- One address gives one frame per inline level.
CREATE TABLE _frame (
  id INTEGER PRIMARY KEY,
  function_id INTEGER NOT NULL REFERENCES _function,
  dso_offset INTEGER,         -- file offset (kernel: from _text), so free of ASLR
  file_id INTEGER REFERENCES _file, line INTEGER,
  is_inlined INTEGER NOT NULL
);

-- The stack trie. A node stands for the path from the root down to it. Nodes of
-- inlined calls are added last, so order by depth, not id, to get parents first.
CREATE TABLE _stack (
  id INTEGER PRIMARY KEY,
  parent_id INTEGER REFERENCES _stack,
  frame_id INTEGER NOT NULL REFERENCES _frame,
  depth INTEGER NOT NULL,     -- the root is 0
  is_recursive INTEGER NOT NULL -- an ancestor has the same function
);
CREATE VIEW stack AS
SELECT s.id, s.parent_id, s.depth, f.function_id, n.name AS function,
       (SELECT name FROM _dso WHERE id = n.dso_id) AS dso, f.dso_offset,
       (SELECT path FROM _file WHERE id = f.file_id) AS file, f.line,
       f.is_inlined, s.is_recursive
FROM _stack s JOIN _frame f ON f.id = s.frame_id
JOIN _function n ON n.id = f.function_id;

-- Every frame of a stack. Add "NOT is_recursive" to count a function once.
-- json_each acts as a lateral join, so only the stacks asked for are walked;
-- a top-level recursive view would expand the whole trie for every query.
CREATE VIEW stack_frame AS
SELECT leaf.id AS stack_id, leaf.depth - a.depth AS level, -- 0 is the leaf
       a.depth, a.function_id, a.function, a.dso, a.dso_offset, a.file, a.line,
       a.is_inlined, a.is_recursive
FROM _stack leaf
CROSS JOIN json_each((
  WITH RECURSIVE up(id, depth) AS (
    SELECT leaf.id, leaf.depth
    UNION ALL
    SELECT p.parent_id, up.depth - 1 FROM up JOIN _stack p ON p.id = up.id
    WHERE p.parent_id IS NOT NULL AND p.depth = up.depth) -- so no cycle is followed
  SELECT '[' || group_concat(id) || ']' FROM up)) j
CROSS JOIN stack a ON a.id = j.value;

-- Samples: one row per PERF_RECORD_SAMPLE, never one per group member ---------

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
       CASE s.flags & 7 WHEN 1 THEN 'kernel' WHEN 2 THEN 'user'
         WHEN 3 THEN 'hypervisor' WHEN 4 THEN 'guest_kernel'
         WHEN 5 THEN 'guest_user' END AS mode,
       s.flags >> 3 & 1 AS is_exact, s.flags >> 4 & 15 <> 0 AS is_stack_truncated,
       (SELECT fields FROM _payload WHERE sample_id = s.id) AS fields,
       s.stream_id,
       (SELECT stack_end FROM _stack_summary
        WHERE event_id = s.event_id AND code = s.flags >> 4 & 15) AS stack_end,
       (SELECT bytes FROM _raw WHERE sample_id = s.id) AS raw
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
  user_stack_bytes INTEGER, aux_bytes INTEGER
);
CREATE VIEW sample_detail AS
SELECT d.sample_id, d.addr, d.phys_addr, d.weight, d.weight2, d.weight3,
       m.bits AS data_src, m.operation AS mem_operation, m.level AS mem_level,
       m.snoop AS mem_snoop, m.tlb AS mem_tlb, m.lock AS mem_lock,
       m.blocked AS mem_blocked, d.data_page_size, d.code_page_size, d.cgroup_id,
       (SELECT path FROM _cgroup WHERE id = d.cgroup_id) AS cgroup,
       d.transaction_flags, d.branch_hw_index, d.kernel_stream_id,
       d.user_stack_bytes, d.aux_bytes
FROM _detail d LEFT JOIN _data_source m ON m.id = d.data_source_id;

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
       b.counters
FROM _branch b CROSS JOIN _frame f ON f.id = b.from_frame_id
CROSS JOIN _frame t ON t.id = b.to_frame_id;

-- Context switches and off-CPU time ------------------------------------------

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

-- Group readings (PERF_SAMPLE_READ) -------------------------------------------

-- Four members to a row; member p is in row sample.reading_id + p / 4.
-- v is the raw value, d the delta, l the cumulative lost count.
-- A stream's first delta is its value, as in perf. A counter that went
-- backwards has a NULL delta. Nothing stored is scaled.
CREATE TABLE _reading (
  id INTEGER PRIMARY KEY,
  stream_id INTEGER NOT NULL REFERENCES _stream, -- of the event that sampled
  flags INTEGER NOT NULL,     -- bit 0 first, 1 spans a throttle, 2 spans a loss
  enabled INTEGER, running INTEGER, d_enabled INTEGER, d_running INTEGER,
  part INTEGER NOT NULL,      -- p / 4, since a reading may end before its group does
  v0 INTEGER, d0 INTEGER, l0 INTEGER, v1 INTEGER, d1 INTEGER, l1 INTEGER,
  v2 INTEGER, d2 INTEGER, l2 INTEGER, v3 INTEGER, d3 INTEGER, l3 INTEGER
);
CREATE VIEW reading AS
SELECT s.id AS sample_id, c.id AS recording_id, s.ts, s.cpu, s.stack_id,
       (SELECT function FROM stack WHERE id = s.stack_id) AS function,
       r.stream_id, m.leader_id, m.position, m.id AS event_id, m.name AS event,
       CASE m.position % 4 WHEN 0 THEN v0 WHEN 1 THEN v1 WHEN 2 THEN v2 ELSE v3 END AS value,
       CASE m.position % 4 WHEN 0 THEN d0 WHEN 1 THEN d1 WHEN 2 THEN d2 ELSE d3 END AS delta,
       CASE m.position % 4 WHEN 0 THEN l0 WHEN 1 THEN l1 WHEN 2 THEN l2 ELSE l3 END AS lost,
       r.enabled AS enabled_ns, r.running AS running_ns,
       r.d_enabled AS enabled_delta_ns, r.d_running AS running_delta_ns,
       r.flags & 1 AS is_first, r.flags >> 1 & 1 AS spans_throttle,
       r.flags >> 2 & 1 AS spans_loss
FROM _sample s JOIN _event e ON e.id = s.event_id
JOIN _recording c ON c.id = e.recording_id
                 AND s.id BETWEEN c.sample_lo AND c.sample_hi
CROSS JOIN _event m ON m.leader_id = e.leader_id
CROSS JOIN _reading r ON r.id = s.reading_id + m.position / 4
                     AND r.part = m.position / 4
WHERE value IS NOT NULL;

-- Counts without a sample: perf stat record, and PERF_RECORD_READ.
CREATE TABLE _counter (
  id INTEGER PRIMARY KEY,
  stream_id INTEGER NOT NULL REFERENCES _stream,
  is_stat INTEGER NOT NULL,
  run INTEGER,                -- a final round ends a run, and totals start again
  round INTEGER, ts INTEGER,  -- for 'stat', ts counts from the start of the run
  value INTEGER NOT NULL, enabled INTEGER, running INTEGER,
  delta INTEGER, d_enabled INTEGER, d_running INTEGER
);
CREATE VIEW counter AS
SELECT c.id, e.recording_id, CASE WHEN c.is_stat THEN 'stat' ELSE 'read' END AS source,
       c.round, c.ts, c.stream_id, t.event_id,
       e.name AS event, t.cpu, t.thread_id, c.value, c.delta,
       c.enabled AS enabled_ns, c.running AS running_ns,
       c.d_enabled AS enabled_delta_ns, c.d_running AS running_delta_ns,
       1.0 * c.delta * c.d_enabled / nullif(c.d_running, 0) AS scaled_delta,
       c.run
FROM _counter c JOIN _stream t ON t.id = c.stream_id
JOIN _event e ON e.id = t.event_id;

-- Throttling and loss -------------------------------------------------------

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
       h.end_ts - h.start_ts AS duration_ns, h.kernel_stream_id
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
       CASE kind WHEN 0 THEN 'ring' WHEN 1 THEN 'hardware' WHEN 2 THEN 'summary'
         WHEN 3 THEN 'filtered' END AS kind, event_id,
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
       max(in_ring, coalesce(in_totals, 0)) + in_hardware AS lost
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

-- Is this recording trustworthy? One row each. total() cannot overflow; sum() can.
CREATE VIEW health AS
SELECT r.id AS recording_id, r.is_complete, r.samples,
  (SELECT CAST(total(in_ring) AS INTEGER) FROM _loss_summary WHERE recording_id = r.id) AS lost_records,
  (SELECT CAST(total(in_hardware) AS INTEGER) FROM _loss_summary WHERE recording_id = r.id) AS lost_in_hardware,
  (SELECT count(start_ts) FROM throttle WHERE recording_id = r.id) AS throttles,
  (SELECT coalesce(sum(count), 0) FROM _diagnostic WHERE recording_id = r.id AND severity = 'error') AS errors,
  (SELECT CAST(total(lost) AS INTEGER) FROM loss_summary WHERE recording_id = r.id) AS lost
FROM recording r;

-- Rollups, written by the loader so that reports skip the sample scan ---------

-- Samples by stream and CPU: the sample's own, else its stream's.
CREATE TABLE _sample_summary (
  stream_id INTEGER NOT NULL REFERENCES _stream, cpu INTEGER,
  samples INTEGER NOT NULL, period INTEGER NOT NULL,
  first_ts INTEGER, last_ts INTEGER
);
CREATE VIEW sample_summary AS
SELECT t.recording_id, t.event_id, t.event, m.stream_id, m.cpu, m.samples, m.period,
       m.first_ts, m.last_ts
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
  running_above_enabled INTEGER
);
CREATE VIEW reading_summary AS
SELECT e.recording_id, t.event_id, e.name AS event, e.leader_id, e.position, m.stream_id,
       m.first_stream_id AS leader_stream_id, t.cpu, t.thread_id,
       m.flags & 1 AS is_first, m.flags >> 1 & 1 AS spans_throttle,
       m.flags >> 2 & 1 AS spans_loss, m.readings, m.delta, m.first_delta AS leader_delta,
       m.d_enabled AS enabled_delta_ns, m.d_running AS running_delta_ns, m.period,
       m.first_ts, m.last_ts, m.backwards, m.first_backwards_ts, m.running_above_enabled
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
       t.cpu IS NOT NULL AND coalesce(t.target_tid = -1, m.source = 1)
         AND (m.source <> 1 OR t.thread_id IS NULL) AS is_cpu_wide,
       e.type < 0xfffe0000 AND NOT (e.type = 1 AND e.config = 9) AS is_counter,
       CASE WHEN e.is_on_core_pmu THEN e.pmu
            WHEN e.type IN (0, 3) AND e.config >> 32 THEN 'pmu ' || (e.config >> 32) END AS core_type,
       CASE WHEN e.is_on_core_pmu
              THEN replace(replace(replace(e.name, e.pmu, ''), '/', ''), ':', '')
            WHEN e.type IN (0, 3) AND e.config >> 32 THEN e.type || ':' || (e.config & 0xffffffff)
            ELSE '#' || e.id END AS family,
       m.readings, m.value, m.enabled AS enabled_ns, m.running AS running_ns,
       m.first_ts, m.last_ts, m.backwards, m.first_backwards_ts, m.backwards_from,
       m.backwards_to, m.running_above_enabled
FROM _counter_summary m CROSS JOIN _stream t ON t.id = m.stream_id
CROSS JOIN (
  SELECT *, pmu IN ('cpu_core', 'cpu_atom', 'cpu_lowpower') OR pmu GLOB 'armv[789]_*'
            OR pmu GLOB 'apple_*' AS is_on_core_pmu
  FROM (SELECT id, recording_id, name, type, config,
               coalesce(nullif(substr(name, 1, instr(name, '/') - 1), ''), pmu) AS pmu
        FROM _event)) e ON e.id = t.event_id;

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
       (SELECT thread_id FROM _task WHERE id = p.task_id) AS thread_id,
       (SELECT pid FROM _task WHERE id = p.task_id) AS pid,
       (SELECT tid FROM _task WHERE id = p.task_id) AS tid,
       (SELECT comm FROM _task WHERE id = p.task_id) AS comm,
       p.stack_id, p.samples, p.period
FROM _profile p JOIN _event e ON e.id = p.event_id;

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
