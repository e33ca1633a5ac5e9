-- Members of a group that counted over different spans.
--
-- Before Linux 6.16 a throttle stops only the event that overflowed, and its
-- siblings count on. Intervals between samples that cross no throttle give the
-- true ratio of a member to its leader; those that cross one should give the
-- same. Events that count the very same thing must agree even without a throttle,
-- except clocks, which drift apart by 6% and more on a preempted virtual CPU.
WITH threshold AS (
  SELECT 1.15 AS like_factor,    -- across throttles, for events that must agree and so give 1.00
         1.5 AS unlike_factor,   -- for others, whose ratio moves with the workload
         1.05 AS prone_factor,   -- for clocks and hardware before 6.16: 5% throttled gives 1.21
         2.0 AS fixed_kernel,    -- multiplies the factor where the fault is fixed
         8 AS unlike_intervals,  -- fewer could all lie in one phase of the program
         0.02 AS stopped_share,  -- a shorter stop explains no difference between them
         0.02 AS like_error,     -- the least error in the whole ratio; healthy twins give 0.0005
         0.05 AS unlike_error,   -- unless the pair is prone to the fault
         6 AS deviations),       -- of Poisson noise, so that small counts say nothing
-- An interval that crosses a loss may hide a throttle, so it is no baseline.
total AS (
  SELECT recording_id, event_id, leader_id,
         total(delta) AS member, total(leader_delta) AS leader,
         total(delta * (NOT spans_throttle AND NOT spans_loss)) AS clean_member,
         total(leader_delta * (NOT spans_throttle AND NOT spans_loss)) AS clean_leader,
         total(readings * (NOT spans_throttle AND NOT spans_loss)) AS clean_intervals,
         total(delta * spans_throttle) AS crossing_member,
         total(leader_delta * spans_throttle) AS crossing_leader,
         total(readings * spans_throttle) AS crossings,
         1.0 * max(last_ts) - min(first_ts) AS span_ns,
         min(CASE WHEN spans_throttle THEN first_ts END) AS start_ts,
         max(CASE WHEN spans_throttle THEN last_ts END) AS end_ts,
         CASE WHEN min(cpu) = max(cpu) THEN min(cpu) END AS cpu
  FROM reading_summary
  WHERE stream_id <> leader_stream_id
    AND leader_id NOT IN (SELECT leader_id FROM reading_summary WHERE backwards)
  GROUP BY event_id),
stop AS (
  SELECT event_id, total(duration_ns) AS ns FROM throttle_summary GROUP BY event_id),
pair AS MATERIALIZED (
  SELECT t.*, m.name, m.position, l.name AS leader_name, m.is_clock,
         m.is_clock AND l.is_clock
           OR m.type = l.type AND m.config = l.config
          AND m.kind <> 'tracepoint' -- which can have filters
          AND json_extract(m.attr, '$.config1', '$.config2', '$.config3', '$.precise_ip',
                           '$.exclude_user', '$.exclude_kernel', '$.exclude_hv',
                           '$.exclude_idle', '$.exclude_host', '$.exclude_guest')
            = json_extract(l.attr, '$.config1', '$.config2', '$.config3', '$.precise_ip',
                           '$.exclude_user', '$.exclude_kernel', '$.exclude_hv',
                           '$.exclude_idle', '$.exclude_host', '$.exclude_guest') AS is_like,
         m.kind IN ('software', 'tracepoint') AND NOT m.is_clock
           OR l.kind IN ('software', 'tracepoint') AND NOT l.is_clock AS is_bursty,
         m.generic_name IS 'task-clock' OR l.generic_name IS 'task-clock' AS has_task_clock,
         -- A ratio falls only when the member stops, or when the leader jumps.
         own.ns IS NOT NULL OR l.generic_name IS 'task-clock' AS may_fall,
         coalesce(own.ns, 0) + coalesce(led.ns, 0) AS stopped_ns,
         (CAST(r.kernel AS INTEGER), -- NULL when the kernel is unknown
          CAST(substr(r.kernel, instr(r.kernel, '.') + 1) AS INTEGER)) >= (6, 16) AS is_fixed,
         member / leader AS ratio, clean_member / clean_leader AS clean_ratio,
         crossing_member / crossing_leader AS crossing_ratio
  FROM total t
  CROSS JOIN event m ON m.id = t.event_id
  CROSS JOIN event l ON l.id = t.leader_id
  CROSS JOIN recording r ON r.id = t.recording_id
  LEFT JOIN stop own ON own.event_id = t.event_id
  LEFT JOIN stop led ON led.event_id = t.leader_id),
