/* Weight by who ran, or where. These do not nest, so `self` and `total` are the same. */
WITH weighted AS (
  ${weighted}
)
SELECT ${columns}, sum(weight) AS self, sum(weight) AS total,
       100.0 * sum(weight) / sum(sum(weight)) OVER () AS self_percent,
       100.0 * sum(weight) / sum(sum(weight)) OVER () AS total_percent,
       sum(samples) AS samples, ${unit} AS unit
FROM weighted
GROUP BY ${key}
ORDER BY self DESC, ${columns}
