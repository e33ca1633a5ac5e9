-- The time to cover, in ns since a recording's first sample. Waits can reach beyond its samples.
WITH spans AS (
  SELECT first_ts, from_ts, until_ts, first_ts AS start_ts,
         last_ts AS end_ts
  FROM selected_recording WHERE :is_wall IS NULL
  UNION ALL
  SELECT first_ts, from_ts, until_ts, min(start_ts), max(end_ts) - 1
  FROM selected_recording r CROSS JOIN thread_state s ON s.recording_id = r.id
  WHERE :is_wall IS NOT NULL GROUP BY r.id
)
SELECT min(max(start_ts, coalesce(from_ts, start_ts)) - first_ts),
       max(min(end_ts, coalesce(until_ts - 1, end_ts)) - first_ts)
FROM spans;
