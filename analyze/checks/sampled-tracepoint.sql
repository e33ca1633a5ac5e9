-- A tracepoint of which only some hits were recorded.
--
-- -F and -c apply to every event without a period of its own. Counts can be estimated
-- from the periods, but a duration needs both of its ends.
SELECT a.recording_id, 'warning' AS severity, event_id, NULL AS cpu, NULL AS start_ts,
       NULL AS end_ts,
       printf('%s was sampled %s, so %s.', event,
              iif(e.sample_freq, printf('at %,d Hz', e.sample_freq),
                  printf('once in %,d hits', e.sample_period)),
              iif(samples, printf('%,d samples stand for %,d hits', samples, period),
                  'it has no samples')) AS message,
       'waits and other durations, which need every hit, and counts of samples' AS spoils,
       '-F or -c applied to the tracepoint too' AS cause,
       printf('give it a period of its own, as in -e %s/period=1/', event) AS advice
FROM audit a CROSS JOIN event e ON e.id = a.event_id
WHERE e.kind = 'tracepoint'
  AND (period > samples AND (e.sample_freq OR e.sample_period > 1)
       OR NOT samples AND e.sample_period > 1);
