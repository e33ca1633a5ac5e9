-- The recordings that the word ?1 names, or all if it is NULL. An id goes before any other match.
SELECT id FROM recording r
WHERE CASE
  WHEN ?1 IS NULL THEN 1
  WHEN ?1 IN (SELECT CAST(id AS TEXT) FROM recording) THEN CAST(id AS TEXT) = ?1
  ELSE substr('/' || path, -length(?1) - 1) = '/' || ?1
    OR length(?1) >= 6 AND substr(uid, 1, length(?1)) = lower(?1)
    OR EXISTS (SELECT 1 FROM metadata
               WHERE recording_id = r.id AND key || '=' || value = 'label.' || ?1)
  END
ORDER BY id;
