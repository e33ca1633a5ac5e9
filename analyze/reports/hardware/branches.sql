-- Taken branches by the functions at their two ends.
SELECT from_function, to_function, sum(taken) AS taken,
       100.0 * sum(taken) / (SELECT sum(taken) FROM selected_jump) AS taken_percent,
       sum(mispredicted) AS mispredicted,
       100.0 * sum(mispredicted) / sum(judged) AS mispredicted_percent,
       1.0 * sum(cycles) / sum(timed) AS mean_cycles, from_dso, to_dso
FROM selected_jump
WHERE :function IS NULL OR from_function_id IN (SELECT function_id FROM selected_match)
   OR to_function_id IN (SELECT function_id FROM selected_match)
GROUP BY from_function, from_dso, (SELECT local_to FROM function WHERE id = from_function_id),
         to_function, to_dso, (SELECT local_to FROM function WHERE id = to_function_id)
ORDER BY iif(:by_mispredicted, sum(mispredicted), 0) DESC, taken DESC,
         from_function, to_function, from_dso, to_dso
