-- Time off the CPU. `waits` is NULL for a sum that does not say how many it holds.
SELECT thread_id, pid, tid, comm, stack_id, is_preempted,
       sum(waits) AS waits, sum(duration_ns) AS duration_ns
FROM (SELECT thread_id, pid, tid, comm, stack_id, is_preempted,
             iif(is_continued, 0, stretches) AS waits, duration_ns
      FROM selected_state_profile WHERE state IN ('runnable', 'sleeping', 'blocked')
      UNION ALL
      SELECT thread_id, pid, tid, comm, stack_id, is_preempted,
             nullif(source <> 'bpf_total', 0), duration_ns
      FROM selected_off_cpu WHERE duration_ns IS NOT NULL)
GROUP BY thread_id, comm, stack_id, is_preempted
