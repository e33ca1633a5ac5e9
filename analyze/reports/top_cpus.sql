-- Weight by CPU. These do not nest, so `self` and `total` are the same.
SELECT cpu, sum(weight) AS self, sum(weight) AS total,
       100.0 * sum(weight) / sum(sum(weight)) OVER () AS self_percent,
       100.0 * sum(weight) / sum(sum(weight)) OVER () AS total_percent,
       sum(samples) AS samples, :unit AS unit
FROM selected_cpu
GROUP BY cpu
ORDER BY self DESC, cpu
