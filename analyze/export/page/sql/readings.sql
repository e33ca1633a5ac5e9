-- What each member of a group counted in each step of time or, without times, of samples.
SELECT event_id,
       coalesce(time_ns / (SELECT 1 + max(last_ts - first_ts) / 500 FROM selected_recording),
                sample_id / (SELECT 1 + samples / 400 FROM recording WHERE id = recording_id))
         AS step,
       max(time_ns) AS time_ns, count(*) AS readings, total(delta) AS delta,
       total(CASE WHEN NOT spans_throttle AND NOT spans_loss THEN delta END) AS undisturbed
FROM selected_reading
WHERE EXISTS (SELECT 1 FROM reading_summary WHERE position > 0)
  AND leader_id IN (SELECT leader_id FROM reading_summary WHERE position > 0)
GROUP BY 1, 2
ORDER BY 1, 2;
