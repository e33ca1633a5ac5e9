-- The threads that pass the filters, the busiest first. A new thread has its maker's name at first,
-- so those that went on to another name count only if no thread kept the one asked for.
WITH threads AS (
  SELECT w.thread_id, w.tid, w.recording_id, max(running_ns) AS running_ns,
         NOT max(w.comm IS t.name)
           AND (t.id, t.name) IN (SELECT thread_id, comm FROM state_profile) IS TRUE AS was_renamed
  FROM selected_watched_thread w JOIN thread t ON t.id = w.thread_id
  GROUP BY w.thread_id
)
SELECT thread_id, tid, count(*) OVER (), min(recording_id) OVER () <> max(recording_id) OVER ()
FROM threads
WHERE was_renamed = (SELECT min(was_renamed) FROM threads)
ORDER BY running_ns DESC, tid
