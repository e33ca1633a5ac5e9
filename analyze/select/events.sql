-- All events of the recordings, for struct known_event.
SELECT id, recording_id, leader_id, twin, name, label, weight_unit = 'ns' AS is_ns,
       NOT reads_counters AND id IN (SELECT event_id FROM sample_summary) AS has_plain_samples,
       id IN (SELECT event_id FROM reading_summary) AS has_readings
FROM selected_event
ORDER BY id;
