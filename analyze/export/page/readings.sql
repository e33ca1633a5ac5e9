-- What each member of a group counted in each step of time or, without times, of samples.
SELECT r.event_id,
       CASE WHEN ${bucket} THEN (s.ts - ${start}) / max(1, ${bucket} / 4)
            ELSE s.id / (SELECT 1 + sum(samples) / 400 FROM recording WHERE id IN (${recordings}))
       END AS step,
       max(s.ts - ${start}) AS time_ns, count(*) AS readings, total(r.delta) AS delta,
       total(CASE WHEN NOT r.spans_throttle THEN r.delta END) AS unthrottled
FROM reading r CROSS JOIN sample s ON s.id = r.sample_id
WHERE EXISTS (SELECT 1 FROM reading_summary WHERE position > 0)
  AND r.recording_id IN (${recordings})
  AND r.leader_id IN (SELECT leader_id FROM reading_summary WHERE position > 0)
  ${of_samples}
GROUP BY 1, 2
ORDER BY 1, 2;
