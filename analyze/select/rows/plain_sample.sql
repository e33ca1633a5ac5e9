-- Samples that weigh their period. Those that read counters weigh what the readings say.
SELECT s.recording_id, s.event_id, s.id AS sample_id, s.ts, s.ts - r.first_ts AS time_ns,
       coalesce(s.cpu, (SELECT cpu FROM stream WHERE id = s.stream_id)) AS cpu,
       s.thread_id, s.pid, s.tid, s.comm, s.stack_id, 1 AS samples, s.period AS weight, s.mode
FROM recording r CROSS JOIN event e ON e.recording_id = r.id
CROSS JOIN sample s ON s.event_id = e.id AND s.recording_id = r.id
WHERE NOT (e.reads_counters AND e.id IN (SELECT event_id FROM reading_summary))
