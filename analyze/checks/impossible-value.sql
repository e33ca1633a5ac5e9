-- Values that no working counter can give.
--
-- A clock cannot count more nanoseconds than it ran, or, where no running time
-- was recorded, than passed between its samples. The kernel cannot take a page
-- fault or switch tasks every few nanoseconds. No event runs for longer than it
-- is enabled. Each counter is judged alone, so this holds when all members agree.
WITH threshold AS (
  SELECT 1.5 AS clock_factor, 20e6 AS clock_slack_ns, -- a preempted virtual CPU adds some ms
         1.1 AS jump_factor, 2e6 AS jump_slack_ns,    -- for a task-clock that was throttled
         10 AS least_ns_per_event, 1000 AS least_events,
         1e12 AS most_per_second),  -- no hardware counts so fast; real periods imply up to 3e10
timed AS (
  SELECT event_id, stream_id, cpu, 1.0 * value AS value, running_ns AS limit_ns,
         'of running time' AS limit_name, source, first_ts, last_ts
  FROM counter_summary
  WHERE running_ns IS NOT NULL AND NOT backwards
  UNION ALL
  SELECT event_id, stream_id, cpu, total(delta * NOT is_first),
         1.0 * max(last_ts) - min(first_ts), 'between its first and last samples', 'reading',
         min(first_ts), max(last_ts)
  FROM reading_summary
  WHERE running_delta_ns IS NULL
  GROUP BY stream_id
  HAVING NOT total(backwards)),
excess AS (
  SELECT e.recording_id, e.id AS event_id, e.name, e.is_clock, e.generic_name, limit_name, source,
         count(*) AS counters, total(value) AS value, total(limit_ns) AS limit_ns,
         CASE WHEN min(cpu) = max(cpu) THEN min(cpu) END AS cpu,
         CASE WHEN source <> 'stat' THEN min(first_ts) END AS start_ts,
         CASE WHEN source <> 'stat' THEN max(last_ts) END AS end_ts,
         e.leader_id IN (SELECT leader_id FROM throttle_summary) AS is_throttled
  FROM timed t CROSS JOIN event e ON e.id = t.event_id, threshold
  WHERE e.is_clock AND value > clock_factor * limit_ns + clock_slack_ns
     OR e.generic_name = 'task-clock' AND value > jump_factor * limit_ns + jump_slack_ns
        AND stream_id IN (SELECT stream_id FROM reading_summary WHERE spans_throttle)
     OR (e.generic_name GLOB '*-faults' OR e.generic_name IN ('context-switches', 'cpu-migrations'))
        AND value > 1.0 * limit_ns / least_ns_per_event + least_events
  GROUP BY e.id)
SELECT recording_id, 'error' AS severity, event_id, cpu, start_ts, end_ts,
       CASE WHEN is_clock THEN printf('%s counted %.1f ms', name, value / 1e6)
            ELSE printf('%s counted %,d events', name, value) END
       || printf(' in %.1f ms %s', limit_ns / 1e6, limit_name)
       || CASE WHEN is_clock AND limit_ns > 0 THEN printf(', %.1f times as much', value / limit_ns)
               ELSE '' END
       || CASE WHEN counters > 1 THEN printf(', on %,d counters.', counters) ELSE '.' END
         AS message,
       'the event''s total, the weights made from it and every ratio with it' AS spoils,
       CASE WHEN is_throttled AND generic_name = 'task-clock'
         THEN 'task-clock jumps forward when it restarts after a throttle (still so in Linux 7.3)'
       WHEN source = 'read'
         THEN 'with -s the kernel can exchange the counts of different events when it switches '
              || 'between tasks of one family'
       ELSE 'a fault in the kernel''s accounting, or a damaged file' END AS cause,
       CASE WHEN is_throttled AND generic_name = 'task-clock'
         THEN 'use cpu-clock, or sample less often so that nothing is throttled'
       WHEN source = 'read' THEN 'record one event at a time with -s, or count with `pconv stat`'
       ELSE 'record again, and compare with `pconv stat`' END AS advice
FROM excess
UNION ALL
SELECT recording_id, 'error', event_id, CASE WHEN min(cpu) = max(cpu) THEN min(cpu) END, NULL, NULL,
       printf('%s ran for longer than it was enabled in %,d of its readings (%,d in all); its '
              || 'totals are %.3f ms running and %.3f ms enabled.', event,
              total(running_above_enabled), total(readings), total(running_ns) / 1e6,
              total(enabled_ns) / 1e6),
       'counts scaled by enabled / running',
       'a fault in the kernel''s time accounting, or a damaged file',
       'use the raw counts, and record again on a newer kernel'
FROM counter_summary
WHERE running_above_enabled
GROUP BY event_id
UNION ALL
SELECT recording_id, 'warning', NULL, NULL, NULL, NULL,
       printf('Left out %,d weight%s that no counter can give: %s.', count,
              iif(count = 1, '', 's'), message),
       'the event''s total, which is a lower bound; counts of samples stay right',
       'the kernel overshot in fitting the period to -F, or the file is damaged',
       'record with a fixed period (-c), and copy the file again'
FROM diagnostic
WHERE code = 'impossible_weight'
UNION ALL
-- A period is unsigned, so a negative one is huge. Only an older pconv kept those.
SELECT m.recording_id, 'warning', event_id, cpu, largest_period_ts, NULL,
       printf('One sample of %s has a period of %.3g, more than it can have counted.', event,
              max(largest_period + (largest_period < 0) * 18446744073709551616.0)),
       'the event''s total, and the share of that sample''s function; counts of samples stay right',
       'the kernel overshot in fitting the period to -F, or the file is damaged',
       'rank by samples, or record with a fixed period (-c)'
FROM sample_summary m CROSS JOIN event e ON e.id = m.event_id, threshold
WHERE CASE WHEN largest_period NOT BETWEEN 0 AND (1 << 53) - 1
        THEN m.recording_id NOT IN (SELECT recording_id FROM diagnostic
                                    WHERE code = 'impossible_weight')
        ELSE largest_period > 1.0 * most_per_second / e.sample_freq AND e.weight_unit = 'events'
             AND e.kind <> 'tracepoint' END -- which can count bytes or nanoseconds
GROUP BY event_id
UNION ALL
SELECT c.recording_id, 'warning', event_id, NULL, NULL, NULL,
       printf('%s is a gauge, so the sum of its intervals means nothing.', event),
       'the event''s total, in event_count and in `pconv compare`', NULL,
       'take each level from counter.delta, or count without -I'
FROM metadata m CROSS JOIN counter_summary c USING (recording_id)
WHERE key GLOB 'pconv.gauge.*' AND key = 'pconv.gauge.' || event AND readings > 1
GROUP BY event_id
UNION ALL
SELECT recording_id, 'info', min(id), NULL, NULL, NULL,
       printf('Cannot judge %s against its running time, which was not recorded.', name),
       NULL, NULL, 'record with --running-time'
FROM event
WHERE is_clock AND reads_counters AND NOT reads_running_time AND position = 0
GROUP BY recording_id;
