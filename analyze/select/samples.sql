SELECT s.stack_id, 1 AS samples, s.period AS weight${columns}
FROM ${db}sample s
WHERE s.event_id IN (${events})
  ${conditions}
