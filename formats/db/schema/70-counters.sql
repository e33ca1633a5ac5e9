-- Group readings (PERF_SAMPLE_READ)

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
       CAST(CASE m.position % 4 WHEN 0 THEN v0 WHEN 1 THEN v1 WHEN 2 THEN v2 ELSE v3 END
            AS INTEGER) AS value,
       CAST(CASE m.position % 4 WHEN 0 THEN d0 WHEN 1 THEN d1 WHEN 2 THEN d2 ELSE d3 END
            AS INTEGER) AS delta,
       CAST(CASE m.position % 4 WHEN 0 THEN l0 WHEN 1 THEN l1 WHEN 2 THEN l2 ELSE l3 END
            AS INTEGER) AS lost,
       r.enabled AS enabled_ns, r.running AS running_ns,
       r.d_enabled AS enabled_delta_ns, r.d_running AS running_delta_ns,
       CAST(r.flags & 1 AS INTEGER) AS is_first,
       CAST(r.flags >> 1 & 1 AS INTEGER) AS spans_throttle,
       CAST(r.flags >> 2 & 1 AS INTEGER) AS spans_loss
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
SELECT c.id, e.recording_id,
       CAST(CASE WHEN c.is_stat THEN 'stat' ELSE 'read' END AS TEXT) AS source,
       c.round, c.ts, c.stream_id, t.event_id,
       e.name AS event, t.cpu, t.thread_id, c.value, c.delta,
       c.enabled AS enabled_ns, c.running AS running_ns,
       c.d_enabled AS enabled_delta_ns, c.d_running AS running_delta_ns,
       CAST(1.0 * c.delta * c.d_enabled / nullif(c.d_running, 0) AS REAL) AS scaled_delta,
       c.run
FROM _counter c JOIN _stream t ON t.id = c.stream_id
JOIN _event e ON e.id = t.event_id;
