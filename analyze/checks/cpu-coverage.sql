-- A recorded CPU whose stream stops early or never starts.
--
-- A CPU that goes offline loses its events for good, and no record says so. A
-- clock on a whole CPU samples even while that CPU is idle, so its silence is
-- evidence; that of another event is not, unless its readings show that it counts
-- like a clock. In counts, the CPU's enabled time falls short. A sample from
-- another CPU than its stream's shows a mixed-up CPU map. A CPU that comes online
-- gets no events.
WITH threshold AS (
  SELECT 0.2 AS gap_share, 1e9 AS long_gap_ns, -- a gap counts when it passes either
         50e6 AS least_gap_ns, -- CPUs are started and stopped in turn, by a recorder that can stall
         10 AS least_periods,
         0.5 AS lost_share,    -- of a gap, for the lost check to explain it
         0.5 AS whole_share,   -- of the CPUs must count throughout; a cgroup's seldom do
         1.02 AS steady_factor, 0.1 AS idle_share), -- for an event to count like a clock
-- Without an id index, samples of the idle task show that whole CPUs were recorded.
part AS (
  SELECT recording_id, event_id, cpu, 0 AS samples, NULL AS last_ts, 0 AS lost
  FROM stream
  WHERE target_tid = -1 AND cpu IS NOT NULL
  UNION ALL
  SELECT m.recording_id, m.event_id, coalesce(s.cpu, m.cpu), m.samples, m.last_ts, 0
  FROM sample_summary m CROSS JOIN stream s ON s.id = m.stream_id
  WHERE s.target_tid = -1 AND s.cpu IS NOT NULL
     OR s.cpu IS NULL AND coalesce(s.target_tid, -1) = -1 AND m.cpu IS NOT NULL
        AND m.recording_id IN (SELECT recording_id FROM thread WHERE tid = 0 AND samples)
  UNION ALL
  SELECT recording_id, NULL, cpu, 0, NULL, lost FROM loss_summary),
seen AS (
  SELECT recording_id, event_id, cpu, total(samples) AS samples, max(last_ts) AS last_ts,
         total(total(samples)) OVER (PARTITION BY event_id) AS samples_of_event,
         total(total(samples)) OVER on_cpu AS samples_on_cpu,
         total(total(lost)) OVER on_cpu
           + total(total(lost) * (cpu IS NULL)) OVER (PARTITION BY recording_id) AS lost
  FROM part
  GROUP BY recording_id, event_id, cpu
  WINDOW on_cpu AS (PARTITION BY recording_id, cpu)),
-- Events that count at one rate on all CPUs, though some of those were idle.
steady AS (
  SELECT event_id, total(running_ns) / total(readings) AS period_ns
  FROM counter_summary, threshold
  WHERE source = 'reading' AND is_cpu_wide AND running_ns > 0
  GROUP BY event_id
  HAVING count(*) > 1
     AND max(1.0 * value / running_ns) < steady_factor * min(1.0 * value / running_ns)
     AND recording_id IN (SELECT recording_id FROM thread, threshold GROUP BY recording_id
                          HAVING total(samples * (tid = 0)) >= idle_share * total(samples))),
sees_idle AS (
  SELECT DISTINCT event_id FROM profile
  WHERE event_id IN (SELECT event_id FROM audit WHERE has_all_modes AND event_id IN
                       (SELECT event_id FROM seen WHERE samples)) AND tid = 0),
gap AS MATERIALIZED (
  SELECT n.*, e.name AS event, coalesce(n.last_ts, r.first_ts) AS start_ts, r.last_ts AS end_ts,
         1.0 * r.last_ts - r.first_ts AS span_ns,
         1.0 * r.last_ts - CASE WHEN n.samples THEN n.last_ts ELSE r.first_ts END AS gap_ns,
         -- An event that is limited to a cgroup never samples the idle task.
         CASE WHEN NOT e.is_clock THEN steady.period_ns WHEN e.id IN sees_idle THEN a.period_ns END
           AS period_ns
  FROM seen n CROSS JOIN event e ON e.id = n.event_id
  CROSS JOIN recording r ON r.id = n.recording_id AND r.is_complete
  JOIN audit a ON a.recording_id = n.recording_id AND a.event_id = e.id
  LEFT JOIN steady ON steady.event_id = e.id
  WHERE samples_of_event AND (e.is_clock OR e.kind = 'hardware')),
-- A cgroup's event is enabled only while its tasks run, which is seldom the whole
-- run on most CPUs.
counted AS (
  SELECT *, avg(longest_ns - enabled_ns <= least_gap_ns) OVER (PARTITION BY event_id, run) AS whole
  FROM (SELECT recording_id, event_id, event, run, cpu, enabled_ns, last_ts,
               max(enabled_ns) OVER (PARTITION BY event_id, run) AS longest_ns
        FROM counter_summary
        WHERE source = 'stat' AND is_cpu_wide AND is_counter), threshold
  WHERE enabled_ns > 0 AND longest_ns >= coalesce(last_ts, 0) - least_gap_ns),
