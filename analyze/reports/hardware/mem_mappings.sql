-- Loads and stores by what was mapped at their address, the longest wait first.
SELECT mapping, sum(samples) AS samples,
       100.0 * sum(samples) / (SELECT sum(samples) FROM selected_access) AS samples_percent,
       sum(loads) AS loads, sum(stores) AS stores, sum(total_latency) AS total_latency,
       100.0 * sum(total_latency) / (SELECT sum(total_latency) FROM selected_access)
         AS latency_percent,
       1.0 * sum(total_latency) / sum(timed) AS mean_latency, sum(hitm) AS hitm, sum(peer) AS peer
FROM selected_access
GROUP BY mapping
ORDER BY total_latency DESC, samples DESC, mapping
