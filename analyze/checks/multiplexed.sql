-- Events that ran for well under the time that they were enabled.
--
-- A task's event has one counter for each CPU and core type, and each is enabled
-- while the task runs anywhere. So their running times are added up, and compared
-- with the longest enabled time. Samples do not show what a counter ran after its
-- last one, so each of the task's other counters is allowed one more interval.
WITH threshold AS (
  SELECT 0.95 AS stat_share,  -- totals are exact: 13 events on 12 counters give 0.92
         0.90 AS reading_share,
         0.60 AS read_share,  -- the kernel moves times between tasks in READ records
         2 AS always_fit),    -- events that any PMU can count at once
opened AS (
  SELECT event_id, 1.0 * count(*) / max(count(DISTINCT target_tid), 1) AS per_task
  FROM stream
  WHERE thread_id IS NULL
  GROUP BY event_id),
core AS (
  SELECT c.recording_id, c.source, c.run, c.family, min(c.event_id) AS event_id, c.core_type,
         iif(c.is_cpu_wide, coalesce(c.cpu, -c.stream_id), coalesce(c.thread_id, -c.target_tid))
           AS task,
         c.is_cpu_wide, max(c.enabled_ns) AS enabled_ns, total(c.readings) AS readings,
         total(c.running_ns) / count(DISTINCT c.event_id) AS running_ns
  FROM counter_summary c CROSS JOIN event e ON e.id = c.event_id
  WHERE c.enabled_ns > 0 AND c.running_ns IS NOT NULL AND c.is_counter
    -- Software events need no counter, and members that are read together share their times.
    AND (c.source = 'stat'
         OR c.event_id IN (SELECT min(id) FROM event
                           WHERE kind NOT IN ('software', 'tracepoint') GROUP BY leader_id))
    -- Outside a group read, a thread's times take in those of its exited children.
    AND NOT (c.source = 'reading' AND e.is_inherited AND NOT e.reads_group
             AND NOT c.is_cpu_wide)
  GROUP BY c.recording_id, c.source, c.run, c.family, c.is_cpu_wide, task, c.core_type),
task AS (
  SELECT recording_id, source, family, min(event_id) AS event_id,
         max(CASE WHEN NOT is_cpu_wide THEN core_type END) AS core_type,
         count(*) AS core_types, max(enabled_ns) AS enabled_ns, total(running_ns) AS running_ns,
         CASE WHEN source = 'reading' AND NOT is_cpu_wide
           THEN (total(per_task) - 1) * total(running_ns) / total(readings) ELSE 0 END AS unseen_ns
  FROM core LEFT JOIN opened USING (event_id)
  GROUP BY recording_id, source, run, family, is_cpu_wide, task),
whole AS (
  SELECT recording_id, source, min(event_id) AS event_id,
         max(core_type) IS NOT NULL AND max(core_types) = 1 AS is_one_core_type,
         total(enabled_ns) AS enabled_ns, total(running_ns) AS running_ns,
         total(min(running_ns + unseen_ns, enabled_ns)) / total(enabled_ns) AS best_share
  FROM task
  GROUP BY recording_id, source, family)
SELECT w.recording_id, 'warning' AS severity, w.event_id, NULL AS cpu, NULL AS start_ts,
       NULL AS end_ts,
       printf('%s%s ran for %.1f%% of the time that it was enabled: %.1f of %.1f ms.',
              CASE WHEN e.leader_id IN (SELECT leader_id FROM event WHERE position > 0)
                THEN 'The group led by ' ELSE '' END, e.label,
              100 * running_ns / enabled_ns, running_ns / 1e6, enabled_ns / 1e6) AS message,
       'raw counts, which are low; scaled counts and ratios between groups are estimates' AS spoils,
       CASE WHEN is_one_core_type
         THEN 'the task also ran on a core type where the event was not counted, or events took '
              || 'turns on the counters'
       ELSE 'there were more events than hardware counters, so they took turns' END AS cause,
       'count fewer events at a time, keep the events of a ratio in one {group}, and free a '
       || 'counter with kernel.nmi_watchdog=0' AS advice
FROM whole w CROSS JOIN event e ON e.id = w.event_id, threshold
WHERE running_ns > 0 -- see not-counted
  AND best_share < CASE source WHEN 'stat' THEN stat_share WHEN 'read' THEN read_share
                               ELSE reading_share END
GROUP BY e.leader_id
HAVING min(w.event_id) -- its first member speaks for a group
UNION ALL
SELECT recording_id, 'info', NULL, NULL, NULL, NULL,
       'Cannot judge whether the hardware events took turns on the counters: no running times '
       || 'were recorded.',
       NULL, NULL, 'record each event or group with :S, and add --running-time'
FROM event, threshold
WHERE kind IN ('hardware', 'cache', 'raw') AND coalesce(sample_period, sample_freq)
GROUP BY recording_id
HAVING NOT total(reads_counters AND reads_running_time)
   AND (total(reads_counters) OR count(*) > always_fit * max(count(DISTINCT core_type), 1));
