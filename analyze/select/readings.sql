-- A member of a group weighs what it counted since the reading before.
SELECT r.stack_id, 1 AS samples, r.delta AS weight${columns}
FROM ${db}reading r CROSS JOIN ${db}sample s ON s.id = r.sample_id
WHERE r.event_id IN (${events}) AND r.delta <> 0
  ${conditions}
