-- Each run's count of each event, or of the one asked for. NULL if it never ran.
SELECT :is_new AS is_new, r.uid, c.run, e.compare_name AS event, e.compare_label AS label,
       e.weight_unit AS unit, c.scaled_value AS value
FROM selected_event e JOIN recording r ON r.id = e.recording_id
LEFT JOIN event_count c ON c.event_id = e.id
WHERE e.name = coalesce(:event, e.name) AND :twin IN (0, e.twin)
ORDER BY e.id, c.run
