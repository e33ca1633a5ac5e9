-- The waits of recordings that were converted before there was a thread_state. One that crosses an
-- edge of the window counts for the part inside. Where there are switches, BPF only repeats them.
SELECT o.recording_id, o.source, o.thread_id, o.pid, o.tid, o.comm, o.cpu, o.start_ts, o.end_ts,
       o.duration_ns - coalesce(max(0, r.from_ts - o.start_ts), 0)
                     - coalesce(max(0, o.end_ts - r.until_ts), 0) AS duration_ns,
       o.is_preempted, o.stack_id
FROM absent_fact a CROSS JOIN selected_recording r ON r.id = a.recording_id
CROSS JOIN off_cpu o ON o.recording_id = r.id
WHERE a.fact = 'thread_state' AND o.tid <> 0
  AND NOT (o.source GLOB 'bpf*'
           AND r.id IN (SELECT recording_id FROM record_count WHERE type GLOB 'SWITCH*'))
