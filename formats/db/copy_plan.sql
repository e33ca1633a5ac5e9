-- For each table of a freshly loaded file: its name, its columns, and a select list that moves
-- every id past those of the file appended to. ?N stands for the highest id there of the table
-- whose `number` is N.
WITH tables AS (
  SELECT name, row_number() OVER (ORDER BY name) AS number
  FROM sqlite_master WHERE type = 'table' AND name <> '_layout'
), columns AS (
  SELECT t.name AS owner, t.number, c.name,
         CASE WHEN c.name = 'id' THEN t.name
              WHEN t.name = '_recording' AND c.name IN ('sample_lo', 'sample_hi') THEN '_sample'
              ELSE (SELECT k."table" FROM pragma_foreign_key_list(t.name) k
                    WHERE k."from" = c.name) END AS shifted_with
  FROM tables t, pragma_table_info(t.name) c
)
SELECT c.owner AS name, max(c.name = 'id') AS has_id,
       group_concat(printf('"%w"', c.name)) AS columns,
       group_concat(printf('"%w"', c.name) || coalesce(' + ?' || s.number, '')) AS shifted
FROM columns c LEFT JOIN tables s ON s.name = c.shifted_with
GROUP BY c.number ORDER BY c.number;
