-- Each thread's time in each state, and its longest wait for a CPU. What BPF summed lies somewhere
-- in the unknown time. max() picks the row that gives the last three columns.
WITH threads AS (
  SELECT thread_id, recording_id, pid, tid,
         sum(iif(state = 'running', duration_ns, 0)) AS running_ns,
         sum(iif(state = 'runnable', duration_ns, 0)) AS runnable_ns,
         sum(iif(state = 'sleeping', duration_ns, 0)) AS sleeping_ns,
         sum(iif(state = 'blocked', duration_ns, 0)) AS blocked_ns,
         sum(iif(state = 'unknown', duration_ns, 0) - is_summed * duration_ns) AS unknown_ns,
         max(iif(state = 'runnable', longest_ns, NULL)) AS max_runnable_ns,
         iif(state = 'runnable', longest_ts, NULL) AS longest_ts, rival_comm, rival_tid
  FROM selected_state_profile GROUP BY thread_id
)
SELECT (SELECT name FROM thread WHERE id = thread_id) AS comm, pid, tid,
       running_ns, runnable_ns, sleeping_ns, blocked_ns, max(0, unknown_ns) AS unknown_ns,
       max_runnable_ns,
       longest_ts - (SELECT first_ts FROM recording WHERE id = recording_id) AS max_runnable_at_ns,
       rival_comm, rival_tid
FROM threads
ORDER BY running_ns + runnable_ns DESC, tid, thread_id
