-- Weight by path of calls: down from the roots or from the outermost call of FUNCTION, or with
-- :upwards, up from the running function or the innermost call of FUNCTION. Going up, `self` is
-- the weight of that first function itself. Paths below :min_percent of the tree are left out.
WITH RECURSIVE alike AS (
  SELECT id, min(id) OVER (PARTITION BY name, dso, linkage_name, local_to) AS function_id
  FROM function
), frames AS MATERIALIZED (
  SELECT s.stack_id, s.weight, s.samples, f.level, a.function_id,
         CASE WHEN :upwards THEN f.level ELSE f.depth END AS step,
         :function IS NULL OR f.function_id IN (SELECT function_id FROM selected_match) AS can_start
  FROM selected_stack s CROSS JOIN stack_frame f ON f.stack_id = s.stack_id
  CROSS JOIN alike a ON a.id = f.function_id
), paths (stack_id, step, id, parent_id, function_id, weight, samples, is_self) AS (
  SELECT stack_id, min(step), '/' || function_id, NULL, function_id, weight, samples, level = 0
  FROM frames WHERE can_start GROUP BY stack_id
  UNION ALL
  SELECT f.stack_id, f.step, p.id || '/' || f.function_id, p.id, f.function_id, f.weight, f.samples,
         CASE WHEN :upwards THEN p.is_self ELSE f.level = 0 END
  FROM paths p CROSS JOIN frames f ON f.stack_id = p.stack_id AND f.step = p.step + 1
), nodes AS MATERIALIZED (
  SELECT id, parent_id, function_id, sum(weight * is_self) AS self, sum(weight) AS total,
         sum(samples) AS samples,
         100.0 * sum(weight) < :min_percent * (SELECT total(weight) FROM paths WHERE parent_id IS NULL)
           AS is_light
  FROM paths GROUP BY id
)
SELECT n.id, n.parent_id, n.function_id, n.self, n.total, n.samples,
       coalesce(sum(c.total), 0) AS folded
FROM nodes n LEFT JOIN nodes c ON c.parent_id = n.id AND c.is_light
WHERE NOT n.is_light GROUP BY n.id
