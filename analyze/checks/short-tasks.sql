-- Tasks so short that an event which follows tasks misses much of their time.
--
-- Each new task starts a period afresh, and the part of a period that it has run
-- when it ends is never sampled: half a period on average, or all of a shorter task.
-- A task that lived long and has no sample may have slept throughout, so it is
-- charged only what starting a process costs. Tasks that lived side by side, as in
-- a pool, cannot have used more than all CPUs for that time.
WITH threshold AS (
  SELECT 20 AS least_tasks,     -- an average says little about fewer
         0.15 AS warning_share, -- the estimate can be twice too high
         0.03 AS info_share,
         20 AS brief_periods,   -- a busy task can wait this long for a CPU
         0.5e6 AS process_ns),
ended AS (
  SELECT a.*, count(*) AS tasks, total(t.samples = 0) AS unsampled_tasks,
         total(min(1.0 * t.end_ts - t.start_ts, period_ns / 2,
                   CASE WHEN t.samples OR t.end_ts - t.start_ts < brief_periods * period_ns
                        THEN period_ns WHEN t.pid = t.tid THEN process_ns ELSE 0 END)) AS guess_ns,
         (1.0 * max(t.end_ts) - min(t.start_ts))
           * (SELECT nullif(count(DISTINCT cpu), 0) FROM stream WHERE event_id = e.id) AS room_ns,
         iif(e.is_clock, a.weight, a.samples * period_ns) AS sampled_ns,
         iif(e.is_clock, a.counted - a.weight, NULL) AS measured_ns
  FROM audit a CROSS JOIN event e ON e.id = a.event_id
  JOIN thread t ON t.recording_id = a.recording_id, threshold
  WHERE is_main AND period_ns AND e.is_inherited AND NOT is_cpu_wide
    AND t.creator_id AND t.end_ts > t.start_ts
    -- An event that starts later than the workload says nothing of the tasks before.
    AND (json_extract(e.attr, '$.enable_on_exec')
         OR t.start_ts BETWEEN a.first_ts AND a.last_ts
            AND e.id IN (SELECT event_id FROM stream WHERE target_tid > 0))
  GROUP BY a.event_id),
missed AS (
  SELECT *, missed_ns / (missed_ns + sampled_ns) AS share
  FROM (SELECT *, min(guess_ns, max(coalesce(measured_ns, room_ns, guess_ns), 0)) AS missed_ns
        FROM ended))
SELECT recording_id, iif(share >= warning_share, 'warning', 'info') AS severity, event_id,
       NULL AS cpu, NULL AS start_ts, NULL AS end_ts,
       printf('%,d tasks began and ended during the recording, and %,d of them have no sample. '
              || 'With a period of %.2f ms, %s misses roughly %.0f ms of their work, %.0f%% of the '
              || 'CPU time%s.', tasks, unsampled_tasks, period_ns / 1e6, event, missed_ns / 1e6,
              100 * share, iif(measured_ns IS NULL, ', or less if they mostly slept', ''))
         AS message,
       'the total and the share of short tasks, which are low, and the share of long ones, which '
       || 'is high' AS spoils,
       'an event that follows tasks takes its first sample of each after a whole period' AS cause,
       'record whole CPUs with -a or a cgroup with -G, or sample more often' AS advice
FROM missed, threshold
WHERE tasks >= least_tasks AND share >= info_share;
