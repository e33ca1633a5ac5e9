-- Weight by thread. These do not nest, so `self` and `total` are the same.
SELECT comm, t.pid, t.tid, sum(weight) AS self, sum(weight) AS total,
       100.0 * sum(weight) / sum(sum(weight)) OVER () AS self_percent,
       100.0 * sum(weight) / sum(sum(weight)) OVER () AS total_percent,
       sum(s.samples) AS samples, :unit AS unit
FROM selected_task s LEFT JOIN thread t ON t.id = thread_id
GROUP BY thread_id, comm
ORDER BY self DESC, comm, t.pid, t.tid
