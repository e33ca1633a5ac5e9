-- The longest waits.
SELECT comm, NULL, sum(duration_ns), 'ns', 100.0 * sum(duration_ns) / sum(sum(duration_ns)) OVER ()
FROM selected_active_state WHERE state IN ('sleeping', 'blocked')
GROUP BY comm ORDER BY 3 DESC LIMIT 3
