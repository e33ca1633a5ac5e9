-- The time to cover, in ns since the start of a recording.
SELECT min(max(0, coalesce(from_ts, first_ts) - first_ts)),
       max(min(coalesce(until_ts - 1, last_ts), last_ts) - first_ts)
FROM selected_recording;
