-- Sample periods that cover little of what the counter counted.
--
-- Each sample should stand for one period of its event. When the counter moves
-- much further than that between samples, overflows went by unsampled. Intervals
-- across a throttle are left to the throttled check.
WITH threshold AS (
  SELECT 0.5 AS info_share,
         0.3 AS warning_share, -- a preempted virtual CPU can bring it down to 0.35
         10 AS least_readings, -- among fewer, one late interrupt would decide
         50e3 AS short_period_ns, -- near what a timer interrupt can cost
         10e3 AS timer_floor_ns), -- the kernel sets no shorter timer
covered AS (
  SELECT event_id, total(period) AS period, total(delta) AS counted, total(readings) AS readings,
         CASE WHEN min(cpu) = max(cpu) THEN min(cpu) END AS cpu,
         min(first_ts) AS start_ts, max(last_ts) AS end_ts
  FROM reading_summary
  WHERE period > 0 AND NOT is_first AND NOT spans_throttle AND NOT backwards
  GROUP BY event_id),
low AS (
  -- A clock counts in every mode, even those that it does not sample.
  SELECT c.*, e.recording_id, e.name, e.is_clock,
         e.is_clock AND period / readings <= short_period_ns AS is_fast,
         e.is_clock AND period / readings > short_period_ns
           AND json_extract(e.attr, '$.exclude_user', '$.exclude_kernel', '$.exclude_idle')
               <> '[0,0,0]' AS skips_modes
  FROM covered c CROSS JOIN event e ON e.id = c.event_id, threshold
  WHERE readings >= least_readings AND period < info_share * counted)
SELECT recording_id,
       CASE WHEN is_fast OR period < warning_share * counted AND NOT skips_modes THEN 'warning'
            ELSE 'info' END AS severity,
       event_id, cpu, start_ts, end_ts,
       printf('The periods of %,d samples of %s cover %.1f%% of what it counted: ', readings, name,
              100 * period / counted)
       || CASE WHEN is_clock THEN printf('%.1f of %.1f ms.', period / 1e6, counted / 1e6)
               ELSE printf('%,d of %,d events.', period, counted) END AS message,
       'totals made from sample counts or periods, which are low; weights made from readings '
       || 'charge the unsampled part to the next sample' AS spoils,
       CASE WHEN skips_modes THEN 'a clock keeps counting in the modes that :u, :k or :I keep it '
                                  || 'from sampling'
            WHEN is_clock THEN 'the timer could not keep up, the virtual CPU was preempted, or '
                               || 'samples were lost'
            ELSE 'overflow interrupts came late, or samples were lost' END AS cause,
       CASE WHEN skips_modes THEN 'record without the modifier to see where the rest went'
            ELSE 'sample less often (a larger -c or a lower -F), on a quieter machine' END AS advice
FROM low, threshold
UNION ALL
SELECT a.recording_id, 'warning', event_id, NULL, NULL, NULL,
       printf('A sample of %s weighs %,d ns, but the kernel takes at most one every %,d ns.', event,
              weight / samples, timer_floor_ns),
       'the event''s total and every time made from it, which are low; shares stay right',
       'the period is shorter than the timer allows, or the kernel wrote wrong periods',
       'use a period of 100000 ns or more'
FROM audit a CROSS JOIN event e ON e.id = event_id, threshold
WHERE e.is_clock AND NOT reads_counters AND weight / samples < timer_floor_ns
  AND attr IS NOT NULL -- text may not give the periods
UNION ALL
SELECT recording_id, 'info', id, NULL, NULL, NULL,
       printf('Cannot judge whether the timer of %s kept up with a period of %.1f us: its samples '
              || 'do not read the counter.', name,
              coalesce(sample_period, 1e9 / sample_freq) / 1e3),
       NULL, NULL, 'add :S to the event'
FROM event, threshold
WHERE is_clock AND NOT reads_counters
  AND coalesce(sample_period, 1e9 / sample_freq) BETWEEN timer_floor_ns AND short_period_ns;
