-- The spans of :name and :kind, if given. A lone half is where its one time is.
SELECT recording_id, id, name_id, pid, tid, comm, cpu, stack_id,
       coalesce(start_ts, end_ts) AS start_ts, coalesce(end_ts, start_ts) AS end_ts,
       end_ts NOT NULL AS has_end, duration_ns, recursive_ns, result, error NOT NULL AS has_failed
FROM span
WHERE coalesce(:name, :kind) IS NULL OR name_id IN (
  SELECT id FROM span_name WHERE name = coalesce(:name, name) AND kind = coalesce(:kind, kind))
