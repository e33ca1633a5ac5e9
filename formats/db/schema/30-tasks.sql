-- Processes: one row per lifetime, because pids are reused

CREATE TABLE _process (
  id INTEGER PRIMARY KEY,
  recording_id INTEGER NOT NULL REFERENCES _recording,
  pid INTEGER, parent_id INTEGER REFERENCES _process,
  name TEXT, start_ts INTEGER, end_ts INTEGER
);
CREATE VIEW process AS
SELECT id, recording_id, pid, parent_id, name, start_ts, end_ts FROM _process;

CREATE TABLE _thread (
  id INTEGER PRIMARY KEY,
  process_id INTEGER NOT NULL REFERENCES _process,
  tid INTEGER, name TEXT, start_ts INTEGER, end_ts INTEGER,
  creator_id INTEGER REFERENCES _thread, -- set when its FORK came from the kernel
  samples INTEGER NOT NULL
);
CREATE VIEW thread AS
SELECT t.id, p.recording_id, t.process_id, p.pid, t.tid, t.name, t.start_ts, t.end_ts,
       t.creator_id, t.samples
FROM _thread t JOIN _process p ON p.id = t.process_id;

-- A thread under one name; exec or a rename starts a new row.
CREATE TABLE _task (
  id INTEGER PRIMARY KEY,
  thread_id INTEGER NOT NULL REFERENCES _thread,
  pid INTEGER, tid INTEGER, comm TEXT
);
