-- Figures derived from counts, as the mean of the runs, and the IPC of a sampled group.
WITH readings AS (
  SELECT total(delta) FILTER (WHERE generic_name = 'instructions') AS instructions,
         total(delta) FILTER (WHERE generic_name = 'cycles') AS cycles
  FROM reading_summary s JOIN event e ON e.id = s.event_id
  WHERE s.leader_id IN (SELECT leader_id FROM selected_event) AND e.twin = 1
    AND NOT spans_throttle AND NOT spans_loss AND NOT :is_filtered
)
SELECT * FROM (
  SELECT title, core_type, avg(value), unit, NULL
  FROM metric WHERE recording_id IN (SELECT id FROM selected_recording) AND value IS NOT NULL
  GROUP BY name, core_type ORDER BY min(event_id)
  LIMIT 6)
UNION ALL
SELECT 'instructions per cycle', NULL, instructions / cycles, 'ratio', NULL
FROM readings WHERE instructions AND cycles
