-- Each loss lies between its buffer's last sample, of any event, and the report. Samples are in
-- time order and have no index, so the place of each report among them is found by halving.
WITH RECURSIVE reports AS MATERIALIZED (
  SELECT l.id, l.recording_id, l.ts, l.count, t.ring, l.cpu, r.first_ts, r.last_ts,
         lag(l.ts) OVER (PARTITION BY l.recording_id, t.ring, l.cpu ORDER BY l.ts) AS previous_ts
  FROM loss l JOIN selected_recording r ON r.id = l.recording_id
  LEFT JOIN stream t ON t.id = l.stream_id
  WHERE l.kind IN ('ring', 'hardware') AND l.ts NOT NULL
    AND (l.recording_id, coalesce(l.cpu, -1)) IN (SELECT recording_id, coalesce(cpu, -1)
                                                  FROM selected_loss)
), bounds AS MATERIALIZED (
  SELECT recording_id,
         (SELECT id FROM sample WHERE recording_id = p.recording_id ORDER BY id LIMIT 1) AS low,
         (SELECT id FROM sample WHERE recording_id = p.recording_id ORDER BY id DESC LIMIT 1) AS high
  FROM reports p GROUP BY recording_id
), search (id, ts, first, low, high) AS (
  SELECT id, ts, low, low, high FROM reports JOIN bounds USING (recording_id)
  UNION ALL
  SELECT h.id, h.ts, first, iif(s.ts < h.ts, s.id, low), iif(s.ts < h.ts, high, s.id - 1)
  FROM search h CROSS JOIN sample s ON s.id = (low + high + 1) / 2 WHERE low < high
), places AS (
  SELECT p.*, h.low, coalesce(lag(h.low) OVER (PARTITION BY recording_id, ring, cpu ORDER BY p.ts),
                              h.first) AS previous
  FROM reports p LEFT JOIN (SELECT * FROM search WHERE low >= high) h USING (id)
), gaps AS (
  -- Some kernels stamp the report a moment after the sample that follows it.
  SELECT recording_id, count, ts - first_ts AS to_ns, last_ts - first_ts AS length_ns,
         coalesce((SELECT s.ts FROM sample s LEFT JOIN stream t ON t.id = s.stream_id
                   WHERE s.id BETWEEN p.previous AND p.low AND s.ts < p.ts - 5000
                     AND coalesce(t.ring = p.ring, coalesce(s.cpu, t.cpu) = p.cpu, true)
                   ORDER BY s.id DESC LIMIT 1), previous_ts, min(first_ts, ts)) - first_ts AS from_ns
  FROM places p
)
-- Losses that lie within a pixel or so of each other become one band.
SELECT recording_id, min(from_ns) AS from_ns, max(to_ns) AS to_ns, total(count) AS lost
FROM gaps
GROUP BY recording_id, from_ns / (1 + length_ns / 2000)
ORDER BY 2
