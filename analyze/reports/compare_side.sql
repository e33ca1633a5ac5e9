-- Each run's count of each event, scaled up for time spent multiplexed. NULL if it never ran.
WITH named AS (
  -- The modifier b only says that BPF did the counting.
  SELECT id, recording_id, weight_unit,
         CASE WHEN name GLOB '*:b' THEN substr(name, 1, length(name) - 2)
              WHEN name GLOB '*:[uk]b' OR name GLOB '*/b' THEN substr(name, 1, length(name) - 1)
              WHEN name GLOB '*:b[uk]' THEN substr(name, 1, length(name) - 2) || substr(name, -1)
              ELSE name END AS name
  FROM ${db}event WHERE recording_id IN (${recordings})
), events AS (
  SELECT *, row_number() OVER (PARTITION BY recording_id, name ORDER BY id) AS twin FROM named
), totals AS (
  SELECT event_id, run, family, min(is_cpu_wide) AS is_cpu_wide, total(value) AS value,
         total(enabled_ns) AS enabled_ns, sum(running_ns) AS running_ns
  FROM ${db}counter_summary WHERE source = 'stat'
  GROUP BY event_id, run
), counts AS (
  -- On a hybrid machine, a task's time on the other type of core is no multiplexing.
  SELECT t.event_id, t.run, t.value, t.enabled_ns,
         CASE WHEN t.is_cpu_wide THEN t.running_ns ELSE min(t.enabled_ns,
           sum(t.running_ns) OVER (PARTITION BY e.recording_id, t.run, t.family, e.twin))
         END AS running_ns
  FROM totals t JOIN events e ON e.id = t.event_id
)
SELECT ${side} AS is_new, r.uid, c.run, e.name AS event, e.twin, e.weight_unit AS unit,
       c.value * CASE WHEN c.running_ns IS NULL THEN 1 ELSE c.enabled_ns / c.running_ns END AS value
FROM events e JOIN ${db}recording r ON r.id = e.recording_id
LEFT JOIN counts c ON c.event_id = e.id
${only_events}
ORDER BY e.id, c.run
