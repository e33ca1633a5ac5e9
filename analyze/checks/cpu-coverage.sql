-- A recorded CPU whose stream stops early or never starts.
--
-- A CPU that goes offline loses its events for good, and no record says so. A
-- clock on a whole CPU samples even while that CPU is idle, so its silence is
-- evidence; that of other events is not. In counts, the CPU's enabled time falls
-- short. A sample from another CPU than its stream's shows a mixed-up CPU map.
WITH threshold AS (
  SELECT 0.2 AS gap_share, 1e9 AS long_gap_ns, -- a gap counts when it passes either
         50e6 AS least_gap_ns, -- CPUs are started and stopped in turn, by a recorder that can stall
         10 AS least_periods),
-- An event that is limited to a cgroup is silent whenever the cgroup is.
wide AS MATERIALIZED (
  SELECT s.id AS stream_id, s.recording_id, s.event_id, s.event, s.cpu,
         CASE WHEN e.is_clock AND json_extract(e.attr, '$.exclude_user', '$.exclude_kernel',
                                               '$.exclude_idle') = '[0,0,0]'
           THEN coalesce(e.sample_period, 1e9 / e.sample_freq) END AS period_ns,
         e.is_clock OR e.type = 0 AS is_steady
  FROM stream s CROSS JOIN event e ON e.id = s.event_id
  WHERE s.target_tid = -1 AND s.cpu IS NOT NULL AND s.thread_id IS NULL AND e.position = 0
    AND coalesce(e.sample_period, e.sample_freq)
    AND s.recording_id IN (SELECT id FROM recording WHERE is_complete AND samples)),
seen AS (
  SELECT m.event_id, s.cpu, min(m.first_ts) AS first_ts, max(m.last_ts) AS last_ts,
         total(m.samples) AS samples
  FROM sample_summary m CROSS JOIN stream s ON s.id = m.stream_id
  WHERE m.cpu IS s.cpu OR m.cpu IS NULL
  GROUP BY m.event_id, s.cpu),
dropped AS (
  SELECT recording_id, cpu, total(lost) AS lost FROM loss_summary GROUP BY recording_id, cpu),
gap AS MATERIALIZED (
  SELECT w.*, n.samples, n.first_ts, n.last_ts, r.first_ts AS start_ts, r.last_ts AS end_ts,
         1.0 * r.last_ts - r.first_ts AS span_ns, coalesce(d.lost, 0) AS lost,
         1.0 * r.last_ts - coalesce(n.last_ts, r.first_ts) AS gap_ns,
         total(n.samples) OVER (PARTITION BY w.recording_id, w.cpu) AS samples_on_cpu
  FROM wide w CROSS JOIN recording r ON r.id = w.recording_id
  LEFT JOIN seen n USING (event_id, cpu)
  LEFT JOIN dropped d ON d.recording_id = w.recording_id AND d.cpu = w.cpu
  WHERE coalesce(r.command, '') NOT GLOB '* -G*' AND coalesce(r.command, '') NOT GLOB '*-cgroup[ =]*'
    AND w.event_id IN (SELECT event_id FROM seen)),
counted AS (
  SELECT recording_id, event_id, event, cpu, enabled_ns,
         max(enabled_ns) OVER (PARTITION BY event_id, run) AS longest_ns
  FROM counter_summary
  WHERE source = 'stat' AND is_cpu_wide AND is_counter AND recording_id IN (
    SELECT id FROM recording
    WHERE coalesce(command, '') NOT GLOB '* -G*' AND coalesce(command, '') NOT GLOB '*-cgroup[ =]*')),
short AS (
  SELECT recording_id, min(event_id) AS event_id, cpu, coalesce(last_ts, start_ts) AS start_ts, end_ts,
         CASE WHEN samples IS NULL
           THEN printf('CPU %d has no samples of %s in all %.3f s.', cpu, event, span_ns / 1e9)
           ELSE printf('%s stops on CPU %d after %.3f s of %.3f s.', event, cpu,
                       (span_ns - gap_ns) / 1e9, span_ns / 1e9) END AS message
  FROM gap, threshold
  WHERE gap_ns > max(min(gap_share * span_ns, long_gap_ns), least_gap_ns, least_periods * period_ns)
    AND lost * period_ns < gap_ns / 2 -- else the lost check explains it
  GROUP BY recording_id, cpu
  UNION ALL
  SELECT recording_id, min(event_id), cpu, NULL, NULL,
         printf('%s was enabled on CPU %d for %.3f s of %.3f s.', event, cpu, enabled_ns / 1e9,
                longest_ns / 1e9)
  FROM counted, threshold
  WHERE longest_ns - enabled_ns > max(min(gap_share * longest_ns, long_gap_ns), least_gap_ns)
  GROUP BY recording_id, cpu)
SELECT recording_id, 'warning' AS severity, event_id, cpu, start_ts, end_ts, message,
       'totals for the machine, and whatever ran on that CPU meanwhile' AS spoils,
       'the CPU went offline, which ends its events for good; or the recorder opened another '
       || 'CPU than it meant to; or this machine takes no samples on an idle CPU' AS cause,
       'keep CPUs online while recording, and name the online ones with -C' AS advice
FROM short
UNION ALL
SELECT m.recording_id, 'warning', min(m.event_id), s.cpu, min(m.first_ts), max(m.last_ts),
       printf('%,d samples of the stream listed for CPU %d were taken on CPU %d.',
              total(m.samples), s.cpu, min(m.cpu)),
       'everything that is told by CPU',
       'the recorder mixed up CPU numbers and positions in its CPU list',
       'trust only sample.cpu, and record with --sample-cpu and a newer recorder'
FROM sample_summary m CROSS JOIN stream s ON s.id = m.stream_id
WHERE m.cpu <> s.cpu AND s.event_id IN (SELECT event_id FROM wide WHERE is_steady)
GROUP BY m.recording_id, s.cpu
UNION ALL
SELECT recording_id, 'info', NULL, NULL, NULL, NULL,
       printf('Cannot judge whether CPUs without samples (%d, the first being CPU %d) were idle '
              || 'or offline.', count(DISTINCT cpu), min(cpu)),
       NULL, NULL, 'add -e cpu-clock, which also samples idle CPUs'
FROM gap
WHERE is_steady AND period_ns IS NULL AND NOT samples_on_cpu
  AND recording_id NOT IN (SELECT recording_id FROM wide WHERE period_ns)
GROUP BY recording_id;
