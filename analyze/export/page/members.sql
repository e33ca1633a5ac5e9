-- The events that were read together with others, those with the worst findings first.
WITH members AS (
  SELECT id, recording_id, leader_id, name, is_clock,
         row_number() OVER (PARTITION BY recording_id, name ORDER BY id) AS twin
  FROM event WHERE recording_id IN (${recordings})
)
SELECT id, recording_id, leader_id, name, is_clock,
       name || CASE WHEN twin > 1 THEN '#' || twin ELSE '' END AS label
FROM members
WHERE leader_id IN (SELECT leader_id FROM reading_summary WHERE position > 0)
ORDER BY leader_id NOT IN (SELECT e.leader_id FROM finding f JOIN event e ON e.id = f.event_id
                           WHERE f.severity = 'error'), leader_id, id;
