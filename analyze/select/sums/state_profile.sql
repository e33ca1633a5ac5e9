-- Time by thread, state and stack.
SELECT k.recording_id, k.thread_id, k.pid, k.tid, k.comm, k.state, k.cpu, k.stack_id,
       k.is_preempted, k.is_open, k.is_continued, k.is_summed, k.woken_by, k.waker_thread_id,
       k.waker_tid, k.waker_comm, t.stretches, t.duration_ns, t.longest_ns, t.since AS longest_ts,
       s.rival_tid, s.rival_comm, k.id
FROM selected_state_sum t
CROSS JOIN state_profile k ON k.id = t.profile_id
CROSS JOIN thread_state s ON s.id = t.id
