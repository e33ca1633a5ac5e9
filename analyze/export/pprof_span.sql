-- When the recording began, in Unix time, and for how long it ran. Several have no one span.
SELECT max(first_ts + wall_offset_ns), max(last_ts - first_ts)
FROM selected_recording
GROUP BY NULL HAVING count(*) = 1;
