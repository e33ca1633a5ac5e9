-- One row for each instruction of FUNCTION.
SELECT offset, instruction, file, line, coalesce(self, 0) AS self, coalesce(samples, 0) AS samples,
       100.0 * coalesce(self, 0) / (SELECT sum(self) FROM selected_instruction) AS self_percent,
       taken, mispredicted, entered, address, function, inlined, symbol,
       (SELECT name FROM dso WHERE id = binary_id) AS dso, source, :unit AS unit
FROM selected_instruction LEFT JOIN source_line USING (file, line)
ORDER BY binary_id, offset, file, line
