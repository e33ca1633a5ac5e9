-- Records lost from any event's buffer. The other kinds repeat these, or are no loss.
SELECT l.recording_id, l.cpu, l.ts - r.first_ts AS time_ns, l.count
FROM loss l CROSS JOIN recording r ON r.id = l.recording_id
WHERE l.kind IN ('ring', 'hardware')
