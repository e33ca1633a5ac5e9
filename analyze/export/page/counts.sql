-- What `stat` counted, for a run. A counter that never ran has no count.
SELECT recording_id, label AS event, unit = 'ns' AS is_ns, count(*) AS runs,
       avg(scaled_value) AS count, avg(running_share) AS running_share
FROM selected_event_count
GROUP BY event_id
ORDER BY event_id;
