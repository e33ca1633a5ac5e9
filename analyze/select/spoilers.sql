-- The errors and warnings that touch a report's figures. A check touches all figures unless it is
-- named here. Members of a group are read together, so a fault of one is a fault of all. Lost
-- records may belong to any event that shares the buffer.
SELECT "check", message, recording_id, severity = 'error' AS is_error, min(id)
FROM finding
WHERE recording_id IN (SELECT id FROM selected_recording) AND severity IN ('error', 'warning')
  AND CASE "check" WHEN 'stacks' THEN ?1 WHEN 'symbols' THEN ?2 ELSE true END
  -- One event speaks for the names of all.
  AND (event_id IS NULL OR "check" IN ('lost', 'symbols')
       OR :is_wall IS NOT NULL AND "check" = 'sampled-tracepoint'
       -- A wait has the stack of the sample that began it.
       OR :is_wall IS NOT NULL AND "check" = 'stacks'
          AND (event GLOB 'sched:sched_switch*' OR event GLOB 'offcpu-time*'
               OR event_id IN (SELECT id FROM event WHERE generic_name = 'context-switches'))
       OR event_id IN (SELECT id FROM event
                       WHERE leader_id IN (SELECT leader_id FROM selected_event)))
GROUP BY recording_id, "check", CASE WHEN is_error THEN id END -- the first warning of each check
ORDER BY is_error DESC, min(id);
