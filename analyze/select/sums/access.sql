-- Loads and stores, added up by all that the `mem` reports tell apart but the address.
SELECT a.operation, a.level, a.latency, k.function, k.dso, f.local_to,
       coalesce(a.mapping, iif(a.addr < 0, '[kernel]', '[unknown]')) AS mapping,
       count(*) AS samples, sum(a.operation = 'load') AS loads, sum(a.operation = 'store') AS stores,
       sum(a.latency) AS total_latency, count(a.latency) AS timed,
       sum(a.is_hitm) AS hitm, sum(a.is_peer) AS peer
FROM selected_memory_access a
LEFT JOIN stack k ON k.id = a.stack_id LEFT JOIN function f ON f.id = k.function_id
GROUP BY 1, 2, 3, 4, 5, 6, 7
