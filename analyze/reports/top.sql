-- Weight by function: `self` in the function itself, `total` with all that it calls.
SELECT n.name AS function, n.dso, sum(f.self) AS self, sum(f.total) AS total,
       100.0 * sum(f.self) / (SELECT sum(self) FROM selected_function) AS self_percent,
       100.0 * sum(f.total) / (SELECT sum(self) FROM selected_function) AS total_percent,
       sum(f.self_samples) AS samples, :unit AS unit, n.linkage_name,
       CASE WHEN count(*) OVER (PARTITION BY n.name, n.dso, n.linkage_name) > 1
            THEN n.local_to END AS local_to
FROM selected_function f CROSS JOIN function n ON n.id = f.function_id
GROUP BY n.name, n.dso, n.linkage_name, n.local_to
ORDER BY CASE WHEN :by_total THEN sum(f.total) END DESC, self DESC, total DESC,
         function, dso, n.linkage_name, n.local_to
