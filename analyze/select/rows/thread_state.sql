-- A state that crosses an edge of the window is cut there.
SELECT id, recording_id, thread_id, pid, tid, comm, state, start_ts, end_ts,
       end_ts - start_ts AS duration_ns, start_ts - first_ts AS time_ns, cpu, stack_id,
       is_preempted, is_open_start, is_open_end, woken_by, waker_thread_id, waker_pid, waker_tid,
       waker_comm, waker_stack_id, rival_thread_id, rival_tid, rival_comm, is_continued
FROM (SELECT max(s.start_ts, coalesce(r.from_ts, s.start_ts)) AS start_ts,
             min(s.end_ts, coalesce(r.until_ts, s.end_ts)) AS end_ts, r.first_ts, s.*
      FROM selected_recording r CROSS JOIN thread_state s ON s.recording_id = r.id)
WHERE end_ts > start_ts
