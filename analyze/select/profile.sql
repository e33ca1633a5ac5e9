SELECT s.stack_id, s.samples, s.period AS weight${columns}
FROM ${db}profile s
WHERE s.event_id IN (${events})
  ${conditions}
