/* The direct ${other}s of a function, with the weight that passed through each call. */
WITH RECURSIVE
${calls}
SELECT n.name AS function, n.dso, sum(c.total) AS total,
       100.0 * sum(c.total) / (${whole}) AS total_percent,
       sum(c.total_samples) AS samples, ${unit} AS unit, n.linkage_name
FROM calls c CROSS JOIN function n ON n.id = c.${other_id}
WHERE c.${given_id} IN (${functions})
GROUP BY n.name, n.dso, n.linkage_name
ORDER BY total DESC, function, dso, n.linkage_name
