-- FUNCTION's instructions. `listing` has those that the binary gave. An offset that it lacks still
-- gets a row, so that no weight is lost.
WITH listed AS (
  SELECT l.*, p.self, p.samples FROM listing l LEFT JOIN selected_place p USING (binary_id, offset)
), others AS (
  SELECT binary_id, offset, NULL, NULL, file, line, function, iif(is_inlined, function, NULL),
         symbol, self, samples
  FROM selected_place p
  WHERE NOT EXISTS (SELECT 1 FROM listing WHERE binary_id = p.binary_id AND offset = p.offset)
  UNION ALL
  SELECT binary_id, offset, NULL, NULL, file, line, function, NULL, NULL, NULL, NULL
  FROM selected_branch_end
  WHERE is_match AND (binary_id, offset) NOT IN (
    SELECT binary_id, offset FROM listing UNION SELECT binary_id, offset FROM selected_place)
)
SELECT i.*, b.taken, b.mispredicted, b.entered
FROM (SELECT * FROM listed UNION ALL SELECT * FROM others) i
LEFT JOIN selected_branch_end b USING (binary_id, offset)
