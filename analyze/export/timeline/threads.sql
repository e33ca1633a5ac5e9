-- All of them, since a waker need not pass the filters. A thread whose pid was not recorded is a
-- process of its own.
SELECT t.id, coalesce(t.pid, t.tid, -1), coalesce(t.tid, -1),
       coalesce(t.process_id, 0x40000000 + t.id), t.start_ts,
       coalesce(t.name, iif(t.tid = 0, 'swapper', ':' || t.tid), '[unknown]'),
       coalesce(p.name, t.name, ':' || t.pid, '[unknown]')
FROM thread t LEFT JOIN process p ON p.id = t.process_id
WHERE t.recording_id IN (SELECT id FROM selected_recording)
