-- What each member of a group counted since the reading before.
SELECT g.recording_id, g.event_id, g.sample_id, s.ts,
       s.ts - (SELECT first_ts FROM recording WHERE id = g.recording_id) AS time_ns,
       coalesce(s.cpu, (SELECT cpu FROM stream WHERE id = s.stream_id)) AS cpu,
       s.thread_id, s.pid, s.tid, s.comm, g.stack_id,
       g.leader_id, g.delta, g.spans_throttle, g.spans_loss, s.mode
FROM reading g CROSS JOIN sample s ON s.id = g.sample_id
