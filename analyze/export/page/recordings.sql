-- The file's name alone: a page is sent to other people.
SELECT r.id, substr(path, length(rtrim(path, replace(path, '/', ''))) + 1) AS name,
       host, kernel, arch, command, last_ts - first_ts AS duration_ns,
       (first_ts + wall_offset_ns) / 1000000 AS started_ms, r.samples, lost, throttles
FROM (SELECT id, rtrim(path, '/') AS path, host, kernel, arch, command, first_ts, last_ts,
             wall_offset_ns, samples
      FROM selected_recording) r
JOIN health h ON h.recording_id = r.id
ORDER BY r.id;
