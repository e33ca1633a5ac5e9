-- Loads and stores by latency, in ranges that double. Those without one come last.
WITH RECURSIVE bounds (low) AS (
  SELECT 1 UNION ALL SELECT low * 2 FROM bounds
  WHERE low <= (SELECT max(latency) FROM selected_access) / 2
)
SELECT low AS min_latency, low - 1 + low AS max_latency, sum(samples) AS samples,
       100.0 * sum(samples) / (SELECT sum(samples) FROM selected_access) AS samples_percent,
       sum(loads) AS loads, sum(stores) AS stores, sum(total_latency) AS total_latency,
       100.0 * sum(total_latency) / (SELECT sum(total_latency) FROM selected_access)
         AS latency_percent,
       1.0 * sum(total_latency) / sum(timed) AS mean_latency, sum(hitm) AS hitm, sum(peer) AS peer
FROM selected_access LEFT JOIN bounds ON latency / low = 1
GROUP BY low
ORDER BY low IS NULL, low
