-- Events that were asked for and never ran.
--
-- A core type that the task never visited does not count, if the event ran on
-- another. A sampling event that never ran leaves no trace, so there the file
-- cannot tell it from one that never fired, unless the same event fired elsewhere.
-- An event that the machine lacks, or a cgroup without tasks, spoils no other count.
WITH threshold AS (SELECT 20 AS twin_samples), -- fewer, and silence could be chance
run AS (
  SELECT recording_id, min(event_id) AS event_id, total(enabled_ns) AS enabled_ns,
         total(running_ns) AS running_ns
  FROM counter_summary
  WHERE source = 'stat' AND is_counter
  GROUP BY recording_id, run, family),
stat AS (
  SELECT event_id, total(enabled_ns * (running_ns = 0)) AS idle_ns,
         total(enabled_ns > 0 AND running_ns = 0) AS idle_runs, count(*) AS runs
  FROM run
  GROUP BY event_id),
absent AS (
  SELECT id, recording_id, label,
         recording_id IN (SELECT recording_id FROM run WHERE enabled_ns > 0) AS has_others,
         CASE WHEN attr IS NOT NULL AND NOT read_format THEN 'bpf' -- perf never opened it itself
              WHEN id IN (SELECT event_id FROM counter_summary WHERE is_cpu_wide) AND NOT is_pinned
                THEN 'cgroup'
              WHEN recording_id IN (SELECT recording_id FROM metadata WHERE key = 'pmu_mappings'
                                    AND value NOT GLOB '*cpu*' AND value NOT GLOB '*arm*')
                THEN 'unsupported' -- the machine has no PMU
              WHEN leader_id IN (SELECT id FROM event WHERE is_pinned) THEN 'pinned'
              WHEN leader_id IN (SELECT leader_id FROM event WHERE position > 0) THEN 'group'
              ELSE 'unsupported' END AS why
  FROM (SELECT *, json_extract(attr, '$.enable_on_exec') IS 1 AS on_exec FROM event)
  WHERE is_counter
    AND id NOT IN (SELECT event_id FROM counter_summary WHERE enabled_ns IS NOT 0 OR value)
    -- A task that slept throughout enables nothing, and its counts are truly 0.
    AND (recording_id IN (SELECT recording_id FROM run WHERE enabled_ns > 0)
         OR (on_exec OR id NOT IN (SELECT event_id FROM counter_summary WHERE NOT is_cpu_wide))
            AND recording_id IN (SELECT recording_id FROM record_count WHERE type = 'STAT_ROUND'))),
sampled AS (
  SELECT e.recording_id, e.type, e.config, max(s.samples) AS samples
  FROM (SELECT event_id, total(samples) AS samples FROM sample_summary GROUP BY event_id) s
  CROSS JOIN event e ON e.id = s.event_id
  GROUP BY e.recording_id, e.type, e.config)
SELECT e.recording_id, 'error' AS severity, e.id AS event_id, NULL AS cpu, NULL AS start_ts,
       NULL AS end_ts,
       printf('%s was enabled for %.1f ms and never ran', e.label, idle_ns / 1e6)
       || CASE WHEN runs > 1 THEN printf(', in %d of %d runs.', idle_runs, runs) ELSE '.' END
         AS message,
       'the event''s count, whose 0 means unknown' AS spoils,
       'pinned events or the NMI watchdog held the counters, its group is too large for the '
       || 'PMU, or the run ended before its turn' AS cause,
       'count fewer events at a time, split large groups, and drop :D' AS advice
FROM stat s CROSS JOIN event e ON e.id = s.event_id
WHERE idle_runs
UNION ALL
SELECT recording_id,
       CASE WHEN why IN ('cgroup', 'unsupported') AND has_others THEN 'info'
            WHEN why = 'cgroup' THEN 'warning' ELSE 'error' END,
       id, NULL, NULL, NULL,
       printf(iif(why = 'bpf', 'The file holds no count of %s.', '%s was never enabled.'), label),
       'the event''s count, which is unknown',
       CASE why
         WHEN 'bpf' THEN 'perf stat record stores no count that BPF made (--bpf-counters or /b)'
         WHEN 'cgroup' THEN 'it is limited to a cgroup in which no task ran'
         WHEN 'pinned'
           THEN 'it is pinned and found no free counter, or this CPU does not support it'
         WHEN 'group'
           THEN 'its group is too large for the PMU, or this CPU does not support a member'
         ELSE 'the kernel refused the event: this CPU or virtual machine does not support it' END,
       CASE why WHEN 'bpf' THEN 'count without BPF, or keep what `perf stat -x,` prints'
                WHEN 'cgroup' THEN NULL
                WHEN 'unsupported' THEN 'leave out events that `pconv list` does not show there'
                ELSE 'split large groups, and drop :D' END
FROM absent
UNION ALL
SELECT e.recording_id, CASE WHEN twin.samples >= twin_samples AND e.recording_id IN
                              (SELECT recording_id FROM event WHERE is_pinned)
                         THEN 'warning' ELSE 'info' END,
       e.id, NULL, NULL, NULL,
       printf('%s has no samples', e.label)
       || CASE WHEN twin.samples THEN printf(', though the same event has %,d elsewhere in the '
                                             || 'recording.', twin.samples)
          ELSE ': cannot judge whether it never ran or never reached its period.' END,
       'any conclusion that the event did not happen',
       'other events may have held all the counters, as pinned ones do',
       'count the same events with `pconv stat`, which records running times'
FROM event e LEFT JOIN sampled twin USING (recording_id, type, config), threshold
WHERE e.position = 0 AND e.kind IN ('hardware', 'cache', 'raw')
  AND coalesce(e.sample_period, e.sample_freq)
  AND e.core_type IS NULL -- the task may have stayed on the other types
  AND e.recording_id IN (SELECT id FROM recording WHERE samples >= twin_samples)
  AND e.id NOT IN (SELECT m.leader_id FROM sample_summary s
                   CROSS JOIN event m ON m.id = s.event_id);
