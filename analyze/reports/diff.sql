/* The change in each function's weight. `sides` holds the functions of both profiles. */
WITH scales AS (
  SELECT is_after, sum(self) AS whole, ${scale} AS scale FROM sides GROUP BY is_after
), shared_dsos AS (
  SELECT dso FROM sides GROUP BY dso HAVING min(is_after) < max(is_after)
), shared_linkage_names AS (
  SELECT linkage_name FROM sides GROUP BY linkage_name HAVING min(is_after) < max(is_after)
), scaled AS (
  -- n samples vary by about the root of n, unless every event was sampled. A share varies less
  -- the nearer it is to the whole.
  SELECT is_after, function, dso, linkage_name, self * scale AS self, total * scale AS total,
         1.0 * total * (total - total_samples) / total_samples * scale * scale
           * (1 - ${is_share} * 1.0 * total / whole) AS variance
  FROM sides JOIN scales USING (is_after)
), pairs AS (
  -- A binary or a mangled name that only one side has may have been renamed, so it sets nothing
  -- apart. Overloads that both sides have stay apart.
  SELECT function, coalesce(min(dso) FILTER (WHERE is_after), min(dso)) AS dso,
         sum(total * NOT is_after) AS "before", sum(total * is_after) AS "after",
         sum(CASE WHEN is_after THEN total ELSE -total END) AS change,
         sum(CASE WHEN is_after THEN self ELSE -self END) AS self_change,
         max(linkage_name) AS linkage_name, total(variance) AS variance
  FROM scaled
  GROUP BY function, CASE WHEN dso IN shared_dsos THEN dso END,
           CASE WHEN linkage_name IN shared_linkage_names THEN linkage_name END
)
-- Noise is within two standard deviations.
SELECT function, dso, "before", "after", change, self_change,
       100.0 * change / "before" AS change_percent,
       1.0 * change * change <= 2 * 2 * max(variance, 0) AS is_noise, ${unit} AS unit, linkage_name
FROM pairs
ORDER BY abs(change) DESC, abs(self_change) DESC, function, dso, linkage_name
