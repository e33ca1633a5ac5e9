-- Loads and stores, added up by all that the `mem` reports tell apart but the address.
SELECT a.operation, a.level, a.latency, f.name AS function, f.dso, f.local_to, a.mapping,
       a.samples, a.samples * (a.operation = 'load') AS loads,
       a.samples * (a.operation = 'store') AS stores, a.samples * a.latency AS total_latency,
       a.samples * (a.latency NOT NULL) AS timed, a.hitm, a.peer
FROM (SELECT (SELECT function_id FROM stack WHERE id = stack_id) AS function_id, latency, level,
             coalesce(mapping, iif(addr < 0, '[kernel]', '[unknown]')) AS mapping, operation,
             count(*) AS samples, sum(is_hitm) AS hitm, sum(is_peer) AS peer
      FROM selected_memory_access GROUP BY 1, 2, 3, 4, 5) a
LEFT JOIN function f ON f.id = a.function_id
