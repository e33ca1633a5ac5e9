-- Rows that add up to the weight of all stacks.
SELECT event_id, self AS weight FROM function_profile
