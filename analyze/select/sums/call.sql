-- Weight by direct call. DISTINCT counts a stack once, however often the call recurs in it.
WITH RECURSIVE frames (stack_id, parent_id, depth, caller_id, callee_id) AS (
  SELECT k.id, k.parent_id, k.depth, k.function_id, NULL
  FROM selected_stack s CROSS JOIN stack k ON k.id = s.stack_id
  UNION ALL
  SELECT f.stack_id, k.parent_id, k.depth, k.function_id, f.caller_id
  FROM frames f CROSS JOIN stack k ON k.id = f.parent_id AND k.depth = f.depth - 1
)
SELECT c.caller_id, c.callee_id, sum(s.weight) AS total, sum(s.samples) AS samples
FROM (SELECT DISTINCT stack_id, caller_id, callee_id FROM frames WHERE callee_id IS NOT NULL) c
JOIN selected_stack s ON s.stack_id = c.stack_id
GROUP BY c.caller_id, c.callee_id
