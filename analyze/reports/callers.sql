-- The direct callers of a function, with the weight that passed through each call.
SELECT n.name AS function, n.dso, sum(c.total) AS total,
       100.0 * sum(c.total) / (SELECT sum(weight) FROM selected_total) AS total_percent,
       sum(c.samples) AS samples, :unit AS unit, n.linkage_name,
       CASE WHEN count(*) OVER (PARTITION BY n.name, n.dso, n.linkage_name) > 1
            THEN n.local_to END AS local_to
FROM selected_call c CROSS JOIN function n ON n.id = c.caller_id
WHERE c.callee_id IN (SELECT function_id FROM selected_match)
GROUP BY n.name, n.dso, n.linkage_name, n.local_to
ORDER BY total DESC, function, dso, n.linkage_name, n.local_to
