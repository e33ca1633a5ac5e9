-- The times of those rows' states, cut to the window. With so few columns it is quick to read.
SELECT s.id, s.profile_id, r.first_ts, max(s.start_ts, r.from_ts) AS since,
       min(s.end_ts, r.until_ts) - max(s.start_ts, r.from_ts) AS duration_ns
FROM (SELECT id, first_ts, coalesce(from_ts, 0) AS from_ts,
             coalesce(until_ts, 0x7fffffffffffffff) AS until_ts
      FROM selected_recording LIMIT -1) r -- the limit has these worked out once
CROSS JOIN thread_state s ON s.recording_id = r.id
WHERE s.start_ts < r.until_ts AND s.end_ts > r.from_ts
  AND s.profile_id IN (SELECT id FROM selected_state_kind)
