-- FUNCTION's instructions for people: under a heading for each symbol, and one for each run of a
-- source line, which has the weight of that line in the whole function.
WITH instructions AS (
  SELECT *, row_number() OVER code AS position, instr(instruction, ' <') AS target_at,
         100.0 * self / sum(self) OVER () AS self_percent,
         100.0 * sum(self) OVER (PARTITION BY file, line) / sum(self) OVER () AS line_percent,
         (binary_id, symbol) IS NOT (lag(binary_id) OVER code, lag(symbol) OVER code)
           AND symbol IS NOT NULL AS starts_symbol,
         (file, line, inlined) IS NOT (lag(file) OVER code, lag(line) OVER code,
                                       lag(inlined) OVER code) AS starts_line
  FROM selected_instruction LEFT JOIN source_line USING (file, line)
  WINDOW code AS (ORDER BY binary_id, offset, file, line)
)
SELECT line_percent, self_percent, self, samples, taken, mispredicted, entered, code FROM (
  SELECT position, 1 AS part, NULL AS line_percent, NULL AS self_percent, NULL AS self,
         NULL AS samples, NULL AS taken, NULL AS mispredicted, NULL AS entered,
         short_name(iif(inlined IS NULL, function, coalesce(
           (SELECT s.function FROM function_symbol s WHERE s.symbol = instructions.symbol), symbol))) || ' in '
           || (SELECT name FROM dso WHERE id = binary_id) AS code
  FROM instructions WHERE starts_symbol
  UNION ALL
  SELECT position, 2, line_percent, NULL, NULL, NULL, NULL, NULL, NULL,
         -- The file's name without its folders.
         coalesce(substr(file, length(rtrim(file, replace(file, '/', ''))) + 1) || ':' || line,
                  '(no line)')
           || coalesce('  ' || source, '')
           || coalesce('  [inlined: ' || short_name(inlined) || ']', '')
  FROM instructions WHERE starts_line OR (starts_symbol AND line IS NOT NULL)
  UNION ALL
  SELECT position, 3, NULL, self_percent, self, samples, taken, mispredicted, entered,
         '    ' || coalesce(address || ':  ' || iif(
           target_at,
           substr(instruction, 1, target_at + 1) || short_name(substr(instruction, target_at + 2)),
           instruction), printf('offset 0x%x', offset))
  FROM instructions WHERE offset IS NOT NULL
  ORDER BY position, part
)
