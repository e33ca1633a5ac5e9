-- The threads that pass the filters, the busiest first.
SELECT thread_id, tid, count(*) OVER (), min(recording_id) OVER () <> max(recording_id) OVER ()
FROM selected_watched_thread
GROUP BY thread_id
ORDER BY max(running_ns) DESC, tid
