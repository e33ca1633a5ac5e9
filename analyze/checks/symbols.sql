-- Code without a name, or with one that may be wrong.
--
-- The event with the most samples speaks for its recording. Objects that
-- --no-symbols left unopened do not count.
WITH threshold AS (
  SELECT 0.05 AS info_share,     -- enough to hide one of the top functions
         0.25 AS warning_share), -- enough to hide the top one
main AS (
  SELECT recording_id, event_id, event, max(samples) AS samples, period
  FROM (SELECT recording_id, event_id, event, total(samples) AS samples, total(period) AS period
        FROM stack_summary GROUP BY event_id)
  GROUP BY recording_id),
-- Samples with readings weigh their deltas, not their periods, so they go by number.
unnamed AS (
  SELECT p.event_id, d.name, d.reason, d.advice,
         CASE WHEN (SELECT reads_counters FROM event WHERE id = p.event_id) OR m.period <= 0
           THEN total(p.self_samples) / m.samples ELSE total(p.self) / m.period END AS share
  FROM function_profile p
  CROSS JOIN function f ON f.id = p.function_id
  CROSS JOIN dso d ON d.id = f.dso_id
  CROSS JOIN main m ON m.event_id = p.event_id
  WHERE p.self_samples AND p.function = '[unknown]' AND d.symbols <> 'skipped'
  GROUP BY p.event_id, d.id),
whole AS (
  SELECT event_id, total(share) AS share, max(share) AS largest, name, reason, advice
  FROM unnamed
  GROUP BY event_id)
SELECT e.recording_id, CASE WHEN share >= warning_share THEN 'warning' ELSE 'info' END AS severity,
       event_id, NULL AS cpu, NULL AS start_ts, NULL AS end_ts,
       printf('%.1f%% of the weight of %s has no function name; the largest part, '
              || '%.1f%%, is in %s.', 100 * share, e.name, 100 * largest, w.name) AS message,
       'rankings by function and line; totals by object, thread and CPU stay right' AS spoils,
       coalesce(reason, iif(w.name = '[unknown]', 'the recording has no map for those addresses',
                            'no symbol covers those addresses')) AS cause,
       CASE WHEN w.name = '[unknown]' AND json_extract(e.attr, '$.write_backward')
              THEN 'the maps were overwritten: add --tail-synthesize, or record without --overwrite'
            WHEN advice IS NOT NULL THEN advice
            WHEN w.name = '[unknown]' THEN 'record again, and see that no records are lost'
            ELSE 'install the debug symbols, or give their directory with --symfs' END AS advice
FROM whole w CROSS JOIN event e ON e.id = w.event_id, threshold
WHERE share >= info_share
UNION ALL
-- A binary that changed has its last build's names throughout. The message names only the first.
SELECT recording_id,
       iif(count = 1 AND coalesce(share, 0) < info_share, 'info', 'warning'), NULL, NULL, NULL, NULL,
       message || '.', 'the names of that binary''s functions and lines',
       'perf reads build ids when it stops', 'keep each build, and record with --buildid-mmap'
FROM (SELECT d.*,
             (SELECT total(p.self_samples) / max(m.samples)
              FROM main m CROSS JOIN function_profile p ON p.event_id = m.event_id
              CROSS JOIN function f ON f.id = p.function_id CROSS JOIN dso o ON o.id = f.dso_id
              WHERE m.recording_id = d.recording_id AND o.reason = d.message) AS share
      FROM diagnostic d WHERE code = 'binary_replaced'), threshold
UNION ALL
-- A map that is older than its process was left by another with the same pid.
SELECT recording_id,
       iif(EXISTS (SELECT 1 FROM mapping m CROSS JOIN dso o ON o.id = m.dso_id
                   CROSS JOIN process p ON p.id = m.process_id
                   WHERE m.recording_id = d.recording_id AND instr(d.message, o.source) = 1
                     AND (p.start_ts OR m.ts)), 'warning', 'info'),
       NULL, NULL, NULL, NULL, message || '.', 'the names of generated code',
       'the map is of an earlier process with the same pid, or lacks what was compiled since',
       'have the runtime write its map again, after the recording'
FROM diagnostic d
WHERE code = 'jit_map_old'
UNION ALL
SELECT recording_id, iif(count >= info_share * addresses, 'warning', 'info'),
       NULL, NULL, NULL, NULL,
       printf('%,d of the %,d sampled addresses of generated code have several names in their map, '
              || 'and got the last.', count, addresses),
       'the names of generated code', 'the runtime put new code where old code had been',
       'have the runtime write a jitdump, which has times, and record with -k mono'
FROM (SELECT recording_id, count,
             (SELECT count(DISTINCT o.id || ' ' || s.dso_offset)
              FROM stack s CROSS JOIN function f ON f.id = s.function_id
              CROSS JOIN dso o ON o.id = f.dso_id
              WHERE o.recording_id = d.recording_id AND o.symbols = 'jit') AS addresses
      FROM diagnostic d WHERE code = 'jit_map_reused'), threshold;
