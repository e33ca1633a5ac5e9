-- What each member of a group counted in each step of time or, without times, of samples.
SELECT r.event_id,
       coalesce((s.ts - ${start}) / max(1, ${bucket} / 4),
                s.id / (SELECT 1 + samples / 400 FROM recording WHERE id = s.recording_id)) AS step,
       max(s.ts - ${start}) AS time_ns, count(*) AS readings, total(r.delta) AS delta,
       total(CASE WHEN NOT r.spans_throttle AND NOT r.spans_loss THEN r.delta END) AS undisturbed
FROM reading r CROSS JOIN sample s ON s.id = r.sample_id
WHERE EXISTS (SELECT 1 FROM reading_summary WHERE position > 0)
  AND r.recording_id IN (${recordings})
  AND r.leader_id IN (SELECT leader_id FROM reading_summary WHERE position > 0)
  ${of_samples}
GROUP BY 1, 2
ORDER BY 1, 2;
