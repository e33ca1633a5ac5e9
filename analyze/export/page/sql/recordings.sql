-- The file's name alone: a page is sent to other people. Text need not mention losses and throttles.
SELECT r.id, substr(path, length(rtrim(path, replace(path, '/', ''))) + 1) AS name,
       host, kernel, arch, command, last_ts - first_ts AS duration_ns,
       (first_ts + wall_offset_ns) / 1000000 AS started_ms, r.samples,
       iif(is_text, nullif(lost, 0), lost) AS lost,
       iif(is_text, nullif(throttles, 0), throttles) AS throttles,
       accounted_percent, from_ts - first_ts AS from_ns, until_ts - first_ts AS to_ns
FROM (SELECT id, rtrim(path, '/') AS path, host, kernel, arch, command, first_ts, last_ts,
             wall_offset_ns, samples, from_ts, until_ts,
             id IN (SELECT recording_id FROM metadata WHERE key = 'text.kind') AS is_text
      FROM selected_recording) r
JOIN health h ON h.recording_id = r.id
ORDER BY r.id;
