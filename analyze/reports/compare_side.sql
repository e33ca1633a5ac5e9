-- Each run's count of each event, or of the one asked for. NULL if it never ran.
SELECT :is_new AS is_new, r.uid, c.run, e.compare_name AS event, e.compare_label AS label,
       e.weight_unit AS unit, c.scaled_value AS value,
       -- perf stat -r prints a mean, and its standard error.
       (SELECT c.scaled_value * max(error_percent) / 100 FROM printed_count p
        WHERE p.event_id = e.id AND p.run = c.run) AS error
FROM selected_event e JOIN recording r ON r.id = e.recording_id
LEFT JOIN event_count c ON c.event_id = e.id
WHERE e.name = coalesce(:event, e.name) AND :twin IN (0, e.twin)
ORDER BY e.id, c.run
