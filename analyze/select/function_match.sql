-- The functions that the word ?1 names most closely, in the binary ?2 unless that is NULL.
-- ?3 is the word as a GLOB pattern. A table shows a static function as "helper (a/util.c)".
WITH functions AS (
  SELECT id, name, linkage_name, dso, local_to, short_name(name, 0) AS bare,
         CASE WHEN instr(?1, name || ' (') = 1 AND ?1 LIKE '%)'
              THEN substr(?1, length(name) + 3, length(?1) - length(name) - 3) END AS place
  FROM function
  WHERE recording_id IN (SELECT id FROM selected_recording) AND (?2 IS NULL OR dso = ?2)
), candidates AS (
  SELECT *,
         CASE WHEN ?1 IN (name, linkage_name) THEN 1
              WHEN id IN (SELECT function_id FROM function_symbol WHERE symbol = ?1) THEN 2
              WHEN substr('/' || local_to, -length(place) - 1) = '/' || place THEN 3
              WHEN name = ?1 COLLATE NOCASE OR ?1 IN (short_name(name), bare) THEN 4
              -- Without its parameters, then without its namespace or class as well.
              WHEN instr(name, ?1 || '(') = 1 OR instr(name, ?1 || '<') = 1
                OR replace(replace(bare, '<…>', ''), '(…)', '') = ?1 THEN 5
              WHEN substr(name, -length(?1) - 2) = '::' || ?1
                OR instr(name, '::' || ?1 || '(') THEN 6
              WHEN ' ' || bare || ' ' GLOB '*[ .:/;*~+^]' || ?3 || '[ (<:]*'
               AND NOT instr(bare, ?1 || '::') AND NOT instr(bare, ?1 || '<…>::') THEN 7
         END AS looseness
  FROM functions
)
SELECT name, dso, CASE WHEN looseness <= 2 AND name <> ?1 THEN linkage_name END,
       local_to, looseness = 3 AS is_by_place
FROM candidates
WHERE looseness = (SELECT min(looseness) FROM candidates)
ORDER BY name, dso, local_to, id;
