-- Weight by the frame that was running. Any one of its stacks stands for it.
SELECT k.frame_id, s.stack_id, sum(s.weight) AS weight, sum(s.samples) AS samples
FROM selected_stack s CROSS JOIN stack k ON k.id = s.stack_id
GROUP BY k.frame_id
