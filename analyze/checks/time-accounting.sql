-- Enabled times that cannot be right, so that scaled counts are wrong.
--
-- Events opened together on one task are enabled for the same time. And a task
-- runs on one core type at a time, so the running shares of one event's core
-- types add up to no more than the whole. Only STAT totals are held to the first
-- rule: the kernel moves times between the tasks of READ records.
WITH threshold AS (
  SELECT 0.01 AS exec_share, 1e5 AS exec_slack_ns,  -- enabled by exec: all at one instant
         0.05 AS ioctl_share, 50e6 AS ioctl_slack_ns, -- in turn, by a recorder that can stall
         1.05 AS most_shares), -- core types are read one after the other
counted AS MATERIALIZED (
  SELECT c.recording_id, c.source, c.run, c.event_id, c.event, c.cpu, c.family, c.core_type,
         coalesce(c.thread_id, -c.target_tid) AS task, c.enabled_ns, c.running_ns,
         e.is_pinned, json_extract(e.attr, '$.enable_on_exec') AS on_exec
  FROM counter_summary c CROSS JOIN event e ON e.id = c.event_id
  WHERE (c.source = 'stat' OR c.core_type IS NOT NULL)
    AND NOT c.is_cpu_wide AND c.enabled_ns > 0 AND c.is_counter),
-- Samples read each counter at another moment, so only totals can be compared.
-- A pinned event that loses its counter stops being enabled.
spread AS (
  SELECT recording_id, run, on_exec, min(enabled_ns) AS least, max(enabled_ns) AS most,
         substr(min(printf('%020d%s', enabled_ns, event)), 21) AS least_name,
         substr(max(printf('%020d%s', enabled_ns, event)), 21) AS most_name
  FROM counted
  WHERE source = 'stat' AND NOT is_pinned
  GROUP BY recording_id, run, task, cpu, on_exec),
core AS (
  SELECT recording_id, source, run, task, family, min(event_id) AS event_id, event, core_type,
         total(running_ns) / count(DISTINCT event_id)
         / CASE WHEN source = 'reading' -- each was last read at another moment
             THEN max(max(enabled_ns)) OVER (PARTITION BY recording_id, source, task, family)
             ELSE max(enabled_ns) END AS share
  FROM counted
  WHERE core_type IS NOT NULL
  GROUP BY recording_id, source, run, task, family, core_type),
shares AS (
  SELECT recording_id, min(event_id) AS event_id, count(*) AS core_types,
         total(share) AS share,
         group_concat(printf('%.0f%% for %s', 100 * share,
                             CASE WHEN instr(event, core_type) THEN event
                                  ELSE event || ' on ' || core_type END), ', ') AS parts
  FROM core
  GROUP BY recording_id, source, run, task, family),
fault AS (
  SELECT recording_id, NULL AS event_id, max(1.0 * most / least),
         printf('Events opened together on one task were enabled for different times: '
                || '%s for %.3f ms, %s for %.3f ms (%.1f%% less).', most_name, most / 1e6,
                least_name, least / 1e6, 100 - 100.0 * least / most) AS message
  FROM spread, threshold
  WHERE most - least > CASE WHEN on_exec THEN max(exec_share * most, exec_slack_ns)
                            ELSE max(ioctl_share * most, ioctl_slack_ns) END
  GROUP BY recording_id
  UNION ALL
  SELECT recording_id, event_id, max(share),
         printf('A task runs on one core type at a time, yet its running shares add up to '
                || '%.0f%%: %s.', 100 * share, parts)
  FROM shares, threshold
  WHERE core_types > 1 AND share > most_shares
  GROUP BY event_id)
SELECT recording_id, 'error' AS severity, event_id, NULL AS cpu, NULL AS start_ts, NULL AS end_ts,
       message,
       'counts scaled by enabled / running, which come out low; raw counts are right' AS spoils,
       'an inherited event that is not running when its task exits loses its last stretch of '
       || 'enabled time (fixed in Linux 6.15, 6.12.23 and 6.1.185)' AS cause,
       'add up the raw counts of the core types instead of scaling them, keep the workload on '
       || 'one core type with taskset, or use a fixed kernel' AS advice
FROM fault;
