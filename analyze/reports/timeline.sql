-- Weight in each bucket of time, with the throttles that overlap it and the records lost in it.
WITH RECURSIVE buckets (number) AS (
  SELECT :first_bucket WHERE :first_bucket <= :last_bucket
  UNION ALL
  SELECT number + 1 FROM buckets WHERE number < :last_bucket
), throttles AS (
  SELECT max(:first_bucket, from_ns / :bucket_ns) AS first, to_ns / :bucket_ns AS last
  FROM selected_throttle WHERE last >= first
), changes (number, weight, samples, throttles, lost) AS (
  SELECT number, 0, 0, 0, 0 FROM buckets
  UNION ALL
  SELECT number, weight, samples, 0, 0 FROM selected_time_bucket
  UNION ALL
  SELECT first, 0, 0, 1, 0 FROM throttles
  UNION ALL
  SELECT last + 1, 0, 0, -1, 0 FROM throttles
  UNION ALL
  SELECT time_ns / :bucket_ns, 0, 0, 0, count FROM selected_loss
)
SELECT number * :bucket_ns AS start_ns, (number + 1) * :bucket_ns AS end_ns,
       sum(weight) AS weight, sum(samples) AS samples,
       sum(sum(throttles)) OVER (ORDER BY number) AS throttles, sum(lost) AS lost,
       100.0 * sum(weight) / max(sum(weight)) OVER () AS percent_of_peak, :unit AS unit
FROM changes
WHERE number BETWEEN :first_bucket AND :last_bucket
GROUP BY number
ORDER BY number
