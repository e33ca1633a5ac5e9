-- Members of a group are read together, so a fault of one is a fault of all. Lost records may
-- belong to any event that shares the buffer.
SELECT "check", message, recording_id
FROM finding
WHERE recording_id IN (SELECT id FROM selected_recording) AND severity = ?1
  -- Of the warnings, those that say that the weight is not all there.
  AND (severity = 'error' OR "check" IN ('children-missed', 'cpu-coverage', 'lost', 'low-coverage',
                                         'multiplexed', 'throttled'))
  AND (event_id IS NULL OR "check" = 'lost'
       OR event_id IN (SELECT id FROM event
                       WHERE leader_id IN (SELECT leader_id FROM selected_event)))
ORDER BY id;
