-- The ten longest spans of each name. The histogram says how long those are at least, which
-- spares sorting the rest.
WITH floors AS MATERIALIZED (
  SELECT n.id AS name_id, 1 << (min(bits) - 1) AS least_ns
  FROM (SELECT kind, name, bits,
               sum(calls) OVER (PARTITION BY kind, name ORDER BY bits DESC) - calls AS longer
        FROM selected_span_bucket)
  JOIN span_name n USING (kind, name)
  WHERE longer < 10
  GROUP BY n.id
), slowest AS (
  SELECT s.id, row_number() OVER (PARTITION BY n.kind, n.name
                                  ORDER BY s.duration_ns DESC, s.id) AS place
  FROM selected_named_span s CROSS JOIN floors f USING (name_id)
  CROSS JOIN span_name n ON n.id = s.name_id
  WHERE EXISTS (SELECT 1 FROM floors) AND s.duration_ns >= least_ns
)
SELECT s.kind, s.name, s.duration_ns, s.start_ts - r.first_ts AS time_ns, s.recording_id, s.comm,
       s.tid, coalesce(s.error, CAST(s.result AS TEXT)) AS outcome
FROM slowest CROSS JOIN span s USING (id) CROSS JOIN recording r ON r.id = s.recording_id
WHERE place <= 10
ORDER BY s.duration_ns DESC, s.id
