-- The chosen event of each recording, or all events if none is chosen.
SELECT id AS event_id, * FROM event
