/* The longest spans. time_ns counts from the start of the recording, as --from does. */
WITH slowest AS (
  SELECT id FROM selected_named_span WHERE duration_ns NOT NULL
  ORDER BY duration_ns DESC, id LIMIT :count
)
SELECT s.kind, s.name, s.duration_ns, s.start_ts - r.first_ts AS time_ns, s.comm, s.pid, s.tid,
       s.cpu, coalesce(s.error, s.result) AS outcome, s.result, s.error,
       CASE WHEN s.object NOT NULL
         THEN printf(CASE s.kind WHEN 'block' THEN '%u' ELSE '0x%x' END, s.object) END AS object,
       -- The kernel's part of the way into a system call is always the same.
       (SELECT group_concat(function, ' < ') FROM (
          SELECT function FROM stack_frame
          WHERE stack_id = s.stack_id AND NOT (is_kernel AND s.kind IN ('syscall', 'futex'))
          ORDER BY level)) AS stack,
       s.start_ts, s.recording_id, s.start_sample_id
FROM slowest CROSS JOIN span s USING (id) CROSS JOIN recording r ON r.id = s.recording_id
ORDER BY s.duration_ns DESC, s.id
