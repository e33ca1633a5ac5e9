-- A command that exited with an error or was killed.
--
-- Only pconv's own recorder stores how its command ended. A run that the user
-- interrupted is no failure.
SELECT recording_id, 'warning' AS severity, NULL AS event_id, NULL AS cpu, NULL AS start_ts,
       NULL AS end_ts,
       iif(signal, printf('The command was killed by signal %d', signal),
           printf('The command exited with status %d', exit_status))
       || printf(' after %.3f s', duration_ns / 1e9)
       || iif(runs > 1, printf(' in run %d; %d of %d runs failed.', min(run), count(*), runs), '.')
         AS message,
       'every total and every comparison, since the command may not have done its work' AS spoils,
       'the command failed, unless that status is its usual one' AS cause,
       'read the command''s own messages, and record again when it succeeds' AS advice
FROM (SELECT *, count(*) OVER (PARTITION BY recording_id) AS runs FROM run)
WHERE exit_status AND NOT was_interrupted
GROUP BY recording_id;
