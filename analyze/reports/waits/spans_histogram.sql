/* How many spans took at least from_ns and less than to_ns. Empty buckets between are kept. */
WITH RECURSIVE buckets (kind, name, bits, last, peak) AS (
  SELECT kind, name, min(bits), max(bits), max(calls) FROM selected_span_bucket GROUP BY kind, name
  UNION ALL
  SELECT kind, name, bits + 1, last, peak FROM buckets WHERE bits < last
)
SELECT kind, name, 1 << (bits - 1) AS from_ns, CASE WHEN bits < 63 THEN 1 << bits END AS to_ns,
       coalesce(calls, 0) AS calls, coalesce(total_ns, 0) AS total_ns,
       100.0 * coalesce(calls, 0) / peak AS percent_of_peak
FROM buckets LEFT JOIN selected_span_bucket USING (kind, name, bits)
ORDER BY kind, name, bits
