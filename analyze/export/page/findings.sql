SELECT recording_id, "check", severity, event, message, spoils, cause, advice
FROM finding
WHERE recording_id IN (${recordings})
ORDER BY severity <> 'error', severity <> 'warning', id;
