-- Time by thread and state. Of a whole machine, the waits of those that have nothing to do are left
-- out: threads that never ran, and the kernel's own, which are the children of pid 2.
SELECT recording_id, state, comm, stack_id, duration_ns FROM selected_state_profile
WHERE tid <> 0
  AND (state = 'running'
       OR recording_id NOT IN (SELECT recording_id FROM stream WHERE target_tid = -1)
       OR thread_id IN (SELECT thread_id FROM state_profile WHERE state = 'running' OR NOT is_open
                        EXCEPT
                        SELECT t.id FROM thread t JOIN process p ON p.id = t.process_id
                        JOIN process parent ON parent.id = p.parent_id WHERE parent.pid = 2))
