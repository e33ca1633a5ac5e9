/* The change in each function's weight. `sides` holds the functions of both profiles. */
WITH scales AS (
  SELECT is_after, 1.0 * sum(self) / sum(self_samples) AS period,
         CASE WHEN :as_shares THEN 100.0 / sum(self) ELSE 1 END AS scale
  FROM sides GROUP BY is_after
), shared_dsos AS (
  SELECT dso FROM sides GROUP BY dso HAVING min(is_after) < max(is_after)
), shared_linkage_names AS (
  SELECT linkage_name FROM sides GROUP BY linkage_name HAVING min(is_after) < max(is_after)
), folders AS (
  -- rtrim() takes a path's last name off.
  SELECT *, rtrim(local_to, replace(local_to, '/', '')) AS folder FROM sides
), paths AS (
  SELECT *, substr(local_to, length(folder) + 1) AS file,
         substr(local_to, length(rtrim(rtrim(folder, '/'), replace(folder, '/', ''))) + 1) AS tail
  FROM folders
), namesakes AS (
  -- Builds may lie in different folders, so static functions of one name are told apart by as
  -- little of their paths as will do.
  SELECT function, max(parts) AS parts FROM (
    SELECT function, CASE count(DISTINCT local_to) WHEN count(DISTINCT file) THEN 1
                                                   WHEN count(DISTINCT tail) THEN 2 ELSE 3 END AS parts
    FROM paths GROUP BY function, is_after, dso, linkage_name HAVING count(*) > 1)
  GROUP BY function
), scaled AS (
  -- A step is what one sample adds.
  SELECT is_after, function, dso, linkage_name, self * scale AS self, total * scale AS total,
         1.0 * total * scale / total_samples AS step,
         CASE parts WHEN 1 THEN file WHEN 2 THEN tail WHEN 3 THEN local_to END AS local_to
  FROM paths JOIN scales USING (is_after) LEFT JOIN namesakes USING (function)
), loose AS (
  -- A binary or a mangled name that only one side has may have been renamed, so it sets nothing
  -- apart. Code without a name has only its binary to go by.
  SELECT *, CASE WHEN dso IN shared_dsos OR function = '[unknown]' THEN dso END AS loose_dso,
         CASE WHEN linkage_name IN shared_linkage_names THEN linkage_name END AS loose_linkage
  FROM scaled
), judged AS (
  -- Where that leaves two of one side alike, only exact names pair up.
  SELECT *, max(sum(is_after) OVER alike, sum(NOT is_after) OVER alike) > 1 AS is_ambiguous
  FROM loose WINDOW alike AS (PARTITION BY function, local_to, loose_dso, loose_linkage)
), pairs AS (
  SELECT function, coalesce(min(dso) FILTER (WHERE is_after), min(dso)) AS dso,
         sum(total * NOT is_after) AS "before", sum(total * is_after) AS "after",
         sum(CASE WHEN is_after THEN total ELSE -total END) AS change,
         sum(CASE WHEN is_after THEN self ELSE -self END) AS self_change,
         max(linkage_name) AS linkage_name, local_to,
         coalesce(max(step) FILTER (WHERE NOT is_after),
                  (SELECT period * scale FROM scales WHERE NOT is_after)) AS before_step,
         coalesce(max(step) FILTER (WHERE is_after),
                  (SELECT period * scale FROM scales WHERE is_after)) AS after_step
  FROM judged
  GROUP BY function, local_to, CASE WHEN is_ambiguous THEN dso ELSE loose_dso END,
           CASE WHEN is_ambiguous THEN linkage_name ELSE loose_linkage END
), pooled AS (
  -- The weight on both sides if nothing changed. The side with the finer steps knows it better.
  SELECT *, ("before" * after_step + "after" * before_step) / (before_step + after_step) AS level,
         -- Some of many functions pass two standard deviations by chance, so a gate asks for more.
         CASE WHEN :is_gate THEN max(2 * 2, 3 + 2 * ln(count(*) OVER ())) ELSE 2 * 2 END AS variances
  FROM pairs
)
-- Noise is within two standard deviations. n samples vary by about the root of n, unless every
-- event was sampled. A share varies less the nearer it is to the whole. 1e-18 allows for rounding.
SELECT function, dso, "before", "after", change, self_change,
       100.0 * change / "before" AS change_percent,
       1.0 * change * change <= variances * max(0, level * (1 - :as_shares * level / 100)
         * (before_step + after_step - (SELECT sum(scale) FROM scales))) + 1e-18 AS is_noise,
       CASE WHEN :as_shares THEN 'percent' ELSE :unit END AS unit, linkage_name, local_to
FROM pooled
ORDER BY abs(change) DESC, abs(self_change) DESC, function, dso, linkage_name, local_to
