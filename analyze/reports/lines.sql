/* Weight by the source line that was running. Code without lines has one row a function. */
WITH ${stacks}
SELECT k.file, k.line, k.function, k.dso, sum(s.weight) AS self,
       100.0 * sum(s.weight) / (SELECT sum(weight) FROM stacks) AS self_percent,
       sum(s.samples) AS samples, ${unit} AS unit
FROM stacks s CROSS JOIN stack k ON k.id = s.stack_id
${only_function}
GROUP BY k.file, k.line, k.function, k.dso
ORDER BY self DESC, k.file, k.line, k.function, k.dso
