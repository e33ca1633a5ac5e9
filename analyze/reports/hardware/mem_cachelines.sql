-- Cache lines, first those that most loads took from another core.
SELECT printf('0x%x', min(address)) AS cacheline, sum(samples) AS samples, sum(loads) AS loads,
       sum(stores) AS stores, sum(hitm) AS hitm, sum(peer) AS peer,
       1.0 * sum(total_latency) / sum(timed) AS mean_latency, count(DISTINCT thread_id) AS threads,
       min(pid) AS pid, min(mapping) AS mapping, group_concat(DISTINCT offset) AS offsets,
       group_concat(DISTINCT function) AS functions
FROM (SELECT * FROM selected_line_access ORDER BY recording_id, space, line_key, offset, function)
GROUP BY recording_id, space, line_key
ORDER BY sum(hitm) + sum(peer) DESC, samples DESC, min(address), pid
