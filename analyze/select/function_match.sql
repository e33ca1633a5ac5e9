-- The functions that the word ?1 names most closely, in the binary ?2 unless that is NULL.
WITH candidates AS (
  SELECT id, name, dso,
         CASE WHEN ?1 IN (name, linkage_name) THEN 1
              WHEN name = ?1 COLLATE NOCASE THEN 2
              -- Without its parameters, then without its namespace as well.
              WHEN instr(name, ?1 || '(') = 1 OR instr(name, ?1 || '<') = 1 THEN 3
              WHEN substr(name, -length(?1) - 2) = '::' || ?1
                OR instr(name, '::' || ?1 || '(') THEN 4
         END AS looseness
  FROM function
  WHERE recording_id IN (SELECT id FROM selected_recording) AND (?2 IS NULL OR dso = ?2)
)
SELECT looseness = 1 AND name <> ?1 AS is_by_linkage, name, dso FROM candidates
WHERE looseness = (SELECT min(looseness) FROM candidates)
ORDER BY name, dso, id;
