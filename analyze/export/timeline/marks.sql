-- What a timeline shows beside the samples. A span that crosses an edge of the window stays whole.
WITH marks (thread_id, kind, name, start_ts, end_ts, stack_id, cpu, result, detail) AS (
  SELECT coalesce(thread_id, -1), kind,
         name || CASE WHEN start_ts IS NULL THEN ' (no start)'
                      WHEN end_ts IS NULL THEN ' (no end)' ELSE '' END,
         coalesce(start_ts, end_ts), start_ts + duration_ns, stack_id, cpu, result, error
  FROM selected_span
  UNION ALL
  SELECT thread_id, 'state', iif(state = 'unknown', 'state unknown', state), start_ts, end_ts,
         stack_id, cpu, NULL,
         'woken by ' || iif(woken_by = 'thread', coalesce(waker_comm, 'thread') || ' ' || waker_tid,
                            'an ' || woken_by)
  FROM selected_thread_state
  WHERE state = 'unknown' OR iif(state = 'running', cpu IS NULL, :has_waits)
  UNION ALL
  SELECT -1, 'throttles', 'throttled', r.first_ts + from_ns, r.first_ts + nullif(to_ns, from_ns),
         NULL, cpu, NULL, NULL
  FROM selected_throttle, selected_recording r
  UNION ALL
  SELECT -1, 'losses', count || ' lost', coalesce(r.first_ts + time_ns, :end_ts), NULL,
         NULL, cpu, NULL, NULL
  FROM selected_loss, selected_recording r
  UNION ALL
  SELECT -1, 'findings', severity || ': ' || "check" || coalesce(' of ' || event, ''),
         max(coalesce(start_ts, :start_ts), :start_ts), min(coalesce(end_ts, :end_ts), :end_ts),
         NULL, cpu, NULL, message || coalesce(' ' || advice, '')
  FROM finding WHERE recording_id IN (SELECT id FROM selected_recording)
)
SELECT m.* FROM marks m, selected_recording r
WHERE coalesce(m.end_ts, m.start_ts) >= max(m.start_ts, coalesce(r.from_ts, 0))
  AND coalesce(m.start_ts < r.until_ts, true)
ORDER BY m.thread_id, m.start_ts, m.end_ts DESC
