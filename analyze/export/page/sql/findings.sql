SELECT recording_id, "check", severity, event, message, spoils, cause, advice
FROM finding
WHERE recording_id IN (SELECT id FROM selected_recording)
ORDER BY severity <> 'error', severity <> 'warning', id;
