-- Time by thread, state and stack. max() picks the row that gives the columns after it.
SELECT k.recording_id, k.thread_id, k.pid, k.tid, k.comm, k.state, k.cpu, k.stack_id,
       k.is_preempted, k.is_open, k.is_continued, k.is_summed, k.woken_by, k.waker_thread_id,
       k.waker_tid, k.waker_comm, t.stretches, t.duration_ns, t.longest_ns, t.since AS longest_ts,
       s.rival_tid, s.rival_comm, k.id
FROM (SELECT profile_id, count(*) AS stretches, sum(duration_ns) AS duration_ns,
             max(duration_ns) AS longest_ns, since, id
      FROM selected_state_time GROUP BY profile_id) t
CROSS JOIN state_profile k ON k.id = t.profile_id
CROSS JOIN thread_state s ON s.id = t.id
