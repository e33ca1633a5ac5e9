-- Time by thread, state and stack. max() picks the row that gives the columns after it.
SELECT recording_id, thread_id, pid, tid, comm, state, cpu, stack_id, is_preempted,
       is_open_start OR is_open_end AS is_open, is_continued, 0 AS is_summed, woken_by,
       waker_thread_id, waker_tid, waker_comm, count(*) AS stretches,
       sum(duration_ns) AS duration_ns, max(duration_ns) AS longest_ns, start_ts AS longest_ts,
       rival_tid, rival_comm
FROM selected_thread_state
GROUP BY thread_id, comm, state, cpu, stack_id, is_preempted, is_open, is_continued, woken_by,
         waker_thread_id
