-- What each event counted since its last row, unscaled, with the name of its track.
SELECT e.label || coalesce(', CPU ' || g.cpu, ''), g.ts, g.delta
FROM selected_reading g CROSS JOIN event e ON e.id = g.event_id
WHERE g.ts IS NOT NULL AND g.delta IS NOT NULL
UNION ALL
SELECT e.label || coalesce(', CPU ' || c.cpu, '') || iif(c.run > 1, ', run ' || c.run, ''),
       c.ts, c.delta
FROM selected_counter c CROSS JOIN event e ON e.id = c.event_id
WHERE c.source = 'stat' AND e.is_counter AND c.ts IS NOT NULL AND c.delta IS NOT NULL
ORDER BY 2
