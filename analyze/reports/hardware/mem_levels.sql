-- Loads and stores by where the data was found.
SELECT operation, level, sum(samples) AS samples,
       100.0 * sum(samples) / (SELECT sum(samples) FROM selected_access) AS samples_percent,
       sum(total_latency) AS total_latency,
       100.0 * sum(total_latency) / (SELECT sum(total_latency) FROM selected_access)
         AS latency_percent,
       1.0 * sum(total_latency) / sum(timed) AS mean_latency, sum(hitm) AS hitm, sum(peer) AS peer
FROM selected_access
GROUP BY operation, level
ORDER BY operation, samples DESC, level
