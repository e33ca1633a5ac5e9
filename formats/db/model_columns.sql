-- The columns of the schema's table ?1, with what it takes to add each to an older file.
SELECT c.name, c.dflt_value,
       printf('"%w" %s', c.name, c.type) || CASE WHEN c."notnull" THEN ' NOT NULL' ELSE '' END
         || coalesce(' DEFAULT ' || c.dflt_value, '') || coalesce(' REFERENCES ' || k."table", '')
FROM pragma_table_info(?1) c LEFT JOIN pragma_foreign_key_list(?1) k ON k."from" = c.name
ORDER BY c.cid;
