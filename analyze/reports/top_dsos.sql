-- Weight by binary: `self` in its own code, `total` wherever it is on the stack.
SELECT n.dso, b.self, b.total,
       100.0 * b.self / sum(b.self) OVER () AS self_percent,
       100.0 * b.total / sum(b.self) OVER () AS total_percent,
       b.self_samples AS samples, :unit AS unit
FROM selected_binary b CROSS JOIN function n ON n.id = b.function_id
ORDER BY CASE WHEN :by_total THEN b.total END DESC, self DESC, total DESC, dso
