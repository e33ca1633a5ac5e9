-- A recording that was killed, cut short or damaged, or of which a part was skipped.
--
-- Every whole record is converted. What is missing is unknown, so totals are
-- lower bounds.
SELECT r.id AS recording_id, 'error' AS severity, NULL AS event_id, NULL AS cpu,
       NULL AS start_ts, NULL AS end_ts,
       CASE WHEN r.is_complete THEN 'Some records could not be used'
            ELSE 'The recording is not whole' END
       || printf('; what remains has %,d samples', r.samples)
       || CASE WHEN r.samples AND r.last_ts IS NOT NULL
            THEN printf(' over %.3f s.', (1.0 * r.last_ts - r.first_ts) / 1e9) ELSE '.' END
              AS message,
       'every total, which is a lower bound, and whatever happened in the missing part' AS spoils,
       group_concat(d.message || CASE WHEN d.count > 1 THEN printf(' (%,d times)', d.count)
                                      ELSE '' END, '; ') AS cause,
       'let the recorder finish, see that the disk has room, and copy the file whole' AS advice
FROM recording r LEFT JOIN diagnostic d ON d.recording_id = r.id AND d.severity = 'error'
WHERE NOT r.is_complete OR d.code IS NOT NULL
GROUP BY r.id
UNION ALL
SELECT recording_id, 'warning', NULL, NULL, NULL, NULL,
       'The recording holds a hardware trace, which pconv does not decode.',
       'everything that only the trace holds', NULL,
       iif(recording_id IN (SELECT recording_id FROM metadata
                            WHERE key = 'dialect' AND value = 'simpleperf'),
           'decode the trace with `simpleperf inject`; perf does not read this file',
           'turn the trace into samples with `perf inject --itrace`, and convert that')
FROM diagnostic
WHERE code = 'aux_trace_skipped'
UNION ALL
SELECT recording_id, 'warning', NULL, NULL, NULL, NULL,
       'The Arm SPE trace lacks some records, or their threads or times.',
       'totals, and which thread or function a sample belongs to',
       group_concat(printf('%s (%,d times)', message, count), '; '),
       'record again as the cause says'
FROM diagnostic
WHERE code GLOB 'spe_*'
GROUP BY recording_id
UNION ALL
SELECT recording_id, 'warning', NULL, NULL, NULL, NULL,
       printf('%,d AUX records announce a hardware trace, and the file holds none of it.',
              total(count * (type = 'AUX'))),
       'everything that only the trace holds', 'the recorder dropped the trace as it came',
       'record again with larger buffers, or trace less'
FROM record_count
WHERE type IN ('AUX', 'AUXTRACE_INFO', 'AUXTRACE')
  AND recording_id NOT IN (SELECT recording_id FROM diagnostic WHERE code = 'aux_sample_skipped')
GROUP BY recording_id
HAVING count(*) = 2 AND NOT max(type = 'AUXTRACE');
