${stacks}, functions AS (
  SELECT f.function_id,
         sum(s.weight * (f.level = 0)) AS self,
         sum(s.weight * NOT f.is_recursive) AS total,
         sum(s.samples * (f.level = 0)) AS self_samples,
         sum(s.samples * NOT f.is_recursive) AS total_samples
  FROM stacks s CROSS JOIN ${db}stack_frame f ON f.stack_id = s.stack_id
  GROUP BY f.function_id
)
