${stacks}, frames (stack_id, parent_id, depth, function_id, callee_id) AS (
  SELECT k.id, k.parent_id, k.depth, k.function_id, NULL
  FROM stacks s CROSS JOIN stack k ON k.id = s.stack_id
  UNION ALL
  SELECT f.stack_id, k.parent_id, k.depth, k.function_id, f.function_id
  FROM frames f CROSS JOIN stack k ON k.id = f.parent_id AND k.depth = f.depth - 1
), calls AS (
  -- DISTINCT counts a stack once, however often the call recurs in it.
  SELECT c.callee_id AS function_id, c.caller_id, s.weight AS total, s.samples AS total_samples
  FROM (SELECT DISTINCT stack_id, function_id AS caller_id, callee_id FROM frames) c
  JOIN stacks s ON s.stack_id = c.stack_id
)
