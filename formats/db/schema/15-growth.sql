-- Growth: what lets a later release read this file

-- One row. With `names`, a later release tells what it must add from what was
-- lost, and from what the user added.
CREATE TABLE _layout (
  fingerprint INTEGER NOT NULL, -- of the schema and checks that last wrote the file
  names TEXT NOT NULL           -- their tables, table.columns and views, between spaces
);

-- Each table and table.column that was added after a recording was converted,
-- and that neither a rule nor a DEFAULT fills.
CREATE TABLE _absent_fact (
  recording_id INTEGER NOT NULL REFERENCES _recording,
  name TEXT NOT NULL,
  PRIMARY KEY (recording_id, name)
) WITHOUT ROWID;
CREATE VIEW absent_fact AS
SELECT recording_id, CAST(substr(name, 2) AS TEXT) AS fact,
       CAST('an older pconv converted this recording and did not store ' || substr(name, 2)
         || '; convert it again, into a new database' AS TEXT) AS message
FROM _absent_fact;
