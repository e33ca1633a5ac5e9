-- The three commands that are most worth running, given the rows so far.
WITH facts AS MATERIALIZED (
  SELECT (SELECT name FROM overview WHERE section = 'functions' AND name <> '[unknown]'
                                      AND length(name) <= 40 AND percent >= 2 ORDER BY rowid) AS function,
         EXISTS (SELECT 1 FROM overview WHERE section = 'functions') AS has_functions,
         EXISTS (SELECT 1 FROM overview WHERE section = 'waits') AS has_waits,
         EXISTS (SELECT 1 FROM overview WHERE section = 'counts') AS has_counts,
         EXISTS (SELECT 1 FROM overview WHERE name = 'instructions per cycle') AS has_ipc,
         EXISTS (SELECT 1 FROM selected_call) AS has_stacks,
         EXISTS (SELECT 1 FROM selected_call) AND NOT EXISTS (
           SELECT 1 FROM overview WHERE section = 'verdict' AND instr(detail, 'stacks')) AS has_whole_stacks,
         (SELECT total(percent) FROM overview WHERE section = 'time'
          AND name = 'waiting for a CPU') AS queued_percent,
         (SELECT total(percent) FROM overview WHERE section = 'time'
          AND name IN ('asleep', 'blocked, as on a disk', 'off the CPU')) AS waiting_percent
), ideas (is_apt, command, argument, question) AS (
  SELECT :verdict NOT LIKE 'OK%', 'check :', NULL, 'what is wrong, and its cure'
  UNION ALL SELECT queued_percent >= 10, 'sched :', NULL, 'who waited for a CPU' FROM facts
  UNION ALL SELECT has_waits AND waiting_percent >= 50, 'offcpu :', NULL, 'where threads waited' FROM facts
  UNION ALL SELECT waiting_percent >= 50 AND EXISTS (
                     SELECT 1 FROM selected_state_profile WHERE waker_thread_id IS NOT NULL),
                   'sched : --by waker', NULL, 'who kept whom waiting' FROM facts
  UNION ALL SELECT NOT has_waits AND waiting_percent >= 50, 'record --off-cpu -g -- ...', NULL,
                   'where it waits' FROM facts
  UNION ALL SELECT EXISTS (SELECT 1 FROM span_name WHERE recording_id IN (SELECT id FROM selected_recording)),
                   'spans :', NULL, 'how long calls took'
  UNION ALL SELECT EXISTS (SELECT 1 FROM branch), 'branches :', NULL, 'which branches were taken'
  UNION ALL SELECT EXISTS (SELECT 1 FROM sample_detail WHERE mem_operation IN ('load', 'store')),
                   'mem :', NULL, 'where loads waited'
  UNION ALL SELECT has_ipc AND has_functions, 'ratio : instructions/cycles', NULL, 'IPC by function' FROM facts
  UNION ALL SELECT has_whole_stacks AND function IS NOT NULL, 'tree : --callers', function,
                   'who calls it' FROM facts
  UNION ALL SELECT function IS NOT NULL, 'annotate :', function, 'its instructions' FROM facts
  UNION ALL SELECT has_waits AND waiting_percent < 50, 'offcpu :', NULL, 'where threads waited' FROM facts
  UNION ALL SELECT has_functions AND NOT has_stacks, 'record -g -- ...', NULL, 'to see callers too' FROM facts
  UNION ALL SELECT has_counts, 'compare : --vs NEW', NULL, 'whether other runs differ' FROM facts
  UNION ALL SELECT has_counts, 'record -g -- ...', NULL, 'where the time goes' FROM facts
  UNION ALL SELECT EXISTS (SELECT 1 FROM selected_profile), 'export : --to html -o report.html', NULL,
                   'a page to explore'
)
-- Words are quoted for a shell where they need it.
SELECT 'pconv ' || replace(command, ':', iif(:source GLOB '*[^a-zA-Z0-9_./+-]*',
                                             '''' || replace(:source, '''', '''\''''') || '''', :source))
         || coalesce(' ' || iif(argument GLOB '*[^a-zA-Z0-9_.:]*',
                                '''' || replace(argument, '''', '''\''''') || '''', argument), ''),
       '# ' || question, NULL, NULL, NULL
FROM ideas WHERE is_apt
LIMIT 3
