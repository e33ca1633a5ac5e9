/*
 * One member of a group over another, by function. What was counted between two samples goes to
 * the function of the second. Across a throttle or a loss the members may not have counted the
 * same span, or the span is far longer than one sample stands for, so those are left out.
 */
WITH stacks AS (
  SELECT d.stack_id, sum(n.delta) AS numerator, sum(d.delta) AS denominator, count(*) AS samples
  FROM selected_reading d
  CROSS JOIN reading n ON n.sample_id = d.sample_id
                      AND n.event_id IN (SELECT value FROM json_each(:numerators))
  WHERE NOT d.spans_throttle AND NOT d.spans_loss AND n.delta IS NOT NULL AND d.delta IS NOT NULL
  GROUP BY d.stack_id
)
SELECT coalesce(k.function, '[unknown]') AS function,
       1.0 * sum(s.numerator) / sum(s.denominator) AS ratio,
       sum(s.numerator) AS numerator, sum(s.denominator) AS denominator,
       sum(s.samples) AS samples, n.dso, n.linkage_name,
       CASE WHEN count(*) OVER (PARTITION BY n.name, n.dso, n.linkage_name) > 1
            THEN n.local_to END AS local_to
FROM stacks s LEFT JOIN stack k ON k.id = s.stack_id LEFT JOIN function n ON n.id = k.function_id
GROUP BY 1, n.dso, n.linkage_name, n.local_to
ORDER BY denominator DESC, function, n.dso, n.linkage_name, n.local_to
