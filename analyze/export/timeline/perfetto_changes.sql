-- Each change of a thread's state, as the scheduler's own events would tell it. At one moment,
-- threads leave their CPUs before others take them.
WITH known AS (
  SELECT thread_id, start_ts, end_ts, cpu, woken_by, waker_thread_id,
         iif(state = 'runnable' AND is_preempted, 'preempted', state) AS state
  FROM selected_thread_state
  WHERE tid > 0 AND state <> 'unknown' AND NOT (state = 'running' AND cpu IS NULL)
), joined AS MATERIALIZED (
  SELECT *, lag(end_ts) OVER life IS NOT start_ts AS is_first,
         iif(lead(start_ts) OVER life = end_ts, lead(state) OVER life, 'unknown') AS next_state,
         lead(cpu) OVER life AS next_cpu
  FROM known WINDOW life AS (PARTITION BY thread_id ORDER BY start_ts)
)
SELECT end_ts AS ts, 0 AS turn, thread_id, cpu,
       iif(next_state = 'running', 'runnable', next_state), NULL, NULL
FROM joined WHERE state = 'running'
UNION ALL
SELECT end_ts, 1, thread_id, coalesce(next_cpu, cpu),
       iif(woken_by IS NOT NULL AND next_state IN ('runnable', 'running'), 'woken', next_state),
       waker_thread_id, woken_by = 'interrupt'
FROM joined
WHERE state <> 'running' AND (woken_by IS NOT NULL OR next_state NOT IN ('running', state))
UNION ALL
SELECT start_ts, iif(state = 'running', 2, 1), thread_id, cpu, state, NULL, NULL
FROM joined WHERE state = 'running' OR is_first
ORDER BY ts, turn
