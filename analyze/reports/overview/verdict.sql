-- The verdict of `check`, the checks behind it, and the worst finding.
WITH found AS MATERIALIZED (
  SELECT "check", severity, message FROM finding
  WHERE recording_id IN (SELECT id FROM selected_recording)
  ORDER BY severity <> 'error', severity <> 'warning', id
  LIMIT -1 -- keeps the order
)
SELECT :verdict, (SELECT '(' || replace(group_concat(DISTINCT "check"), ',', ', ') || ')'
                  FROM found WHERE severity <> 'info'), NULL, NULL, NULL
UNION ALL
SELECT * FROM (SELECT message, NULL, NULL, NULL, NULL FROM found LIMIT 1)