short AS (
  SELECT recording_id, min(event_id) AS event_id, cpu, start_ts, end_ts,
         CASE WHEN samples
           THEN printf('%s stops on CPU %d after %.3f s of %.3f s.', event, cpu,
                       (span_ns - gap_ns) / 1e9, span_ns / 1e9)
           ELSE printf('CPU %d has no samples of %s in all %.3f s.', cpu, event, span_ns / 1e9)
         END AS message
  FROM gap, threshold
  WHERE gap_ns > max(min(gap_share * span_ns, long_gap_ns), least_gap_ns, least_periods * period_ns)
    AND lost * period_ns < lost_share * gap_ns
  GROUP BY recording_id, cpu
  UNION ALL
  SELECT recording_id, min(event_id), cpu, NULL, NULL,
         printf('%s was enabled on CPU %d for %.3f s of %.3f s.', event, cpu, enabled_ns / 1e9,
                longest_ns / 1e9)
  FROM counted
  WHERE longest_ns - enabled_ns > max(min(gap_share * longest_ns, long_gap_ns), least_gap_ns)
    AND whole >= whole_share
  GROUP BY recording_id, cpu)
SELECT recording_id, 'warning' AS severity, event_id, cpu, start_ts, end_ts, message,
       'totals for the machine, and whatever ran on that CPU meanwhile' AS spoils,
       'the CPU went offline, which ends its events for good; or the recorder opened another '
       || 'CPU than it meant to; or this machine takes no samples on an idle CPU' AS cause,
       'keep CPUs online while recording, and name the online ones with -C' AS advice
FROM short
WHERE recording_id NOT IN (SELECT recording_id FROM run WHERE target = 'cgroup')
  AND (recording_id, cpu) NOT IN (SELECT recording_id, cpu FROM run_change WHERE cpu IS NOT NULL)
UNION ALL
SELECT recording_id, 'warning', NULL, cpu, min(ts), NULL,
       printf(iif(kind = 'cpu_online', 'CPU %d came online, and has no events from then on.',
                  'CPU %d went offline, which ended its events.'), cpu),
       'totals, and whatever ran on that CPU afterwards', 'the CPUs changed during the recording',
       'keep the same CPUs online while recording'
FROM run_change
WHERE kind IN ('cpu_online', 'cpu_offline')
GROUP BY recording_id, cpu
UNION ALL
-- perf opens a task's events on every CPU, and counts the CPUs again at the end.
SELECT s.recording_id, 'warning', NULL, NULL, NULL, NULL,
       printf('The workload was followed on %d of the %d CPUs that were online at the end.',
              count(DISTINCT cpu), m.value),
       'totals, and whatever ran on the other CPUs', 'a CPU came online during the recording',
       'keep the same CPUs online while recording'
FROM stream s JOIN metadata m ON m.recording_id = s.recording_id AND key = 'nrcpus_online'
WHERE target_tid > 0 AND cpu IS NOT NULL AND s.recording_id NOT IN (SELECT recording_id FROM run)
  AND event_id IN (SELECT id FROM event
                   WHERE kind IN ('software', 'hardware') AND core_type IS NULL)
  AND s.recording_id IN (SELECT recording_id FROM audit)
GROUP BY s.recording_id
HAVING count(DISTINCT cpu) < CAST(m.value AS INTEGER)
UNION ALL
SELECT m.recording_id, 'warning', min(m.event_id), s.cpu, min(m.first_ts), max(m.last_ts),
       printf('%,d samples of the stream listed for CPU %d were taken on CPU %d.',
              total(m.samples), s.cpu, min(m.cpu)),
       'everything that is told by CPU',
       'the recorder mixed up CPU numbers and positions in its CPU list',
       'trust only sample.cpu, and record with --sample-cpu and a newer recorder'
FROM sample_summary m CROSS JOIN stream s ON s.id = m.stream_id
WHERE m.cpu <> s.cpu AND s.target_tid = -1
  AND s.event_id IN (SELECT id FROM event WHERE is_clock OR kind = 'hardware')
GROUP BY m.recording_id, s.cpu
UNION ALL
SELECT recording_id, 'info', NULL, NULL, NULL, NULL,
       printf('Cannot judge whether CPUs without samples (%d, the first being CPU %d) were idle '
              || 'or offline, or ran no task of a recorded cgroup.', count(DISTINCT cpu), min(cpu)),
       NULL, NULL, 'add -e cpu-clock, without :u or a cgroup, which also samples idle CPUs'
FROM gap
WHERE NOT samples_on_cpu AND recording_id NOT IN (SELECT recording_id FROM run)
GROUP BY recording_id
HAVING NOT count(period_ns);
