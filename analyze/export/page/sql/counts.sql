-- What `stat` counted, for a run. A counter that never ran has no count. The filters keep the
-- readings of their CPUs whose intervals lie mostly in the window, timed from the start of the run.
WITH intervals AS (
  SELECT *, coalesce(lag(ts) OVER (PARTITION BY stream_id, run ORDER BY id), 0) AS since_ts
  FROM counter
  WHERE source = 'stat' AND event_id IN (SELECT id FROM selected_event)
), judged AS (
  SELECT i.*, i.stream_id IN (SELECT id FROM selected_stream)
              AND coalesce(since_ts + ts >= 2.0 * coalesce(:from_ns, r.from_ts), true)
              AND coalesce(since_ts + ts < 2.0 * coalesce(:until_ns, r.until_ts), true) AS is_kept
  FROM intervals i JOIN selected_recording r ON r.id = i.recording_id
), parts AS (
  SELECT event_id, run, min(is_kept) AS is_whole, max(is_kept) AS has_any,
         total(delta * is_kept) AS value, min(iif(is_kept, since_ts, NULL)) AS from_ns,
         max(iif(is_kept, ts, NULL)) AS to_ns
  FROM judged GROUP BY event_id, run
), runs AS (
  -- A part is scaled as the whole is.
  SELECT c.recording_id, c.event_id, c.label, c.unit, c.running_share, is_whole, has_any, from_ns,
         to_ns, CASE WHEN coalesce(is_whole, true) THEN scaled_value
                     WHEN has_any THEN p.value * (scaled_value / max(c.value, 1)) END AS count
  FROM selected_event_count c LEFT JOIN parts p USING (event_id, run)
)
SELECT recording_id, label AS event, unit = 'ns' AS is_ns, count(*) AS runs, avg(count) AS count,
       sqrt(total(pow(count - mean, 2)) / nullif(count(count) - 1, 0)) AS deviation,
       avg(running_share) AS running_share, NOT min(coalesce(is_whole, true)) AS is_part,
       NOT max(coalesce(has_any, true)) AS is_filtered_out, min(from_ns) AS from_ns,
       max(to_ns) AS to_ns
FROM (SELECT *, avg(count) OVER (PARTITION BY event_id) AS mean FROM runs)
GROUP BY event_id
ORDER BY event_id;
