-- The kernel stopped an event because it sampled too often.
--
-- A throttle's span can include sleep, but a busy CPU's next tick ends it, so each
-- counts for a tick at most. The running time of the intervals that cross a throttle
-- is another bound, where it was recorded.
WITH threshold AS (
  SELECT 0.01 AS negligible_share, -- of the time and of the samples: below sampling noise
         10e6 AS tick_ns),         -- the longest that Linux has
stopped AS (
  SELECT recording_id, event_id, event, leader_id, total(throttles) AS throttles,
         total(1.0 * last_ts - first_ts) AS span_ns,
         min(first_ts) AS start_ts, max(last_ts) AS end_ts,
         CASE WHEN min(cpu) = max(cpu) THEN min(cpu) END AS cpu
  FROM throttle_summary
  GROUP BY event_id),
bounded AS (
  SELECT event_id, total(min(max(duration_ns, 0), tick_ns)) AS duration_ns
  FROM throttle, threshold
  GROUP BY event_id),
sampled AS (
  SELECT event_id, event, total(samples) AS samples, total(1.0 * last_ts - first_ts) AS span_ns
  FROM sample_summary
  GROUP BY event_id),
-- From Linux 6.16 the leader logs its group's throttles, which the fastest member causes.
fastest AS (
  SELECT e.leader_id, event_id, max(samples)
  FROM sampled CROSS JOIN event e ON e.id = event_id
  WHERE e.leader_id NOT IN (SELECT leader_id FROM stopped WHERE event_id <> leader_id)
  GROUP BY e.leader_id),
ran AS (
  SELECT event_id, total(running_delta_ns) AS running_ns,
         total(running_delta_ns * spans_throttle) AS crossing_ns
  FROM reading_summary
  GROUP BY event_id),
measured AS (
  SELECT t.recording_id, coalesce(s.event_id, t.event_id) AS event_id,
         coalesce(s.event, t.event) AS event,
         iif(s.event_id <> t.event_id, t.event, NULL) AS leader,
         throttles, duration_ns, start_ts, end_ts, cpu,
         coalesce(s.samples, 0) AS samples, r.running_ns > 0 AS is_timed,
         CASE WHEN r.running_ns > 0 THEN min(duration_ns, r.crossing_ns)
              ELSE duration_ns END AS unsampled_ns,
         CASE WHEN r.running_ns > 0 THEN r.running_ns
              ELSE max(coalesce(s.span_ns, 0), t.span_ns, duration_ns) END AS whole_ns
  FROM stopped t JOIN bounded USING (event_id) LEFT JOIN ran r USING (event_id)
  LEFT JOIN fastest f USING (leader_id)
  LEFT JOIN sampled s ON s.event_id = coalesce(f.event_id, t.event_id))
SELECT recording_id,
       CASE WHEN unsampled_ns <= negligible_share * whole_ns
             AND throttles <= max(1, negligible_share * samples) THEN 'info'
            ELSE 'warning' END AS severity,
       event_id, cpu, start_ts, end_ts,
       printf('%s was throttled %s in %,d sample%s', event,
              CASE WHEN throttles = 1 THEN 'once' ELSE printf('%,d times', throttles) END,
              samples, CASE WHEN samples = 1 THEN '' ELSE 's' END)
       || coalesce(', and with it the group led by ' || leader, '')
       || CASE WHEN duration_ns > 0 AND whole_ns > 0
            THEN printf('. Up to %.3f ms went unsampled, %.1f%% of %s.', unsampled_ns / 1e6,
                        100 * unsampled_ns / whole_ns,
                        CASE WHEN is_timed THEN 'its running time'
                             ELSE 'the time that its samples span (which can include sleep)' END)
            ELSE ', for an unknown time.' END AS message,
       'the event''s sampled total, which is low, and the share of code that runs late in a tick'
         AS spoils,
       'samples came faster than kernel.perf_event_max_sample_rate, which the kernel lowers by '
       || 'itself when they take too long' AS cause,
       'sample less often (a larger -c or a lower -F), or raise '
       || 'kernel.perf_event_max_sample_rate' AS advice
FROM measured, threshold;
