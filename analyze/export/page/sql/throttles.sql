-- Throttles that start within a pixel or so become one band.
SELECT min(t.from_ns) AS from_ns, max(t.to_ns) AS to_ns
FROM selected_throttle t JOIN recording r ON r.id = t.recording_id
WHERE t.from_ns IS NOT NULL
GROUP BY t.from_ns / (1 + (r.last_ts - r.first_ts) / 2000)
ORDER BY 1;
