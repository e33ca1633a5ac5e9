-- Samples that add up to less than the kernel counted.
--
-- `pconv record` stores each event's closing count and times, and the CPU time that
-- the kernel charged. Weight can go missing at three steps: the event is not enabled
-- while the workload runs, it is enabled and has no counter, or it counts and takes no
-- sample. The main event's figure is given even when it is good.
WITH threshold AS (
  SELECT 0.85 AS sampled_share, -- healthy servers and compilers give 0.93 and more
         0.9 AS running_share,
         0.5 AS enabled_share,  -- the charge also holds exec, exit and part of each switch
         20e6 AS least_ns, 100 AS least_events, -- starting and stopping cost less
         2 AS spare_periods,    -- that a counter or a task may leave unsampled
         40e6 AS split_noise_ns), -- ticks split user from system time: sqrt(this * time) is noise
-- Each counter ends part of the way into a period.
unfinished AS (
  SELECT event_id, total(largest_period) AS weight FROM sample_summary GROUP BY event_id),
expected AS (
  SELECT a.*, e.is_clock, e.is_pinned, e.is_inherited, e.leader_id,
         CASE WHEN NOT e.is_clock OR has_all_modes OR e.reads_counters THEN counted
              WHEN json_extract(e.attr, '$.exclude_kernel')
                THEN counted * (1 - 1.0 * system_ns / cpu_ns) END - a.weight AS unsampled,
         iif(e.is_clock AND NOT has_all_modes, split_noise_ns * counted, 0) AS noise_squared,
         coalesce(e.sample_period, 1.0 * a.weight / a.samples, period_ns) AS one_period,
         iif(e.is_clock, least_ns, least_events)
           + spare_periods * max(coalesce(u.weight, 0), coalesce(e.sample_period, period_ns, 0))
           AS slack
  FROM audit a CROSS JOIN event e ON e.id = a.event_id
  LEFT JOIN unfinished u USING (event_id), threshold
  -- A member that is only read has no period to bound what follows the last sample.
  WHERE accounted_percent IS NOT NULL AND coalesce(e.sample_period, e.sample_freq)),
judged AS (
  SELECT *, CASE
    WHEN running_ns < running_share * enabled_ns AND enabled_ns - running_ns > least_ns
      THEN 'no counter'
    WHEN unsampled > max((1 - sampled_share) * (unsampled + weight), slack)
     AND unsampled * unsampled > noise_squared THEN CASE
      WHEN recording_id IN (SELECT recording_id FROM loss_summary WHERE lost > 0) THEN 'lost'
      WHEN leader_id IN (SELECT leader_id FROM throttle_summary) THEN 'throttled'
      WHEN NOT is_cpu_wide AND unsampled < spare_periods * one_period * (
        SELECT count(creator_id) FROM thread t WHERE t.recording_id = x.recording_id)
        THEN 'tasks'
      WHEN is_clock THEN 'timer' ELSE 'unknown' END
    WHEN NOT is_clock AND -unsampled > max((1 - sampled_share) * counted, slack) THEN 'too much'
    WHEN measures_time AND enabled_ns < enabled_share * cpu_ns AND cpu_ns - enabled_ns > least_ns
      THEN 'not enabled' END AS fault
  FROM expected x, threshold)
SELECT recording_id, iif(fault IS NULL, 'info', 'warning') AS severity, event_id, NULL AS cpu,
       NULL AS start_ts, NULL AS end_ts,
       printf('The samples of %s account for %.1f%% of ', event, accounted_percent)
       || CASE WHEN is_clock
            THEN printf('the CPU time%s: %.1f of %.1f ms.', iif(is_cpu_wide AND cpu_ns IS NULL,
                        ', idle time included', ''), weight / 1e6,
                        max(enabled_ns, coalesce(cpu_ns, 0)) / 1e6)
            ELSE printf('its events: they weigh %,d, and it counted %,d', weight, counted)
                 || iif(fault IN ('no counter', 'not enabled'),
                        printf(' in %.1f of the %.1f ms that the workload ran.', running_ns / 1e6,
                               max(enabled_ns, coalesce(cpu_ns, 0)) / 1e6), '.') END AS message,
       iif(fault IS NULL, NULL, 'the event''s total, and the share of whatever ran when its '
                                || 'samples were too few') AS spoils,
       CASE fault
         WHEN 'no counter' THEN 'the event had no hardware counter for part of the time: another '
           || 'perf, the NMI watchdog or this recording''s other events took them'
         WHEN 'lost' THEN 'samples were lost'
         WHEN 'throttled' THEN 'the kernel throttled the event'
         WHEN 'tasks' THEN 'each task ends with part of a period unsampled, and there were many'
         WHEN 'timer' THEN 'the timer skipped periods: the host stopped this virtual CPU, or '
           || 'interrupts were off, or the period is too short'
         WHEN 'unknown' THEN 'the event counted without taking samples, and no record says why'
         WHEN 'too much' THEN 'with -F a sample carries a guess at the next period, and bursts '
           || 'make the guess too high'
         WHEN 'not enabled' THEN CASE
           WHEN is_pinned THEN 'the pinned event lost its counter for good'
           WHEN NOT is_inherited THEN 'the event does not follow the workload''s children'
           ELSE 'the time went where a task''s events do not follow: a set-uid program, the end '
             || 'of an exit, or switching between tasks' END END AS cause,
       CASE WHEN fault = 'no counter' THEN 'stop other profilers, or record fewer events'
            WHEN fault IN ('tasks', 'not enabled') THEN 'record whole CPUs with -a'
            WHEN fault = 'too much' THEN 'record with a fixed period (-c)'
            WHEN fault IS NOT NULL THEN 'sample less often, on a quieter machine' END AS advice
FROM judged
WHERE fault IS NOT NULL OR is_main;
