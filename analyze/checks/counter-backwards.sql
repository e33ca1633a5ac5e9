-- A running total that falls within one counter.
--
-- A counter is one kernel id; under inherit, one id in one thread; and with
-- repeated runs, one run. Totals of different counters are never compared.
SELECT recording_id, 'error' AS severity, event_id, cpu,
       CASE WHEN source <> 'stat' THEN first_backwards_ts END AS start_ts, NULL AS end_ts,
       printf('The running total of %s fell from %,d to %,d', event, backwards_from, backwards_to)
       || CASE WHEN source = 'stat' AND first_backwards_ts
            THEN printf(', %.3f s into run %d', first_backwards_ts / 1e9, run) ELSE '' END
       || CASE WHEN falls > 1
            THEN printf('. It fell %,d times in all, in %,d of its counters.', falls, counters)
            ELSE '.' END AS message,
       'the event''s total and its ratios: a reading that fell has no delta, and the next '
       || 'one may have too much' AS spoils,
       'the counter was reset or wrapped, a hypervisor lost its state, or records are out of '
       || 'order' AS cause,
       'make sure that nothing resets the counters, and record again' AS advice
FROM (
  -- With min(), SQLite takes the plain columns from the earliest row.
  SELECT recording_id, event_id, event, cpu, source, run, backwards_from, backwards_to,
         first_backwards_ts, min(coalesce(first_backwards_ts, 0)),
         total(backwards) AS falls, count(*) AS counters
  FROM counter_summary
  WHERE backwards
  GROUP BY event_id);