measured AS MATERIALIZED (
  SELECT *, CASE WHEN is_like THEN 1.0 ELSE clean_ratio END AS true_ratio,
         CASE WHEN is_prone THEN prone_factor WHEN is_like THEN like_factor ELSE unlike_factor END
           * CASE WHEN is_fixed THEN fixed_kernel ELSE 1 END AS factor,
         CASE WHEN is_like OR is_prone THEN like_error ELSE unlike_error END AS least_error
  FROM (SELECT *, is_fixed IS 0 AND NOT is_bursty AS is_prone FROM pair), threshold),
-- Only what the crossing intervals add counts against throttles: drift elsewhere could hide it.
excess AS (
  SELECT *, crossing_member - true_ratio * crossing_leader AS crossing_excess,
         member - true_ratio * leader AS excess, least_error * true_ratio * leader AS least_excess,
         deviations * deviations * member
           * CASE WHEN is_like THEN 1 ELSE 1 + crossing_leader / clean_leader END AS noise_squared
  FROM measured),
judged AS MATERIALIZED (
  SELECT *,
         (crossing_ratio > factor * max(true_ratio, coalesce(clean_ratio, 0))
          OR may_fall AND crossing_ratio * factor < min(true_ratio, coalesce(clean_ratio, 1)))
         AND abs(crossing_excess) > least_excess
         AND crossing_excess * crossing_excess > noise_squared
         AND (is_like OR (is_prone OR crossings >= unlike_intervals)
                     AND NOT (is_fixed IS 1 AND is_bursty)
                     AND stopped_ns >= stopped_share * coalesce(span_ns, 0)) AS is_by_throttle
  FROM excess
  WHERE true_ratio > 0 AND leader > 0)
SELECT recording_id, 'error' AS severity, event_id, cpu, start_ts, end_ts,
       printf('%s (member %d) counted %,d and its leader %s %,d, a ratio of %#.3g. The corrected '
              || 'ratio is %#.3g.', name, position, member, leader_name, leader, ratio, true_ratio)
       || CASE WHEN NOT coalesce(is_by_throttle, 0) THEN ' The two count the same thing.'
          ELSE printf(' Intervals across a throttle (%,d) give %#.3g', crossings, crossing_ratio)
               || CASE WHEN clean_ratio IS NULL THEN '.'
                  ELSE printf('; the others (%,d) give %#.3g.', clean_intervals, clean_ratio) END
          END AS message,
       'every ratio between members of the group, and the weight of each sample that '
       || 'follows a throttle' AS spoils,
       CASE WHEN NOT coalesce(is_by_throttle, 0)
         THEN 'no throttle explains it: the PMU driver or a hypervisor stopped one counter '
              || 'alone, or THROTTLE records were lost'
       WHEN has_task_clock AND (is_fixed OR crossing_excess < 0)
         THEN 'task-clock jumps forward when it restarts after a throttle (still so in Linux 7.3)'
       ELSE 'a throttle stopped one event while the rest of its group kept counting '
            || '(fixed in Linux 6.16)' END AS cause,
       CASE WHEN is_by_throttle
         THEN 'sample less often (a larger -c or a lower -F) or raise '
              || 'kernel.perf_event_max_sample_rate; in this recording, trust only the '
              || 'intervals without a throttle'
       ELSE 'count the same group with `pconv stat` to see whether the counters agree '
            || 'without sampling' END AS advice
FROM judged
-- Clocks are left out here: on a preempted virtual CPU they drift apart by themselves.
WHERE is_by_throttle
   OR is_like AND NOT is_clock AND abs(excess) > least_excess AND excess * excess > noise_squared
UNION ALL
SELECT l.recording_id, 'info', l.id, NULL, NULL, NULL,
       printf('Cannot judge the group led by %s: its samples do not read the members.', l.name),
       NULL, NULL, 'add :S to the group, as in -e ''{cycles,instructions}:S'''
FROM event l
WHERE l.id IN (SELECT leader_id FROM event
               WHERE position > 0 AND (kind NOT IN ('software', 'tracepoint') OR is_clock))
  AND coalesce(l.sample_period, l.sample_freq)
  AND l.id NOT IN (SELECT leader_id FROM event WHERE reads_counters);
