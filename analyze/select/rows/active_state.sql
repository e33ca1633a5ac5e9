-- Time by thread and state, without the waits of those that had nothing to do: threads that never
-- ran, and the kernel's own, which are the children of pid 2. If that leaves none, all count.
WITH active AS MATERIALIZED (
  SELECT thread_id FROM state_profile
  GROUP BY thread_id
  HAVING max(state = 'running' OR NOT is_open AND state <> 'unknown') OR min(state = 'unknown')
  EXCEPT
  SELECT t.id FROM thread t JOIN process p ON p.id = t.process_id
  JOIN process parent ON parent.id = p.parent_id WHERE parent.pid = 2
), chosen AS MATERIALIZED (
  SELECT recording_id, thread_id, state, comm, stack_id, is_summed, duration_ns,
         thread_id IN (SELECT thread_id FROM active) AS is_active
  FROM selected_state_profile WHERE tid <> 0
)
SELECT recording_id, thread_id, state, comm, stack_id, is_summed, duration_ns FROM chosen
WHERE state = 'running' OR is_active OR NOT (SELECT max(is_active) FROM chosen)
