-- A recording that was read from text, which lacks what most other checks need.
--
-- The note says what cannot be judged, and keeps the verdict from being OK. Lines
-- that could not be read, and counts that perf left out, are warnings.
SELECT recording_id, 'info' AS severity, NULL AS event_id, NULL AS cpu, NULL AS start_ts,
       NULL AS end_ts,
       CASE value
         WHEN 'stat' THEN 'Cannot judge whether the workload succeeded, its children were counted or '
           || 'a group held together: perf stat''s text does not say.'
         WHEN 'script' THEN 'Cannot judge whether samples were lost, throttled or filtered out, '
           || 'stacks are whole, or the names are of the right binaries: perf script''s text does '
           || 'not say.'
         ELSE 'Cannot judge anything but the names: folded stacks do not say what their weights '
           || 'measure, how many samples there were, or whether any were lost.' END
       || iif(recording_id IN (SELECT recording_id FROM event WHERE name GLOB 'sched:sched_wak*'),
              ' A wakeup by an interrupt may be put down to the thread that it interrupted.', '')
         AS message,
       NULL AS spoils, NULL AS cause,
       iif(value = 'stat', 'count with `pconv stat -o FILE`', 'give the perf.data, if it still exists')
         AS advice
FROM metadata
WHERE key = 'text.kind'
UNION ALL
SELECT recording_id, 'warning', NULL, NULL, NULL, NULL,
       printf('%,d line%s could not be read; pconv %s', count, iif(count = 1, '', 's'), message),
       'totals, if those lines held samples or counts',
       'other output was mixed in, or the text was cut or edited',
       'have perf write to a file of its own, and copy that whole'
FROM diagnostic
WHERE code = 'text_line_skipped'
UNION ALL
SELECT recording_id, 'warning', NULL, NULL, NULL, NULL,
       message || iif(count > 1, printf(' (%,d such lines).', count), '.'),
       'those counts, which are unknown or too low',
       'there were more events than hardware counters', 'count fewer events at a time'
FROM diagnostic
WHERE code = 'text_never_ran'
UNION ALL
SELECT recording_id, 'info', NULL, NULL, NULL, NULL, 'In this text ' || message || '.',
       'the counts, if one run named its events several times', NULL,
       'have perf mark each run, with `perf stat -o FILE --append`'
FROM diagnostic
WHERE code = 'text_runs_assumed';
