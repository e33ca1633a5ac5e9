-- Too few samples to rank functions.
--
-- With n samples, a share near a half is known to within 100 / sqrt(n) percentage
-- points, 19 times in 20. Events that sample every occurrence are exact, however
-- few they are. A recording that holds nothing at all gets a warning.
WITH threshold AS (SELECT 100 AS least_samples) -- 10 points either way
SELECT r.id AS recording_id, CASE WHEN r.samples THEN 'info' ELSE 'warning' END AS severity,
       NULL AS event_id, NULL AS cpu, NULL AS start_ts, NULL AS end_ts,
       CASE WHEN r.samples
         THEN printf('With only %d sample%s, a share can be off by %.0f percentage points.',
                     r.samples, CASE WHEN r.samples = 1 THEN '' ELSE 's' END,
                     -- 100 / sqrt(n): not every SQLite has sqrt().
                     (WITH RECURSIVE error(points) AS (
                        SELECT 10 UNION ALL
                        SELECT points + 1 FROM error WHERE points * points * r.samples < 10000)
                      SELECT max(points) FROM error))
         ELSE 'The recording has no samples.' END AS message,
       'the order and shares of functions' AS spoils,
       'the workload was short or mostly asleep, or the period is long'
       || iif(r.samples, '', '; or the events never fired, or were opened on the wrong CPU')
         AS cause,
       'record for longer, or sample more often (a higher -F or a smaller -c)' AS advice
FROM recording r, threshold
WHERE r.samples BETWEEN 0 AND least_samples - 1
  AND r.id IN (SELECT recording_id FROM event
               WHERE (sample_freq OR sample_period > 1
                      OR attr IS NULL AND r.samples AND (is_clock OR kind = 'hardware')) AND kind IS NOT 'tracepoint'
                 AND is_counter AND generic_name IS NOT 'bpf-output')
   -- Other checks speak of counts and traces that are missing.
   OR NOT r.samples AND r.id NOT IN (
     SELECT recording_id FROM counter_summary
     UNION SELECT recording_id FROM record_count
     WHERE type IN ('STAT_ROUND', 'SWITCH', 'SWITCH_CPU_WIDE', 'AUX', 'AUXTRACE'));
