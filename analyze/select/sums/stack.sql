-- Weight by stack.
SELECT stack_id, sum(weight) AS weight, sum(samples) AS samples
FROM selected_profile WHERE stack_id IS NOT NULL
GROUP BY stack_id
