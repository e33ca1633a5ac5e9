-- The events that were read together with others, those with the worst findings first.
SELECT id, recording_id, leader_id, name, is_clock, label
FROM selected_event
WHERE leader_id IN (SELECT leader_id FROM reading_summary WHERE position > 0)
ORDER BY leader_id NOT IN (SELECT e.leader_id FROM finding f JOIN event e ON e.id = f.event_id
                           WHERE f.severity = 'error'), leader_id, id;
