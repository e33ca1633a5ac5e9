-- The time that the export covers. Threads' states can lie outside the first and last sample.
SELECT max(min(r.first_ts, coalesce(s.start_ts, r.first_ts)), coalesce(r.from_ts, 0)),
       min(max(r.last_ts, coalesce(s.end_ts, r.last_ts)), coalesce(r.until_ts, 0x7fffffffffffffff)),
       r.wall_offset_ns
FROM selected_recording r,
     (SELECT min(start_ts) AS start_ts, max(end_ts) AS end_ts FROM selected_thread_state) s
