-- Where the time of all threads went, as far as the recording can say. Time on a CPU comes from
-- the threads' states, else the kernel's charge, else the samples of a clock. Repeated runs of
-- `stat` give their mean.
WITH states AS MATERIALIZED (
  SELECT state, sum(duration_ns) AS ns, sum(is_summed * duration_ns) AS summed_ns
  FROM selected_active_state
  -- A state has no mode, and a running one has no stack, so those filters leave only samples.
  WHERE :mode IS NULL AND (state <> 'running' OR :ignore IS NULL)
  GROUP BY state
), charged AS MATERIALIZED (
  SELECT sum(target_user_ns) / max(run) AS user, sum(target_system_ns) / max(run) AS kernel
  FROM run WHERE recording_id IN (SELECT id FROM selected_recording) AND target <> 'cpus'
    AND recording_id NOT IN (SELECT recording_id FROM run_change WHERE kind = 'disabled')
  HAVING NOT :is_filtered AND count(target_user_ns) = count(*)
     AND count(DISTINCT recording_id) = (SELECT count(*) FROM selected_recording)
), sampled AS MATERIALIZED (
  SELECT CASE WHEN tid = 0 THEN 'idle' ELSE coalesce(replace(mode, '_', ' '), 'running') END AS mode,
         sum(weight) AS ns
  FROM selected_mode
  WHERE (SELECT min(is_clock) FROM selected_event) AND NOT EXISTS (SELECT 1 FROM charged)
  GROUP BY 1
), modes (mode, ns) AS MATERIALIZED (
  SELECT 'user', user FROM charged UNION ALL SELECT 'kernel', kernel FROM charged
  UNION ALL SELECT * FROM sampled
), sight AS (
  -- Samples that leave out a mode cannot divide the time.
  SELECT EXISTS (SELECT 1 FROM charged) OR NOT EXISTS (
           SELECT 1 FROM selected_event WHERE json_extract(attr, '$.exclude_user')
                                           OR json_extract(attr, '$.exclude_kernel')) AS has_all_modes,
         (SELECT total(ns) FROM modes WHERE mode <> 'idle') AS busy_ns,
         (SELECT ns FROM states WHERE state = 'running') AS running_ns,
         (SELECT count(DISTINCT thread_id) FROM selected_state_profile WHERE tid <> 0)
           - (SELECT count(DISTINCT thread_id) FROM selected_active_state) AS idle_threads
), parts (rank, name, ns) AS (
  SELECT 1, mode, CAST(ns * coalesce(running_ns / busy_ns, 1) AS INTEGER) FROM modes, sight
  WHERE running_ns IS NULL OR has_all_modes AND mode <> 'idle'
  UNION ALL
  SELECT 1, 'running', running_ns FROM sight WHERE NOT (has_all_modes AND busy_ns)
  UNION ALL
  SELECT 2, CASE state WHEN 'runnable' THEN 'waiting for a CPU' WHEN 'sleeping' THEN 'asleep'
                       WHEN 'blocked' THEN 'blocked, as on a disk' ELSE state END, ns
  FROM states WHERE state NOT IN ('running', 'unknown')
  UNION ALL
  -- What BPF summed lies in the unknown time. So does the CPU time, unless the states give it.
  SELECT 2, state, CAST(ns - (SELECT total(summed_ns) FROM states)
                           - iif(running_ns IS NULL, busy_ns, 0) AS INTEGER)
  FROM states, sight WHERE state = 'unknown'
  UNION ALL
  -- A thread that was alone was off the CPU for the rest of the run.
  SELECT 2, 'off the CPU', sum(duration_ns) / max(run) - (SELECT user + kernel FROM charged)
  FROM run WHERE recording_id IN (SELECT id FROM selected_recording) AND target = 'command'
  HAVING NOT EXISTS (SELECT 1 FROM states) AND count(*) = (
    SELECT count(*) FROM thread WHERE recording_id IN (SELECT id FROM selected_recording) AND tid > 0)
    AND EXISTS (SELECT 1 FROM selected_profile)
)
SELECT name, CASE WHEN row_number() OVER (ORDER BY rank, ns DESC) > 1 THEN NULL
                  WHEN NOT has_all_modes AND running_ns IS NULL THEN '(only this mode was sampled)'
                  WHEN max(rank) OVER () = 1 THEN '(CPU time only)'
                  WHEN running_ns IS NULL AND NOT busy_ns THEN '(waits only)'
                  WHEN idle_threads THEN printf('(all threads but %,d idle)', idle_threads)
                  ELSE '(all threads together)' END,
       ns, 'ns', 100.0 * ns / sum(ns) OVER ()
FROM parts, sight WHERE ns > 0
ORDER BY rank, ns DESC
