-- The sampled offsets of FUNCTION, with those of the calls that were inlined into it.
-- is_own is 0 where FUNCTION was itself inlined into another symbol.
WITH RECURSIVE levels AS (
  SELECT s.stack_id, k.parent_id, k.depth, k.function_id, k.is_inlined, k.symbol
  FROM selected_stack s CROSS JOIN stack k ON k.id = s.stack_id
  UNION ALL
  SELECT l.stack_id, k.parent_id, k.depth, k.function_id, k.is_inlined, k.symbol
  FROM levels l CROSS JOIN stack k ON k.id = l.parent_id AND k.depth = l.depth - 1
  WHERE l.is_inlined
), matches AS (
  SELECT stack_id, max(symbol) AS symbol,
         max(function_id IN (SELECT function_id FROM selected_match) AND NOT is_inlined) AS is_own
  FROM levels GROUP BY stack_id
  HAVING max(function_id IN (SELECT function_id FROM selected_match))
)
SELECT (SELECT binary_id FROM selected_build WHERE function_id = k.function_id) AS binary_id,
       k.dso_offset AS offset, k.file, k.line, k.function, k.is_inlined, m.symbol,
       max(m.is_own) AS is_own, sum(s.weight) AS self, sum(s.samples) AS samples
FROM matches m JOIN selected_stack s USING (stack_id) CROSS JOIN stack k ON k.id = m.stack_id
GROUP BY 1, 2, iif(k.dso_offset IS NULL, k.file || ':' || k.line, NULL)
