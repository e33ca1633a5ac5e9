-- The functions that FUNCTION names.
SELECT recording_id, id AS function_id FROM function
WHERE name = :function AND dso = coalesce(:dso, dso)
  AND (:linkage_name IS NULL OR linkage_name = :linkage_name)
  AND (:local_to IS NULL OR local_to = :local_to)
