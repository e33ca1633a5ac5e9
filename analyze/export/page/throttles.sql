-- When the event's group was throttled. Throttles that start within a pixel or so become one band,
-- and one with an end missing is marked only where its other end is.
SELECT min(coalesce(start_ts, end_ts) - ${start}) AS from_ns,
       max(coalesce(end_ts, start_ts) - ${start}) AS to_ns
FROM throttle s
WHERE leader_id IN (SELECT leader_id FROM event WHERE id IN (${events}))
  AND coalesce(start_ts, end_ts) IS NOT NULL
  ${on_cpus}
GROUP BY (coalesce(start_ts, end_ts) - ${start}) / max(1, ${bucket} / 8)
ORDER BY 1;
