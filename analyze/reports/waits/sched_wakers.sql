-- Who ended each thread's sleeps. A row without woken_by has those with no recorded wakeup.
SELECT (SELECT name FROM thread WHERE id = thread_id) AS comm, tid,
       (SELECT name FROM thread WHERE id = waker_thread_id) AS waker_comm, waker_tid,
       sum(iif(woken_by IS NULL, 0, stretches)) AS wakeups, sum(duration_ns) AS waited_ns,
       max(longest_ns) AS max_waited_ns, woken_by, pid
FROM selected_state_profile
WHERE state IN ('sleeping', 'blocked')
GROUP BY thread_id, woken_by, waker_thread_id
ORDER BY woken_by IS NULL, waited_ns DESC, tid, waker_tid
