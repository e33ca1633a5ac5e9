-- A profile of time that leaves out the kernel.
--
-- The kernel's share is known from the CPU time that `pconv record` stores. A clock
-- that its samples read (:S) shows it too, since it counts in every mode, but there a
-- preempted virtual CPU looks the same.
WITH threshold AS (
  SELECT 0.5 AS warning_share,
         0.7 AS read_share,      -- preemption alone can reach 0.65
         0.05 AS negligible_share,
         50e6 AS least_ns),      -- ticks split user from system time, a few ms at a time
blind AS (
  SELECT a.*, cpu_ns >= least_ns AS is_charged,
         CASE WHEN cpu_ns >= least_ns THEN 1.0 * system_ns / cpu_ns
              WHEN e.is_clock AND e.reads_counters AND NOT is_cpu_wide AND weight >= least_ns
                THEN 1 - 1.0 * period / weight END AS share
  FROM audit a CROSS JOIN event e ON e.id = a.event_id, threshold
  WHERE is_main AND measures_time AND json_extract(e.attr, '$.exclude_kernel')
    AND a.recording_id NOT IN (SELECT recording_id FROM audit JOIN event USING (recording_id)
                               WHERE id = event_id AND measures_time AND samples
                                 AND NOT json_extract(attr, '$.exclude_kernel')))
SELECT recording_id,
       iif(share >= iif(is_charged, warning_share, read_share), 'warning', 'info') AS severity,
       event_id, NULL AS cpu, NULL AS start_ts, NULL AS end_ts,
       event || ' takes no samples in the kernel'
       || iif(share IS NULL, ', and the recording does not say how much time went there.',
              printf(', where %s%.0f%% of the CPU time went.', iif(is_charged, '', 'up to '),
                     100 * share)) AS message,
       'the total, and the share of code that makes system calls or page faults' AS spoils,
       'the event has :u, which a recorder adds when kernel.perf_event_paranoid is 2 or more'
         AS cause,
       'record without :u, as root or with kernel.perf_event_paranoid at 1' AS advice
FROM blind, threshold
WHERE coalesce(share >= negligible_share, 1);
