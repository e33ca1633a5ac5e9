-- What takes the samples' place for --weight off-cpu and wall. A wait counts as a sample at its
-- start. In a timeline it is cut at the edge of each bucket.
WITH RECURSIVE stretches AS NOT MATERIALIZED (
  SELECT *, (since - first_ts) % :bucket_ns AS remainder FROM selected_state_time
  WHERE profile_id IN (
    SELECT id FROM selected_state_kind
    WHERE state IN ('runnable', 'sleeping', 'blocked')
       OR :is_wall AND state = 'running'
          AND thread_id NOT IN (SELECT thread_id FROM selected_cpu_scale))
), pieces (profile_id, ts, time_ns, waits, weight, room) AS (
  -- Those of a kind that lie wholly in one bucket become one.
  SELECT profile_id, min(since), min(since) - first_ts, count(*), sum(duration_ns),
         iif(count(*) = 1, :bucket_ns - (remainder + :bucket_ns) % :bucket_ns, NULL)
  FROM stretches
  GROUP BY profile_id, iif(since >= first_ts AND remainder + duration_ns <= :bucket_ns,
                           (since - first_ts) / :bucket_ns, -id)
  UNION ALL
  SELECT profile_id, ts + room, time_ns + room, 0, weight - room, :bucket_ns
  FROM pieces WHERE weight > room
)
SELECT recording_id, NULL AS event_id, NULL AS sample_id, ts, time_ns, cpu, thread_id, pid, tid,
       comm, k.site_id AS stack_id, iif(state = 'running' OR is_continued, 0, waits) AS samples,
       min(weight, coalesce(room, weight)) AS weight, NULL AS mode
FROM pieces CROSS JOIN state_profile p ON p.id = profile_id
LEFT JOIN selected_wait_stack k USING (stack_id)
UNION ALL
SELECT recording_id, NULL, NULL, NULL, NULL, cpu, thread_id, pid, tid, comm, k.site_id,
       coalesce(stretches, 0), duration_ns, NULL
FROM selected_state_kind LEFT JOIN selected_wait_stack k USING (stack_id)
WHERE is_summed AND (SELECT count(coalesce(from_ts, until_ts)) = 0 FROM selected_recording)
UNION ALL
SELECT recording_id, event_id, sample_id, ts, time_ns, cpu, thread_id, pid, tid, comm, stack_id,
       samples, CAST(round(weight * ns) AS INTEGER), mode
FROM selected_cpu_sample JOIN selected_cpu_scale USING (thread_id)
