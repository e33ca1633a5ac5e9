-- What takes the profile's place for --weight off-cpu and wall. A wait counts as a sample.
SELECT NULL AS event_id, thread_id, pid, tid, comm, k.site_id AS stack_id,
       coalesce(waits, 0) AS samples, duration_ns AS weight
FROM selected_wait LEFT JOIN selected_wait_stack k USING (stack_id)
UNION ALL
SELECT event_id, thread_id, pid, tid, comm, stack_id, samples, CAST(round(weight * ns) AS INTEGER)
FROM selected_cpu_profile JOIN selected_cpu_scale USING (thread_id)
UNION ALL
SELECT NULL, thread_id, pid, tid, comm, NULL, 0, duration_ns
FROM selected_state_profile
WHERE :is_wall AND state = 'running' AND thread_id NOT IN (SELECT thread_id FROM selected_cpu_scale)
