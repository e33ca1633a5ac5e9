-- What the lines of each event show. An event from text has no attr, so its rows decide.
SELECT id, name, kind IS 'tracepoint' AS is_tracepoint, coalesce(has_cpus, 1) AS has_cpu,
       CASE WHEN has_chains IS NULL THEN EXISTS (
              SELECT 1 FROM profile p CROSS JOIN stack k ON k.id = p.stack_id
              WHERE p.event_id = e.id AND (k.depth OR e.kind IS 'tracepoint'))
            ELSE (SELECT max(has_chains) FROM event WHERE leader_id = e.leader_id)
       END AS has_stacks,
       (SELECT max(length(name)) FROM event WHERE recording_id = e.recording_id) AS name_width
FROM event e
WHERE recording_id IN (SELECT id FROM selected_recording)
