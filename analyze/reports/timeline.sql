/* Weight in each bucket of time, with the throttles that overlap it and the records lost in it. */
WITH RECURSIVE buckets (number) AS (
  SELECT ${first} WHERE ${first} <= ${last}
  UNION ALL
  SELECT number + 1 FROM buckets WHERE number < ${last}
), weighted AS (
  ${weighted}
), throttles AS (
  -- One with an end missing is marked only where its other end is.
  SELECT max(${first}, (coalesce(start_ts, end_ts) - ${start}) / ${width}) AS first,
         (coalesce(end_ts, start_ts) - ${start}) / ${width} AS last
  FROM throttle r
  WHERE leader_id IN (SELECT leader_id FROM event WHERE id IN (${events})) AND last >= first
    ${on_cpus}
), changes (number, weight, samples, throttles, lost) AS (
  SELECT number, 0, 0, 0, 0 FROM buckets
  UNION ALL
  SELECT time_ns / ${width}, sum(weight), sum(samples), 0, 0 FROM weighted GROUP BY 1
  UNION ALL
  SELECT first, 0, 0, 1, 0 FROM throttles
  UNION ALL
  SELECT last + 1, 0, 0, -1, 0 FROM throttles
  UNION ALL
  -- The other kinds repeat these, or are no loss.
  SELECT (ts - ${start}) / ${width}, 0, 0, 0, count FROM loss r
  WHERE recording_id IN (${recordings}) AND kind IN ('ring', 'hardware')
    ${on_cpus}
)
SELECT number * ${width} AS start_ns, (number + 1) * ${width} AS end_ns,
       sum(weight) AS weight, sum(samples) AS samples,
       sum(sum(throttles)) OVER (ORDER BY number) AS throttles, sum(lost) AS lost,
       100.0 * sum(weight) / max(sum(weight)) OVER () AS percent_of_peak, ${unit} AS unit
FROM changes
WHERE number BETWEEN ${first} AND ${last}
GROUP BY number
ORDER BY number
