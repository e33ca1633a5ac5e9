-- For --weight wall: the time that each unit of a thread's samples stands for. Where the switches
-- say how long the thread ran, its samples share that time. Otherwise only a clock's can count.
WITH sampled AS (
  SELECT p.thread_id, total(p.period) AS weight, e.weight_unit = 'ns' AS is_ns
  FROM selected_event e CROSS JOIN profile p ON p.event_id = e.id GROUP BY p.thread_id
), watched AS (
  SELECT thread_id, sum(duration_ns) FILTER (WHERE state = 'running') AS running_ns
  FROM state_profile GROUP BY thread_id
)
SELECT thread_id, coalesce(running_ns / weight, 1) AS ns
FROM sampled JOIN watched USING (thread_id)
WHERE weight > 0 AND (running_ns OR is_ns)
