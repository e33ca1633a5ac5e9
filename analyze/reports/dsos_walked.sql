${stacks}, visits AS (
  SELECT f.dso, f.function_id, s.weight, s.samples, min(f.level) = 0 AS is_innermost
  FROM stacks s CROSS JOIN stack_frame f ON f.stack_id = s.stack_id
  GROUP BY s.stack_id, f.dso
), dsos AS (
  -- Any one of its functions stands for a dso.
  SELECT function_id, sum(weight * is_innermost) AS self, sum(weight) AS total,
         sum(samples * is_innermost) AS self_samples
  FROM visits GROUP BY dso
)
