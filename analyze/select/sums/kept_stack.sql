-- The stacks that pass --focus and --ignore, found from the roots down.
WITH RECURSIVE allowed AS MATERIALIZED (
  SELECT * FROM selected_allowed_function
), nodes AS MATERIALIZED (
  SELECT k.id, k.parent_id, a.is_focus FROM stack k CROSS JOIN allowed a ON a.id = k.function_id
), reached (stack_id, has_focus) AS (
  SELECT id, is_focus FROM nodes WHERE parent_id IS NULL
  UNION ALL
  SELECT n.id, r.has_focus OR n.is_focus FROM reached r CROSS JOIN nodes n ON n.parent_id = r.stack_id
)
SELECT stack_id FROM reached WHERE has_focus
