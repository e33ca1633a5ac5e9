-- How long each run took, as an event of perf's name for that.
SELECT :is_new AS is_new, r.uid, c.run, 'duration_time' AS event, 'duration_time' AS label,
       'ns' AS unit, 1.0 * nullif(max(c.last_ts), 0) AS value, NULL AS error
FROM selected_recording r JOIN counter_summary c ON c.recording_id = r.id AND c.source = 'stat'
GROUP BY r.id, c.run
ORDER BY r.id, c.run
