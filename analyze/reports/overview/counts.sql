-- What `stat` counted, as the mean of the runs.
SELECT label, NULL, avg(scaled_value), unit, NULL
FROM event_count
WHERE recording_id IN (SELECT id FROM selected_recording) AND scaled_value IS NOT NULL
GROUP BY label ORDER BY min(event_id)
LIMIT 8
