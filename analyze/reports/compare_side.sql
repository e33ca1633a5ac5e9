-- Each run's count of each event, scaled up for time spent multiplexed. NULL if it never ran.
SELECT ${side} AS is_new, e.name AS event, e.twin, e.weight_unit AS unit,
       CASE WHEN sum(c.running_delta_ns) IS NULL THEN sum(c.delta)
            ELSE sum(c.delta) * (total(c.enabled_delta_ns) / sum(c.running_delta_ns))
       END AS value
FROM ${db}counter c
JOIN (SELECT id, weight_unit,
             -- ":b" only says that BPF did the counting.
             CASE WHEN name GLOB '*:b' THEN substr(name, 1, length(name) - 2) ELSE name END AS name,
             row_number() OVER (PARTITION BY recording_id, name ORDER BY id) AS twin
      FROM ${db}event) e ON e.id = c.event_id
WHERE c.source = 'stat' AND c.recording_id IN (${recordings})
  ${only_events}
GROUP BY c.event_id, c.run
ORDER BY c.event_id, c.run
