-- The weight of all stacks.
SELECT sum(weight) AS weight FROM selected_stack
