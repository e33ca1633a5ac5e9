-- Stored while converting, so no sample or stack is read.
calls AS (
  SELECT callee_id AS function_id, caller_id, total, samples AS total_samples
  FROM call_profile WHERE event_id IN (${events})
)
