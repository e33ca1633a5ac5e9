-- Forks and threads that an event without inherit did not follow.
--
-- The kernel reports each child of a recorded task, whether or not the event
-- follows it. Events on whole CPUs, and BPF programs, see every task anyway.
WITH target AS MATERIALIZED (
  SELECT DISTINCT s.recording_id, s.target_tid AS tid
  FROM stream s CROSS JOIN event e ON e.id = s.event_id
  WHERE NOT e.is_inherited AND s.target_tid > 0),
unfollowing AS (
  SELECT recording_id, min(id) AS event_id, name
  FROM event
  WHERE NOT is_inherited AND is_counter AND generic_name IS NOT 'bpf-output'
    AND (id IN (SELECT event_id FROM stream WHERE target_tid > 0)
         OR json_extract(attr, '$.enable_on_exec')
            AND id NOT IN (SELECT event_id FROM stream WHERE target_tid = -1 AND cpu >= 0))
  GROUP BY recording_id),
missed AS (
  SELECT t.recording_id, total(t.pid = t.tid) AS processes, total(t.pid <> t.tid) AS threads,
         min(t.start_ts) AS start_ts, max(t.start_ts) AS end_ts
  FROM thread t CROSS JOIN thread creator ON creator.id = t.creator_id
  LEFT JOIN target followed ON followed.recording_id = t.recording_id AND followed.tid = t.tid
  LEFT JOIN target parent ON parent.recording_id = t.recording_id AND parent.tid = creator.tid
  WHERE followed.tid IS NULL
    AND (parent.tid IS NOT NULL OR t.recording_id NOT IN (SELECT recording_id FROM target))
  GROUP BY t.recording_id)
SELECT recording_id, 'warning' AS severity, event_id, NULL AS cpu, start_ts, end_ts,
       name || ' did not follow '
       || CASE processes WHEN 0 THEN '' WHEN 1 THEN '1 process'
                         ELSE printf('%,d processes', processes) END
       || CASE WHEN processes AND threads THEN ' and ' ELSE '' END
       || CASE threads WHEN 0 THEN '' WHEN 1 THEN '1 thread' ELSE printf('%,d threads', threads) END
       || ' that the workload started.' AS message,
       'totals and shares, which leave out all that the children did' AS spoils,
       'inherit was off: --no-inherit and --per-thread turn it off, and so does :S before '
       || 'Linux 6.12 and perf 6.13' AS cause,
       'record without those options, use a newer kernel and recorder, or record whole CPUs with -a'
         AS advice
FROM unfollowing JOIN missed USING (recording_id)
UNION ALL
SELECT recording_id, 'info', NULL, NULL, NULL, NULL,
       'Counts by thread were asked for (-s) and children ran, but no READ record holds them.',
       'counts by thread, which are absent; the samples are not affected',
       'this kernel wrote none when the tasks exited',
       'count the children with `pconv stat`, or weigh their samples'
FROM event
WHERE is_inherited AND json_extract(attr, '$.inherit_stat')
  AND recording_id IN (SELECT recording_id FROM thread WHERE creator_id)
  AND recording_id NOT IN (SELECT recording_id FROM record_count WHERE type = 'READ')
GROUP BY recording_id;
