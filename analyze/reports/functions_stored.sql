-- Stored while converting, so no sample or stack is read.
functions AS (
  SELECT function_id, self, total, self_samples, total_samples
  FROM ${db}function_profile WHERE event_id IN (${events})
)
