-- Weight by binary: `self` in its own code, `total` wherever it is on the stack.
SELECT dso, sum(self) AS self, sum(total) AS total,
       100.0 * sum(self) / sum(sum(self)) OVER () AS self_percent,
       100.0 * sum(total) / sum(sum(self)) OVER () AS total_percent,
       sum(self_samples) AS samples, :unit AS unit
FROM selected_binary
GROUP BY dso
ORDER BY CASE WHEN :by_total THEN sum(total) END DESC, 2 DESC, 3 DESC, dso
