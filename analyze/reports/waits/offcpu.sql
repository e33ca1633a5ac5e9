/* Time off the CPU by reason, and by thread and stack or by whatever :by names. */
WITH waits AS (
  SELECT CASE WHEN :by IN ('wait', 'thread') THEN w.thread_id END AS thread_id,
         CASE WHEN :by IN ('wait', 'thread', 'comm') THEN w.comm END AS comm,
         CASE WHEN :by IN ('wait', 'stack', 'function') THEN coalesce(k.function, '[unknown]') END
           AS function,
         CASE WHEN :by IN ('wait', 'stack') THEN k.same_as END AS stack_id,
         CASE w.is_preempted WHEN 0 THEN 'sleep' WHEN 1 THEN 'preempted' END AS reason,
         sum(w.duration_ns) AS off_cpu_ns, sum(w.waits) AS switches,
         count(DISTINCT w.thread_id) AS threads
  FROM selected_wait w LEFT JOIN selected_wait_stack k USING (stack_id)
  GROUP BY 1, 2, 3, 4, 5
), ranked AS (
  SELECT w.*, t.pid, t.tid FROM waits w LEFT JOIN thread t ON t.id = w.thread_id
  ORDER BY off_cpu_ns DESC, t.tid, comm, reason, function, stack_id
  LIMIT -1 -- keeps the order, so that only the stacks which are shown get spelled out
)
SELECT comm, function, off_cpu_ns, switches,
       100.0 * off_cpu_ns / (SELECT sum(duration_ns) FROM selected_wait) AS percent,
       reason, pid, tid,
       (SELECT group_concat(function, ' < ')
        FROM (SELECT function FROM stack_frame WHERE stack_id = r.stack_id AND NOT is_kernel
              ORDER BY level)) AS user_stack,
       (SELECT group_concat(function, ' < ')
        FROM (SELECT function FROM stack_frame WHERE stack_id = r.stack_id ORDER BY level)) AS stack,
       threads
FROM ranked r
