-- Durations in buckets that double in width. The first, with 0 bits, holds only 0.
WITH RECURSIVE widths (bits) AS (SELECT 0 UNION ALL SELECT bits + 1 FROM widths WHERE bits < 63)
SELECT n.kind, n.name, (SELECT min(bits) FROM widths WHERE s.duration_ns >> bits = 0) AS bits,
       count(*) AS calls, sum(s.duration_ns - s.recursive_ns) AS total_ns
FROM selected_named_span s JOIN span_name n ON n.id = s.name_id
WHERE s.duration_ns NOT NULL
GROUP BY 1, 2, 3
