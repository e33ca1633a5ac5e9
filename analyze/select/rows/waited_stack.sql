-- The stacks at which any thread waited.
SELECT recording_id, stack_id AS id FROM state_profile WHERE stack_id IS NOT NULL
UNION
SELECT o.recording_id, o.stack_id
FROM absent_fact a CROSS JOIN off_cpu o ON o.recording_id = a.recording_id
WHERE a.fact = 'thread_state' AND o.stack_id IS NOT NULL
