-- Weight by function. A stack counts once in `total`, however often it has the function.
WITH visits AS (
  SELECT f.function_id, s.weight, s.samples, min(f.level) = 0 AS is_innermost
  FROM selected_stack s CROSS JOIN stack_frame f ON f.stack_id = s.stack_id
  CROSS JOIN function n ON n.id = f.function_id
  GROUP BY s.stack_id, n.name, n.dso, n.linkage_name, n.local_to
)
SELECT function_id, sum(weight * is_innermost) AS self, sum(weight) AS total,
       sum(samples * is_innermost) AS self_samples, sum(samples) AS total_samples
FROM visits GROUP BY function_id
