-- A wait that crosses an edge of the window counts for the part inside.
SELECT o.recording_id, o.source, o.thread_id, o.pid, o.tid, o.comm, o.cpu, o.start_ts, o.end_ts,
       o.duration_ns - coalesce(max(0, r.from_ts - o.start_ts), 0)
                     - coalesce(max(0, o.end_ts - r.until_ts), 0) AS duration_ns,
       o.is_preempted, o.stack_id
FROM off_cpu o CROSS JOIN selected_recording r ON r.id = o.recording_id
