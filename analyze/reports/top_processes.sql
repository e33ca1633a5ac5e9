-- Weight by process, under its last name. These do not nest, so `self` and `total` are the same.
SELECT p.name AS comm, p.pid, sum(weight) AS self, sum(weight) AS total,
       100.0 * sum(weight) / sum(sum(weight)) OVER () AS self_percent,
       100.0 * sum(weight) / sum(sum(weight)) OVER () AS total_percent,
       sum(s.samples) AS samples, :unit AS unit
FROM selected_task s
LEFT JOIN thread t ON t.id = s.thread_id LEFT JOIN process p ON p.id = t.process_id
GROUP BY p.id
ORDER BY self DESC, comm, p.pid
