-- How long the recorded threads ran on each CPU, and waited for it. max() picks the row that gives
-- the columns after it.
SELECT cpu, sum(iif(state = 'running', duration_ns, 0)) AS running_ns,
       sum(iif(state = 'runnable', duration_ns, 0)) AS runnable_ns,
       sum(iif(state = 'running', stretches, 0)) AS runs, count(DISTINCT thread_id) AS threads,
       max(iif(state = 'runnable', longest_ns, NULL)) AS max_runnable_ns,
       iif(state = 'runnable', longest_ts, NULL)
         - (SELECT first_ts FROM recording WHERE id = recording_id) AS max_runnable_at_ns,
       iif(state = 'runnable', comm, NULL) AS comm, iif(state = 'runnable', tid, NULL) AS tid,
       rival_comm, rival_tid
FROM selected_state_profile
WHERE state IN ('running', 'runnable')
GROUP BY cpu
ORDER BY cpu IS NULL, cpu
