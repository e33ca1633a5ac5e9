-- Each run's count of each event, scaled up for time spent multiplexed. NULL if it never ran.
WITH events AS (
  -- ":b" only says that BPF did the counting.
  SELECT id, weight_unit,
         CASE WHEN name GLOB '*:b' THEN substr(name, 1, length(name) - 2) ELSE name END AS name,
         row_number() OVER (PARTITION BY recording_id, name ORDER BY id) AS twin
  FROM ${db}event WHERE recording_id IN (${recordings})
), counts AS (
  SELECT event_id, run,
         CASE WHEN sum(running_delta_ns) IS NULL THEN sum(delta)
              ELSE sum(delta) * (total(enabled_delta_ns) / sum(running_delta_ns)) END AS value
  FROM ${db}counter WHERE source = 'stat'
  GROUP BY event_id, run
)
SELECT ${side} AS is_new, e.name AS event, e.twin, e.weight_unit AS unit, c.value
FROM events e LEFT JOIN counts c ON c.event_id = e.id
${only_events}
ORDER BY e.id, c.run
