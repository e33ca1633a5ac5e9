/* Weight by binary: `self` in its own code, `total` wherever it is on the stack. */
WITH ${stacks}, visits AS (
  SELECT f.dso, s.weight, s.samples, min(f.level) = 0 AS is_innermost
  FROM stacks s CROSS JOIN stack_frame f ON f.stack_id = s.stack_id
  GROUP BY s.stack_id, f.dso
)
SELECT dso, sum(weight * is_innermost) AS self, sum(weight) AS total,
       100.0 * sum(weight * is_innermost) / (SELECT sum(weight) FROM stacks) AS self_percent,
       100.0 * sum(weight) / (SELECT sum(weight) FROM stacks) AS total_percent,
       sum(samples * is_innermost) AS samples, ${unit} AS unit
FROM visits
GROUP BY dso
ORDER BY ${order}, dso
