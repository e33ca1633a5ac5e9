-- 16 is PERF_SAMPLE_READ: such an event's samples weigh what their readings say.
SELECT id, recording_id, leader_id,
       row_number() OVER (PARTITION BY recording_id, name ORDER BY id) AS twin,
       name, weight_unit = 'ns' AS is_ns,
       NOT sample_type & 16 AND id IN (SELECT event_id FROM sample_summary) AS has_plain_samples,
       id IN (SELECT event_id FROM reading_summary) AS has_readings
FROM event
WHERE recording_id IN (${recordings})
ORDER BY id;
