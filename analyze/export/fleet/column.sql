-- Column ?1 of a view: its type in Spark, and the table whose ids it holds, if any.
--
-- Both are as the schema declares them. ?2 and ?3 are the table and column that it shows.
-- For a column that the view computes they are NULL, and the type is that of its CAST,
-- which SQLite tells only of a copy of the view: the table `described`.
SELECT CASE coalesce((SELECT type FROM pragma_table_info(?2) WHERE name = ?3),
                     (SELECT type FROM pragma_table_info('described') WHERE name = ?1))
         WHEN 'INTEGER' THEN 'BIGINT' WHEN 'INT' THEN 'BIGINT' WHEN 'REAL' THEN 'DOUBLE'
         WHEN 'TEXT' THEN 'STRING' WHEN 'BLOB' THEN 'STRING' END,
       iif(?3 = 'id', ?2, (SELECT "table" FROM pragma_foreign_key_list(?2) WHERE "from" = ?3));
