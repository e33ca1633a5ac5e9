-- A buffer that keeps only its newest records (perf record --overwrite).
--
-- No record says that older ones were overwritten. The start is known to be there
-- only if the workload's first maps are, and each CPU's samples begin near them.
WITH threshold AS (
  SELECT 0.1 AS late_share,     -- of the recording, before a CPU's first sample
         20 AS least_samples),  -- fewer cannot have filled a buffer
kept AS (
  SELECT recording_id, cpu, total(samples) AS samples, min(first_ts) AS first_ts,
         max(last_ts) AS last_ts
  FROM sample_summary
  WHERE event_id IN (SELECT id FROM event WHERE json_extract(attr, '$.write_backward'))
  GROUP BY recording_id, cpu),
began AS (
  SELECT recording_id, min(ts) AS ts FROM mapping
  WHERE ts > 0 AND process_id IS NOT NULL
    AND recording_id IN (SELECT recording_id FROM event
                         WHERE json_extract(attr, '$.enable_on_exec'))
  GROUP BY recording_id),
judged AS (
  SELECT recording_id, b.ts AS began_ts, min(first_ts) AS first_ts, max(last_ts) AS last_ts,
         max(first_ts) FILTER (WHERE samples >= least_samples) AS whole_from_ts, late_share
  FROM kept LEFT JOIN began b USING (recording_id), threshold
  GROUP BY recording_id)
SELECT recording_id,
       iif(whole_from_ts IS NULL
           OR whole_from_ts - began_ts <= late_share * (1.0 * last_ts - began_ts),
           'info', 'warning') AS severity,
       NULL AS event_id, NULL AS cpu, NULL AS start_ts, NULL AS end_ts,
       printf('The buffers kept only their newest records, which span %.3f s.',
              (1.0 * last_ts - first_ts) / 1e9)
       || iif(whole_from_ts > first_ts, printf(' All CPUs are covered only for the last %.3f s.',
                                               (1.0 * last_ts - whole_from_ts) / 1e9), '')
       || iif(began_ts IS NULL, ' Nothing shows that the start is among them.', '') AS message,
       'totals and shares, which are of the end alone; comparisons between CPUs; and the names of '
       || 'code whose maps were overwritten' AS spoils,
       'with --overwrite a full buffer drops its oldest records' AS cause,
       'record without --overwrite, or enlarge the buffer with -m and add --tail-synthesize'
         AS advice
FROM judged;
