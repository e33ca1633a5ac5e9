-- The window's states, added up by kind. max() picks the row that gives the columns after it.
SELECT profile_id, count(*) AS stretches, sum(duration_ns) AS duration_ns,
       max(duration_ns) AS longest_ns, since, id
FROM selected_state_time GROUP BY profile_id
