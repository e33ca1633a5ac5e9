-- See analyze/stack_sums.h.
${stacks}, ${table} AS (
  SELECT json_extract(value, '$[0]') AS function_id, json_extract(value, '$[1]') AS caller_id,
         json_extract(value, '$[2]') AS self, json_extract(value, '$[3]') AS total,
         json_extract(value, '$[4]') AS self_samples, json_extract(value, '$[5]') AS total_samples
  FROM json_each((SELECT stack_sums('${by}', stack_id, weight, samples) FROM stacks))
)
