-- Taken branches, added up by where they began and ended. One row stands for the names of all.
SELECT from_function_id, from_offset, to_function_id, to_offset, from_function, to_function,
       from_dso, to_dso, from_file, from_line, to_file, to_line, count(*) AS taken,
       sum(is_mispredicted) AS mispredicted, count(is_mispredicted) AS judged,
       sum(cycles) AS cycles, count(cycles) AS timed
FROM selected_branch
GROUP BY from_function_id, from_offset, to_function_id, to_offset
