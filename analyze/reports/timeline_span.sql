-- The time to cover, in ns since the start of a recording.
SELECT min(max(0, ${from} - r.first_ts)),
       max(min(coalesce(${to} - 1, r.last_ts), r.last_ts) - r.first_ts)
FROM (SELECT id AS recording_id, first_ts, last_ts FROM recording
      WHERE id IN (${recordings})) r;
