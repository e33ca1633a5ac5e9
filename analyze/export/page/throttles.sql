-- Throttles that start within a pixel or so become one band.
SELECT min(t.from_ns) AS from_ns, max(t.to_ns) AS to_ns
FROM selected_throttle t
WHERE t.from_ns IS NOT NULL
GROUP BY t.from_ns / max(1, :bucket_ns / 8)
ORDER BY 1;
