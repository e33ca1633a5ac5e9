-- Taken branches by the offsets of their two ends, which ASLR does not move.
SELECT from_function, printf('0x%x', from_offset) AS from_hex, from_line,
       to_function, printf('0x%x', to_offset) AS to_hex, to_line, sum(taken) AS taken,
       100.0 * sum(taken) / (SELECT sum(taken) FROM selected_jump) AS taken_percent,
       sum(mispredicted) AS mispredicted,
       100.0 * sum(mispredicted) / sum(judged) AS mispredicted_percent,
       1.0 * sum(cycles) / sum(timed) AS mean_cycles, from_dso, to_dso,
       from_offset, to_offset, from_file, to_file
FROM selected_jump
WHERE :function IS NULL OR from_function_id IN (SELECT function_id FROM selected_match)
   OR to_function_id IN (SELECT function_id FROM selected_match)
GROUP BY from_dso, from_offset, from_function, to_dso, to_offset, to_function
ORDER BY iif(:by_mispredicted, sum(mispredicted), 0) DESC, taken DESC,
         from_dso, from_offset, to_dso, to_offset
