WITH
${functions}
SELECT ${side} AS is_after, n.name AS function, n.dso,
       sum(f.self) AS self, sum(f.total) AS total,
       sum(f.total_samples) AS total_samples
FROM functions f CROSS JOIN ${db}function n ON n.id = f.function_id
GROUP BY n.name, n.dso
