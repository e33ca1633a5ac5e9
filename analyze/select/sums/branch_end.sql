-- How often a branch left each offset, and how often one arrived.
SELECT (SELECT binary_id FROM selected_build WHERE function_id = e.function_id) AS binary_id,
       offset, file, line, function,
       max(function_id IN (SELECT function_id FROM selected_match)) AS is_match,
       sum(taken) AS taken, sum(mispredicted) AS mispredicted, sum(entered) AS entered
FROM (SELECT from_function_id AS function_id, from_offset AS offset, from_file AS file,
             from_line AS line, from_function AS function, taken, mispredicted, NULL AS entered
      FROM selected_jump
      UNION ALL
      SELECT to_function_id, to_offset, to_file, to_line, to_function, NULL, NULL, taken
      FROM selected_jump) e
GROUP BY 1, 2
