-- The spans that the page holds, the longest first: all if :has_all_spans, and otherwise the ten
-- longest of each name. The histogram says how long those are at least, which spares sorting the
-- rest.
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
  WHERE NOT :has_all_spans AND s.duration_ns >= least_ns
), held AS (
  SELECT id FROM slowest WHERE place <= 10
  UNION ALL
  SELECT id FROM selected_named_span WHERE :has_all_spans
)
SELECT s.kind || ':' || s.name, coalesce(s.error, s.result, ''), s.thread_id,
       coalesce(s.start_ts, s.end_ts) - r.first_ts, coalesce(s.end_ts - s.start_ts, 0),
       s.recursive_ns,
       (s.duration_ns NOT NULL) + 2 * (s.end_ts NOT NULL) + 4 * (s.error NOT NULL)
FROM held CROSS JOIN span s USING (id) CROSS JOIN recording r ON r.id = s.recording_id
ORDER BY s.duration_ns DESC, s.id
