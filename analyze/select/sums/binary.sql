-- Weight by name of binary.
WITH visits AS (
  SELECT f.dso, s.weight, s.samples, min(f.level) = 0 AS is_innermost
  FROM selected_stack s CROSS JOIN stack_frame f ON f.stack_id = s.stack_id
  GROUP BY s.stack_id, f.dso
)
SELECT dso, sum(weight * is_innermost) AS self, sum(weight) AS total,
       sum(samples * is_innermost) AS self_samples, sum(samples) AS total_samples
FROM visits GROUP BY dso
