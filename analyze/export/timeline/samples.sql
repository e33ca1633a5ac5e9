-- What has no time, such as the waits that BPF summed, is put at the start.
SELECT coalesce(thread_id, 0) AS thread, coalesce(ts, :start_ts) AS time, stack_id, weight, cpu,
       sample_id IS NULL AND ts IS NOT NULL
FROM selected_sample WHERE weight > 0
