-- A CPU that stopped, as a virtual one does when its host runs something else.
--
-- The clock goes on and its timer cannot fire. Where a sample weighs what the clock
-- counted, the next one takes the whole stop. Otherwise a clock on a whole CPU shows a
-- hole. A clock that is limited to a cgroup has holes too, so a hole counts only if the
-- clock sampled the idle task, or was busy on every CPU and fell silent on all at once.
WITH threshold AS (
  SELECT 100e6 AS least_ns,     -- shorter stops are everyday life in a virtual machine
         10 AS least_periods,
         2 AS unseen_periods,   -- between a sample and the stop's start or end
         0.05 AS warning_share, -- enough to move a function to the top
         0.5 AS busy_share),
clock AS MATERIALIZED (
  SELECT a.*, e.reads_counters, max(least_ns, least_periods * period_ns) AS long_ns
  FROM audit a CROSS JOIN event e ON e.id = a.event_id, threshold
  WHERE e.is_clock AND has_all_modes AND samples),
heavy AS (
  SELECT event_id, cpu, largest_delta AS ns, largest_delta_ts AS end_ts FROM reading_summary
  WHERE period > 0 AND NOT is_first AND NOT spans_throttle AND NOT spans_loss
  UNION ALL -- Some kernels add the periods that a timer skips to its next sample.
  SELECT event_id, cpu, largest_period, largest_period_ts FROM sample_summary
  WHERE event_id IN (SELECT event_id FROM clock WHERE NOT reads_counters)),
-- Holes that a throttle, a loss or a pause may explain are left to those.
quiet AS (
  SELECT recording_id, event_id,
         -- When all CPUs were silent, less the time in which a stop can begin and end unseen.
         max(longest_gap_end_ts - longest_gap_ns) + unseen_periods * period_ns AS from_ts,
         min(longest_gap_end_ts) - unseen_periods * period_ns AS until_ts,
         count(*) >= (SELECT count(DISTINCT cpu) FROM stream s WHERE s.event_id = c.event_id)
           AND c.period > busy_share * total(1.0 * c.last_ts - c.first_ts - longest_gap_ns)
           AS is_busy
  FROM clock c JOIN sample_summary m USING (recording_id, event_id), threshold
  WHERE is_cpu_wide AND NOT reads_counters
    AND event_id NOT IN (SELECT event_id FROM throttle_summary)
    AND recording_id NOT IN (SELECT recording_id FROM loss_summary WHERE lost > 0
                             UNION SELECT recording_id FROM run_change
                             UNION SELECT recording_id FROM run WHERE target = 'cgroup')
  GROUP BY event_id
  HAVING max(longest_gap_ns) > long_ns AND max(largest_period) <= long_ns),
-- A task that begins or ends while every CPU is silent shows a pause, not a stop.
silent AS (
  SELECT event_id FROM quiet q
  WHERE (is_busy AND from_ts < until_ts
         OR EXISTS (SELECT 1 FROM profile p WHERE p.event_id = q.event_id AND tid = 0))
    AND NOT EXISTS (SELECT 1 FROM thread t
                    WHERE t.recording_id = q.recording_id
                      AND (t.start_ts BETWEEN from_ts AND until_ts
                           OR t.end_ts BETWEEN from_ts AND until_ts))),
stop AS (
  SELECT c.*, is_hole, count(*) AS stops, total(ns) AS ns, max(ns) AS longest_ns, end_ts, cpu,
         total(ns) / (weight + is_hole * total(ns)) AS share
  FROM (SELECT *, 0 AS is_hole FROM heavy
        UNION ALL
        SELECT event_id, cpu, longest_gap_ns, longest_gap_end_ts, 1 FROM sample_summary
        WHERE event_id IN silent)
  JOIN clock c USING (event_id)
  WHERE ns > long_ns
  GROUP BY event_id, is_hole)
SELECT recording_id, iif(share >= warning_share, 'warning', 'info') AS severity, event_id,
       iif(stops = 1, cpu, NULL) AS cpu, end_ts - longest_ns AS start_ts, end_ts,
       printf(iif(is_hole, '%s took no sample for %.0f ms', 'One sample of %s weighs %.0f ms')
              || ', though its period is %.2f ms. ', event, longest_ns / 1e6, period_ns / 1e6)
       || iif(stops = 1, 'That is', printf('The longest stops of %,d counters are', stops))
       || printf(' %.1f%% of the time.', 100 * share) AS message,
       iif(is_hole, 'totals and rates, which leave out the hole, and any duration that spans it',
           'the total, and the share of the function that was running, which got the whole stop')
         AS spoils,
       'the host stopped this virtual CPU, or interrupts were off'
       || iif(is_hole, '; or sampling was paused, which perf does not record', '') AS cause,
       'record again on a quieter host, or keep to the time before or after the stop' AS advice
FROM stop, threshold
UNION ALL
SELECT recording_id, 'info', NULL, NULL, NULL, NULL,
       'Cannot judge whether a CPU stalled: ' || f.message || '.', NULL, NULL, NULL
FROM absent_fact f
WHERE fact = 'sample_summary.longest_gap'
  AND recording_id IN (SELECT recording_id FROM clock WHERE is_cpu_wide OR reads_counters);
