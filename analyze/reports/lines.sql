-- Weight by the source line that was running. Code without lines has one row a function.
SELECT file, line, function, dso, sum(weight) AS self,
       100.0 * sum(weight) / (SELECT sum(weight) FROM selected_line) AS self_percent,
       sum(samples) AS samples, :unit AS unit,
       (SELECT source FROM source_line WHERE file = k.file AND line = k.line) AS source
FROM selected_line k
WHERE :function IS NULL OR function_id IN (SELECT function_id FROM selected_match)
GROUP BY file, line, function, dso
ORDER BY self DESC, file, line, function, dso
