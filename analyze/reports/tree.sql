-- The call tree, depth first, with the heaviest branch first. `outline` draws it. An only child
-- stands straight below its parent, so that deep stacks stay on the screen.
WITH RECURSIVE nodes AS MATERIALIZED (
  SELECT t.*, n.name, n.dso, n.linkage_name, n.local_to,
         row_number() OVER (PARTITION BY t.parent_id
                            ORDER BY t.total DESC, n.name, n.dso, n.linkage_name, n.local_to) AS rank,
         count(*) OVER (PARTITION BY t.parent_id) AS siblings
  FROM selected_call_tree t CROSS JOIN function n ON n.id = t.function_id
), drawn AS MATERIALIZED (
  SELECT *, CASE WHEN siblings = 1 THEN '' WHEN rank < siblings THEN '├─ ' ELSE '└─ ' END AS fork,
         CASE WHEN siblings = 1 THEN '' WHEN rank < siblings THEN '│  ' ELSE '   ' END AS stem
  FROM nodes
), walk AS (
  SELECT 0 AS depth, fork AS outline, stem AS below, * FROM drawn WHERE parent_id IS NULL
  UNION ALL
  SELECT w.depth + 1, w.below || n.fork, w.below || n.stem, n.*
  FROM walk w CROSS JOIN drawn n ON n.parent_id = w.id
  ORDER BY depth DESC, rank
)
SELECT depth, name AS function, dso, total, self,
       100.0 * total / (SELECT sum(weight) FROM selected_stack) AS total_percent,
       samples, folded, :unit AS unit, linkage_name, local_to, outline
FROM walk
