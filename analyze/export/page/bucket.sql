-- The timeline's bucket: the least round width that makes at most 200 bars, with a few samples in
-- each. No row when no sample has a time.
WITH RECURSIVE powers (ns) AS (
  SELECT 1 UNION ALL SELECT ns * 10 FROM powers WHERE ns < 1e18
), widths (ns) AS (
  SELECT ns * step FROM powers, (SELECT 1 AS step UNION SELECT 2 UNION SELECT 5)
), span AS (
  SELECT max(min(coalesce(until_ts, last_ts), last_ts) - first_ts)
           - min(max(0, coalesce(from_ts, first_ts) - first_ts)) AS ns,
         max(20, min(200, sum(samples) / 3)) AS bars
  FROM selected_recording
)
SELECT widths.ns FROM widths, span
WHERE widths.ns * bars >= span.ns
  AND EXISTS (SELECT 1 FROM selected_recording r JOIN sample_summary s USING (recording_id)
              WHERE s.first_ts IS NOT NULL)
ORDER BY 1 LIMIT 1;
