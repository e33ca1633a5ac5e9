-- Stored while converting, so no sample or stack is read.
calls AS (
  SELECT caller_id, callee_id, samples, total
  FROM call_profile WHERE event_id IN (${events})
), whole AS (
  SELECT sum(self) AS weight FROM function_profile WHERE event_id IN (${events})
)
