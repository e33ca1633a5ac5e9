weighted AS (
  ${weighted}
), stacks AS (
  SELECT stack_id, sum(weight) AS weight, sum(samples) AS samples
  FROM weighted WHERE stack_id IS NOT NULL
  GROUP BY stack_id
)
