${stacks}, frames (stack_id, parent_id, depth, function_id, callee_id) AS (
  SELECT k.id, k.parent_id, k.depth, k.function_id, NULL
  FROM stacks s CROSS JOIN stack k ON k.id = s.stack_id
  UNION ALL
  SELECT f.stack_id, k.parent_id, k.depth, k.function_id, f.function_id
  FROM frames f CROSS JOIN stack k ON k.id = f.parent_id AND k.depth = f.depth - 1
), calls AS (
  -- DISTINCT counts a stack once, however often the call recurs in it.
  SELECT c.caller_id, c.callee_id, s.samples, s.weight AS total
  FROM (SELECT DISTINCT stack_id, function_id AS caller_id, callee_id FROM frames
        WHERE function_id IN (${functions}) OR callee_id IN (${functions})) c
  JOIN stacks s ON s.stack_id = c.stack_id
), whole AS (
  SELECT sum(weight) AS weight FROM stacks
)
