-- What was recorded, where and when.
WITH whole AS (
  SELECT count(*) AS recordings, min(command) AS command, group_concat(DISTINCT host) AS hosts,
         min(nullif(wall_offset_ns, 0) + first_ts) / 1e9 AS started,
         sum(coalesce((SELECT sum(duration_ns) FROM run WHERE recording_id = r.id),
                      last_ts - first_ts)) AS duration_ns,
         sum((SELECT max(run) FROM event_count WHERE recording_id = r.id)) AS runs,
         max(EXISTS (SELECT 1 FROM run WHERE recording_id = r.id AND target = 'command') OR EXISTS (
           SELECT 1 FROM event WHERE recording_id = r.id AND json_extract(attr, '$.enable_on_exec')))
           AS is_of_command
  FROM selected_recording r
), sampled AS (
  SELECT sum(samples) AS samples, count(DISTINCT thread_id) AS threads FROM selected_task
)
SELECT CASE WHEN recordings > 1 THEN recordings || ' recordings'
            -- With -p or -a the command only timed the recording.
            WHEN instr(command, ' -- ') AND is_of_command
              THEN substr(command, instr(command, ' -- ') + 4)
            -- Without the recorder's directory.
            ELSE substr(command, length(rtrim(recorder, replace(recorder, '/', ''))) + 1) END,
       NULL, NULL, NULL, NULL
FROM (SELECT *, substr(command, 1, instr(command, ' ')) AS recorder FROM whole)
WHERE recordings > 1 OR command IS NOT NULL
UNION ALL
SELECT trim(coalesce(iif(duration_ns, printf('%.3f s ', duration_ns / 1e9), '')
                     || 'on ' || hosts, '')
            || coalesce(strftime(' at %Y-%m-%d %H:%M:%S UTC', started, 'unixepoch'), '')),
       NULL, NULL, NULL, NULL
FROM whole WHERE hosts IS NOT NULL OR started IS NOT NULL
UNION ALL
SELECT printf('%,d sample%s of %s', samples, iif(samples = 1, '', 's'), :event)
         || iif(threads, printf(' in %,d thread%s', threads, iif(threads = 1, '', 's')), ''),
       NULL, NULL, NULL, NULL
FROM sampled WHERE samples
UNION ALL
SELECT printf('counts are the mean of %d runs', runs), NULL, NULL, NULL, NULL FROM whole WHERE runs > 1
