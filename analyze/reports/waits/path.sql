-- Where the time of one thread went. path_step has the path, added up by thread, state and stack.
-- Where a thread was while it waited for a CPU has no bearing on that wait.
WITH steps AS (
  SELECT p.thread_id, p.state, p.woken_by, k.same_as AS stack_id,
         CASE p.state WHEN 'runnable' THEN NULL
           WHEN 'running' THEN coalesce((SELECT function FROM stack WHERE id = p.stack_id),
                                        '[unknown]')
           ELSE coalesce(k.function, '[unknown]') END AS function,
         sum(p.duration_ns) AS duration_ns
  FROM path_step p
  LEFT JOIN selected_wait_stack k ON k.stack_id = p.stack_id AND p.state IN ('sleeping', 'blocked')
  GROUP BY 1, 2, 3, 4, 5
), ranked AS (
  SELECT s.*, t.name AS comm, t.pid, t.tid FROM steps s JOIN thread t ON t.id = s.thread_id
  ORDER BY duration_ns DESC, tid, state, function, stack_id, woken_by
  LIMIT -1 -- keeps the order, so that only the stacks which are shown get spelled out
)
SELECT comm, tid, state, function, duration_ns,
       100.0 * duration_ns / (SELECT sum(duration_ns) FROM path_step) AS percent, woken_by,
       (SELECT group_concat(function, ' < ')
        FROM (SELECT function FROM stack_frame WHERE stack_id = r.stack_id AND NOT is_kernel
              ORDER BY level)) AS user_stack,
       pid
FROM ranked r
