-- Weight by name of thread. These do not nest, so `self` and `total` are the same.
SELECT comm, sum(weight) AS self, sum(weight) AS total,
       100.0 * sum(weight) / sum(sum(weight)) OVER () AS self_percent,
       100.0 * sum(weight) / sum(sum(weight)) OVER () AS total_percent,
       sum(samples) AS samples, :unit AS unit
FROM selected_task
GROUP BY comm
ORDER BY self DESC, comm
