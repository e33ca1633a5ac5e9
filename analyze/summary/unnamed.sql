-- The objects that hold the most unnamed weight: each one's largest share of any one event.
WITH whole AS (
  SELECT event_id, total(self) AS weight FROM function_profile GROUP BY event_id)
SELECT d.name, max(100.0 * p.self / w.weight) AS percent, d.reason, d.advice
FROM function_profile p
CROSS JOIN function f ON f.id = p.function_id
CROSS JOIN dso d ON d.id = f.dso_id
JOIN whole w ON w.event_id = p.event_id
WHERE f.name = '[unknown]' AND d.symbols <> 'skipped' AND w.weight > 0
GROUP BY d.id
HAVING percent >= 1
ORDER BY percent DESC, d.id
LIMIT 5;
