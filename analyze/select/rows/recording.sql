-- The recordings, each with the window of time on its own clock. An open end is NULL.
SELECT id AS recording_id, *,
       coalesce(:from_ts, first_ts + :from_ns, :from_wall - wall_offset_ns) AS from_ts,
       coalesce(:until_ts, first_ts + :until_ns, :until_wall - wall_offset_ns) AS until_ts
FROM recording
