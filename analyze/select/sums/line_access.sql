-- Loads and stores by cache line, offset, thread and instruction. Processes share a line only if
-- it is the kernel's, or its physical address is known.
WITH places AS MATERIALIZED (
  SELECT a.recording_id, coalesce(a.phys_addr, a.addr) & -:line_size AS line_key,
         CASE WHEN a.phys_addr IS NOT NULL THEN 0 WHEN a.addr < 0 THEN -1
              ELSE (SELECT process_id FROM thread WHERE id = a.thread_id) END AS space,
         a.addr & (:line_size - 1) AS offset, a.thread_id,
         (SELECT frame_id FROM stack WHERE id = a.stack_id) AS frame_id, a.stack_id,
         min(a.addr & -:line_size) AS address, a.pid, a.tid, a.comm,
         coalesce(a.mapping, iif(a.addr < 0, '[kernel]', '[unknown]')) AS mapping,
         count(*) AS samples, sum(a.operation = 'load') AS loads,
         sum(a.operation = 'store') AS stores, sum(a.latency) AS total_latency,
         count(a.latency) AS timed, sum(a.is_hitm) AS hitm, sum(a.is_peer) AS peer
  FROM selected_memory_access a
  WHERE a.addr IS NOT NULL
  GROUP BY 1, 2, 3, 4, 5, 6
), code AS MATERIALIZED (
  SELECT frame_id, function, dso, dso_offset, file, line FROM stack
  WHERE id IN (SELECT min(stack_id) FROM places GROUP BY frame_id)
)
SELECT * FROM places LEFT JOIN code USING (frame_id)
