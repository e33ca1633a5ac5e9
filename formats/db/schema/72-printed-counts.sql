-- What the text of perf stat says of a counter's run, besides the count

CREATE TABLE _printed_count (
  stream_id INTEGER NOT NULL REFERENCES _stream,
  run INTEGER NOT NULL,
  place TEXT,                 -- a core, cache, die, socket or node: 'S0-D0-C1'
  cgroup TEXT,
  error_percent REAL          -- with -r, the standard error of the mean
);
CREATE VIEW printed_count AS
SELECT s.recording_id, s.event_id, s.event, p.stream_id, p.run, p.place, p.cgroup, p.error_percent
FROM _printed_count p JOIN stream s ON s.id = p.stream_id;
