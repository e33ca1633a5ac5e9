-- One profile's functions.
SELECT :is_after AS is_after, n.name AS function, n.dso,
       nullif(n.linkage_name, n.name) AS linkage_name, n.local_to,
       sum(f.self) AS self, sum(f.total) AS total,
       sum(f.self_samples) AS self_samples, sum(f.total_samples) AS total_samples
FROM selected_function f CROSS JOIN function n ON n.id = f.function_id
GROUP BY n.name, n.dso, n.linkage_name, n.local_to
