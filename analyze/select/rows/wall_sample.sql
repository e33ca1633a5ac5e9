-- What takes the samples' place for --weight off-cpu and wall. A wait counts as a sample at its
-- start. In a timeline it is cut at the edge of each bucket.
WITH RECURSIVE stretches AS NOT MATERIALIZED (
  SELECT recording_id, start_ts AS ts, time_ns, cpu, thread_id, pid, tid, comm, stack_id,
         state <> 'running' AND NOT is_continued AS samples, duration_ns AS weight,
         coalesce(:bucket_ns - (time_ns % :bucket_ns + :bucket_ns) % :bucket_ns, duration_ns) AS room
  FROM selected_thread_state
  WHERE state IN ('runnable', 'sleeping', 'blocked')
     OR :is_wall AND state = 'running'
        AND thread_id NOT IN (SELECT thread_id FROM selected_cpu_scale)
), pieces AS (
  SELECT * FROM stretches WHERE weight > room
  UNION ALL
  SELECT recording_id, ts + room, time_ns + room, cpu, thread_id, pid, tid, comm, stack_id, 0,
         weight - room, :bucket_ns
  FROM pieces WHERE weight > room
)
SELECT recording_id, NULL AS event_id, NULL AS sample_id, ts, time_ns, cpu, thread_id, pid, tid,
       comm, k.site_id AS stack_id, samples, min(weight, room) AS weight
FROM (SELECT * FROM stretches WHERE weight <= room UNION ALL SELECT * FROM pieces)
LEFT JOIN selected_wait_stack k USING (stack_id)
UNION ALL
SELECT recording_id, NULL, NULL, NULL, NULL, cpu, thread_id, pid, tid, comm, k.site_id,
       coalesce(stretches, 0), duration_ns
FROM selected_state_profile LEFT JOIN selected_wait_stack k USING (stack_id)
WHERE is_summed
UNION ALL
SELECT recording_id, event_id, sample_id, ts, time_ns, cpu, thread_id, pid, tid, comm, stack_id,
       samples, CAST(round(weight * ns) AS INTEGER)
FROM selected_cpu_sample JOIN selected_cpu_scale USING (thread_id)
