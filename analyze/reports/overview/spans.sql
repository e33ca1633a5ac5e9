-- The first rows of `spans`, where no waits take their room.
SELECT name, printf('%s, %,d call%s', kind, calls, iif(calls = 1, '', 's')), total_ns, 'ns', NULL
FROM selected_span_total
WHERE total_ns AND NOT EXISTS (SELECT 1 FROM overview WHERE section = 'waits')
ORDER BY total_ns DESC LIMIT 3
