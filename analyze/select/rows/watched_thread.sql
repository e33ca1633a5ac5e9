-- The threads that have states, under each of their names, whatever the window.
SELECT recording_id, thread_id, pid, tid, comm,
       total(duration_ns) FILTER (WHERE state = 'running') AS running_ns
FROM state_profile GROUP BY thread_id, comm
