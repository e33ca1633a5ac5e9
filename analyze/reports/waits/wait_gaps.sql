-- The time in a report on waits that its reader should know about.
SELECT total(duration_ns) FILTER (WHERE state = 'unknown') / 1e6 AS unknown_ms,
       total(duration_ns) FILTER (WHERE is_summed) / 1e6 AS summed_ms,
       total(duration_ns) FILTER (WHERE is_open AND state NOT IN ('running', 'unknown')) / 1e6
         AS open_ms,
       total(duration_ns) FILTER (WHERE stack_id IS NULL AND CASE state
         WHEN 'unknown' THEN false
         WHEN 'running' THEN :is_wall AND thread_id NOT IN (SELECT thread_id FROM selected_cpu_scale)
         ELSE true END) / 1e6 AS stackless_ms,
       EXISTS (SELECT 1 FROM selected_off_cpu o WHERE duration_ns IS NULL
               AND (SELECT end_ts FROM thread WHERE id = o.thread_id) IS NULL) AS has_unended,
       (SELECT message FROM selected_diagnostic WHERE code = 'waits_on_some_cpus') AS on_some_cpus,
       (SELECT source GLOB 'bpf*' FROM off_cpu
        WHERE recording_id IN (SELECT id FROM selected_recording) LIMIT 1) AS is_from_bpf
FROM selected_state_profile
