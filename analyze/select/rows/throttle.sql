-- When the event's group was throttled, in ns since the start of the recording. A throttle with
-- an end missing is only where its other end is.
SELECT t.recording_id, t.cpu, coalesce(t.start_ts, t.end_ts) - r.first_ts AS from_ns,
       coalesce(t.end_ts, t.start_ts) - r.first_ts AS to_ns
FROM throttle t CROSS JOIN recording r ON r.id = t.recording_id
WHERE t.leader_id IN (SELECT leader_id FROM selected_event)
