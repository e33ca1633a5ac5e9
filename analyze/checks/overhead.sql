-- A profile that is largely of the recording itself.
--
-- Each tracepoint or probe that fires runs perf's own code in the kernel, which a
-- clock or cycles samples like any other. Without such a profile, or without the
-- kernel's names, the pace of the samples is the evidence.
WITH threshold AS (
  SELECT 0.25 AS warning_share, 0.05 AS info_share,
         20 AS least_samples,   -- in that code: starting and stopping take a few
         2e3 AS warning_ns,     -- between samples, each of which costs about 1 us
         10e3 AS info_ns,
         5000 AS least_paced),  -- fewer are a burst that is soon over
own (pattern) AS (
  VALUES ('perf_*'), ('_*perf_*'), ('*uprobe*'), ('*uretprobe*'), ('kprobe_*'),
         ('kretprobe_*'), ('__traceiter_*'), ('get_perf_callchain'), ('unwind_next_frame')),
-- With call graphs the largest total also holds the helpers that this code calls.
profiled AS MATERIALIZED (
  SELECT a.recording_id, a.event_id, a.event,
         max(total(p.self), 1.0 * max(p.total)) / a.weight AS share,
         max(total(p.self_samples), 1.0 * max(p.total_samples)) AS samples
  FROM audit a JOIN function_profile p USING (event_id)
  CROSS JOIN function f ON f.id = p.function_id CROSS JOIN dso d ON d.id = f.dso_id
  WHERE is_main AND measures_time AND d.is_kernel
    AND EXISTS (SELECT 1 FROM own WHERE f.name GLOB pattern)
  GROUP BY a.event_id),
paced AS (
  SELECT recording_id, cpu, total(samples) AS samples,
         min(1.0 * max(last_ts) - min(first_ts), coalesce(max(running_ns), 9e18)) / total(samples)
           AS apart_ns
  FROM sample_summary
  -- Hardware can write samples at no such cost.
  JOIN (SELECT event_id, running_ns FROM audit CROSS JOIN event e ON e.id = event_id
        WHERE kind IN ('software', 'tracepoint', 'breakpoint') AND NOT is_clock) USING (event_id)
  WHERE last_ts > first_ts AND cpu IS NOT NULL
    AND recording_id NOT IN (SELECT recording_id FROM profiled)
  GROUP BY recording_id, cpu),
found AS (
  SELECT recording_id, share >= warning_share AS is_large, NULL AS cpu,
         printf('%.1f%% of the weight of %s is in the kernel''s code for recording events.',
                100 * share, event) AS message
  FROM profiled, threshold
  WHERE share >= info_share AND samples >= least_samples
  UNION ALL
  SELECT recording_id, min(apart_ns) < warning_ns, cpu,
         printf('One CPU took %,d samples, one every %.1f us. Each costs about a microsecond.',
                samples, apart_ns / 1e3)
  FROM paced, threshold
  WHERE apart_ns < info_ns AND samples >= least_paced
  GROUP BY recording_id)
SELECT recording_id, iif(is_large, 'warning', 'info') AS severity, NULL AS event_id, cpu,
       NULL AS start_ts, NULL AS end_ts, message,
       'every time and duration, which is longer than it would be unrecorded, and the share of '
       || 'the code that fires the events' AS spoils,
       'events fire so often that recording them is much of the work' AS cause,
       'record the frequent events apart from the profile, narrow them with --filter, leave out '
       || 'call graphs, or count them with `pconv stat`' AS advice
FROM found;
