-- Each taken branch, with what the filters ask of its sample.
SELECT s.recording_id, s.event_id, s.ts,
       coalesce(s.cpu, (SELECT cpu FROM stream WHERE id = s.stream_id)) AS cpu,
       s.pid, s.tid, s.comm, s.stack_id, s.mode, b.*
FROM branch b CROSS JOIN sample s ON s.id = b.sample_id
