-- The offsets in binary ?1 that are known to be FUNCTION's.
SELECT offset, symbol, is_own FROM selected_place WHERE binary_id = ?1 AND offset IS NOT NULL
UNION ALL
SELECT offset, NULL, 0 FROM selected_branch_end
WHERE binary_id = ?1 AND is_match AND offset IS NOT NULL
ORDER BY 1
