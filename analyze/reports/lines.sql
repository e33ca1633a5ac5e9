-- Weight by the source line that was running. Code without lines has one row a function.
SELECT k.file, k.line, k.function, k.dso, sum(s.weight) AS self,
       100.0 * sum(s.weight) / (SELECT sum(weight) FROM selected_frame) AS self_percent,
       sum(s.samples) AS samples, :unit AS unit,
       (SELECT source FROM source_line WHERE file = k.file AND line = k.line) AS source
FROM selected_frame s CROSS JOIN stack k ON k.id = s.stack_id
WHERE :function IS NULL OR k.function_id IN (SELECT function_id FROM selected_match)
GROUP BY k.file, k.line, k.function, k.dso
ORDER BY self DESC, k.file, k.line, k.function, k.dso
