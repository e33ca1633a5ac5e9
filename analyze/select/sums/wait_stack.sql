-- For each stack of a wait: what is left of it without the scheduler's frames, the innermost name
-- in that, and the first stack that has the same names throughout. A frame without a name
-- differs by whether it is the kernel's.
WITH RECURSIVE frames (stack_id, id, parent_id, depth, function_id) AS (
  SELECT k.id, k.id, k.parent_id, k.depth, k.function_id
  FROM selected_waited_stack w CROSS JOIN stack k ON k.id = w.id
  UNION ALL
  SELECT f.stack_id, k.id, k.parent_id, k.depth, k.function_id
  FROM frames f CROSS JOIN stack k ON k.id = f.parent_id AND k.depth = f.depth - 1
), named AS (
  SELECT f.*, n.name, n.is_scheduler
  FROM frames f CROSS JOIN selected_wait_function n ON n.id = f.function_id
), sites AS (
  SELECT stack_id, id, max(depth) FROM named WHERE NOT is_scheduler GROUP BY stack_id
), waiters AS (
  SELECT stack_id, name, max(depth) FROM named WHERE NOT is_scheduler AND name <> '[unknown]'
  GROUP BY stack_id
), paths AS (
  SELECT stack_id, group_concat(is_scheduler || name, ' < ') AS path
  FROM (SELECT * FROM named ORDER BY stack_id, depth) GROUP BY stack_id
)
SELECT stack_id, coalesce(s.id, stack_id) AS site_id, w.name AS function,
       min(stack_id) OVER (PARTITION BY path) AS same_as
FROM paths LEFT JOIN sites s USING (stack_id) LEFT JOIN waiters w USING (stack_id)
