-- The longest waits, by the name of the thread and the function that it waited in.
SELECT coalesce(comm, '[unknown]'), 'in ' || k.function, sum(duration_ns), 'ns',
       100.0 * sum(duration_ns) / sum(sum(duration_ns)) OVER ()
FROM selected_active_state LEFT JOIN selected_wait_stack k USING (stack_id)
WHERE state IN ('sleeping', 'blocked') AND :mode IS NULL
GROUP BY comm, k.function ORDER BY 3 DESC, 1, 2
LIMIT 3
