/* Weight by binary: `self` in its own code, `total` wherever it is on the stack. */
WITH
${dsos}
SELECT n.dso, d.self, d.total,
       100.0 * d.self / (SELECT sum(self) FROM dsos) AS self_percent,
       100.0 * d.total / (SELECT sum(self) FROM dsos) AS total_percent,
       d.self_samples AS samples, ${unit} AS unit
FROM dsos d CROSS JOIN function n ON n.id = d.function_id
ORDER BY ${order}, dso
