/*
 * One member of a group over another, by function. What was counted between two samples goes to
 * the function of the second. Across a throttle or a loss the members may not have counted the
 * same span, or the span is far longer than one sample stands for, so those are left out.
 *
 * An interval that began in another function holds some of that one's counts. A row is mixed if a
 * quarter of its intervals did. Where neither event counts in the kernel, a visit there mixes
 * nothing in, but all that a kernel function is given belongs to others.
 */
WITH places AS (
  SELECT g.sample_id, g.stream_id, k.function_id,
         k.is_kernel AND (SELECT min(json_extract(attr, '$.exclude_kernel')) FROM event
                          WHERE id = g.event_id OR id IN (SELECT value FROM json_each(:numerators)))
           IS TRUE AS is_uncounted
  FROM reading g CROSS JOIN stack k ON k.id = g.stack_id
  WHERE g.event_id IN (SELECT id FROM selected_event)
), crossings AS MATERIALIZED (
  SELECT sample_id FROM (
    SELECT sample_id, is_uncounted OR function_id <> lag(function_id) OVER (
             PARTITION BY stream_id, is_uncounted ORDER BY sample_id) AS is_crossing
    FROM places)
  WHERE is_crossing
), stacks AS (
  SELECT d.stack_id, sum(n.delta) AS numerator, sum(d.delta) AS denominator, count(*) AS samples,
         sum(d.sample_id IN crossings) AS crossings
  FROM selected_reading d
  CROSS JOIN reading n ON n.sample_id = d.sample_id
                      AND n.event_id IN (SELECT value FROM json_each(:numerators))
  WHERE NOT d.spans_throttle AND NOT d.spans_loss AND n.delta IS NOT NULL AND d.delta IS NOT NULL
  GROUP BY d.stack_id
)
SELECT coalesce(n.name, '[unknown]') AS function,
       1.0 * sum(s.numerator) / sum(s.denominator) AS ratio,
       sum(s.numerator) AS numerator, sum(s.denominator) AS denominator,
       sum(s.samples) AS samples, n.dso, n.linkage_name,
       CASE WHEN count(*) OVER (PARTITION BY n.name, n.dso, n.linkage_name) > 1
            THEN n.local_to END AS local_to,
       4 * sum(s.crossings) >= sum(s.samples) AS is_mixed
FROM stacks s LEFT JOIN function n ON n.id = (SELECT function_id FROM stack WHERE id = s.stack_id)
GROUP BY 1, n.dso, n.linkage_name, n.local_to
ORDER BY denominator DESC, function, n.dso, n.linkage_name, n.local_to
