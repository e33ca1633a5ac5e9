-- What `stat` counted, for a run. A counter that took turns is scaled up, and one that never ran
-- has no count.
SELECT c.recording_id, e.name AS event, e.weight_unit = 'ns' AS is_ns,
       count(DISTINCT c.run) AS runs,
       sum(c.scaled_delta) / max(1, count(DISTINCT c.run)) AS count,
       total(c.running_delta_ns) / total(c.enabled_delta_ns) AS running_share
FROM counter c JOIN event e ON e.id = c.event_id
WHERE c.source = 'stat' AND c.recording_id IN (${recordings})
GROUP BY c.event_id
ORDER BY c.event_id;
