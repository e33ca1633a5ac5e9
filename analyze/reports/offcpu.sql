/* Time off the CPU by thread, reason and stack. The idle task and unended waits are left out. */
WITH waits AS (
  SELECT o.thread_id, o.comm, o.pid, o.tid, o.stack_id,
         CASE o.is_preempted WHEN 0 THEN 'sleep' WHEN 1 THEN 'preempted' END AS reason,
         sum(o.duration_ns) AS off_cpu_ns,
         -- BPF's sums do not say how many waits they hold.
         nullif(sum(o.source <> 'bpf_total'), 0) AS switches
  FROM selected_off_cpu o
  WHERE o.tid <> 0 AND o.duration_ns IS NOT NULL
  GROUP BY o.thread_id, o.comm, o.stack_id, reason
), frames AS (
  SELECT f.stack_id, f.level, f.function, f.is_kernel
  FROM (SELECT DISTINCT stack_id FROM waits) w
  CROSS JOIN stack_frame f ON f.stack_id = w.stack_id
), scheduler (pattern) AS (
  VALUES ('schedule'), ('schedule_*'), ('__schedule*'), ('preempt_schedule*'), ('io_schedule*'),
         ('*cond_resched*'), ('context_switch'), ('finish_task_switch*'), ('__switch_to*'),
         ('*trace_sched_switch*'), ('__traceiter_*'), ('perf_trace_*'), ('perf_tp_event'),
         ('*perf_event_task_sched_out')
), paths AS (
  SELECT stack_id, level, group_concat(function, ' < ') OVER outwards AS stack,
         group_concat(function, ' < ') FILTER (WHERE NOT is_kernel) OVER outwards AS user_stack
  FROM frames
  WINDOW outwards AS (PARTITION BY stack_id ORDER BY level
                      ROWS BETWEEN UNBOUNDED PRECEDING AND UNBOUNDED FOLLOWING)
), waiters AS (
  -- The innermost frame that has a name and is not the scheduler's. min() picks its row.
  SELECT stack_id, function, min(level) FROM frames
  WHERE function <> '[unknown]'
    AND NOT (is_kernel AND EXISTS (SELECT 1 FROM scheduler WHERE function GLOB pattern))
  GROUP BY stack_id
)
SELECT w.comm, coalesce(f.function, '[unknown]') AS function,
       sum(w.off_cpu_ns) AS off_cpu_ns, sum(w.switches) AS switches,
       100.0 * sum(w.off_cpu_ns) / (SELECT sum(off_cpu_ns) FROM waits) AS percent,
       w.reason, w.pid, w.tid, p.user_stack, p.stack
FROM waits w
LEFT JOIN waiters f ON f.stack_id = w.stack_id
LEFT JOIN paths p ON p.stack_id = w.stack_id AND p.level = 0
GROUP BY w.thread_id, w.comm, w.reason, 2, p.stack
ORDER BY off_cpu_ns DESC, w.tid, w.comm, w.reason, p.stack
