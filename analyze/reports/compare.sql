/* Whether two sets of runs agree, by Welch's t interval. `runs` holds the counts of both. */
WITH t_95 (freedom, t) AS (
  VALUES (1, 12.706), (2, 4.303), (3, 3.182), (4, 2.776), (5, 2.571), (6, 2.447), (7, 2.365),
         (8, 2.306), (9, 2.262), (10, 2.228), (12, 2.179), (15, 2.131), (20, 2.086), (30, 2.042),
         (60, 2.000), (120, 1.980)
), distinct_runs AS (
  -- A recording that is given twice is still one run, and says nothing of the spread.
  SELECT DISTINCT * FROM runs
), counted AS (
  SELECT is_new, event, label, count(value) AS n, mean,
         sum((value - mean) * (value - mean)) / (count(value) - 1) AS variance,
         iif(count(value) = 1, max(error), NULL) AS error
  FROM (SELECT *, avg(value) OVER (PARTITION BY is_new, event, label) AS mean FROM distinct_runs)
  GROUP BY is_new, event, label
), sides AS (
  -- A lone mean with its standard error does not say of how many runs. Few give a wide interval.
  SELECT is_new, event, label, mean, error IS NULL AS is_known, iif(error IS NULL, n, 3) AS n,
         coalesce(3 * error * error, variance) AS variance
  FROM counted
), events AS (
  -- An event given more often on one side meets the other side's first.
  SELECT event, label, unit, min(rowid) AS position,
         CASE WHEN min(is_new) = 0 THEN label ELSE event END AS base_label,
         CASE WHEN max(is_new) = 1 THEN label ELSE event END AS new_label
  FROM runs GROUP BY event, label
), pairs AS (
  -- A side with one run borrows the other's spread.
  SELECT e.*, b.mean AS base, a.mean AS new, a.mean - b.mean AS change,
         coalesce(b.n, 0) AS base_runs, coalesce(a.n, 0) AS new_runs,
         b.is_known IS NOT 0 AS knows_base, a.is_known IS NOT 0 AS knows_new,
         b.variance AS base_variance, a.variance AS new_variance,
         coalesce(b.variance, a.variance) / b.n AS u, coalesce(a.variance, b.variance) / a.n AS v
  FROM events e
  LEFT JOIN sides b ON NOT b.is_new AND b.event = e.event AND b.label = e.base_label
  LEFT JOIN sides a ON a.is_new AND a.event = e.event AND a.label = e.new_label
), margins AS (
  -- Degrees of freedom are rounded down, which widens the interval.
  SELECT *, base * :tolerance / 100.0 AS tolerance,
         -- Where too few runs show the spread, a count of n is taken to vary by the root of n.
         -- One more or less is never a difference.
         CASE WHEN unit = 'ns' THEN 0 WHEN max(base_runs, new_runs) >= 3 THEN 1
              ELSE 1 + 2 * sqrt(base / base_runs + new / new_runs)
         END AS chance,
         sqrt(u + v) * (SELECT min(t) FROM t_95 WHERE freedom <= 1e-9 + coalesce(
           (u + v) * (u + v) / (u * u / (base_runs - 1) + v * v / (new_runs - 1)),
           max(base_runs, new_runs) - 1)) AS margin
  FROM pairs
)
SELECT label AS event,
       CASE WHEN change IS NULL THEN 'not counted'
            WHEN abs(change) > max(tolerance, coalesce(margin, 0), chance) THEN 'differ'
            WHEN abs(change) + coalesce(margin, 0) <= tolerance THEN 'agree'
            ELSE 'too noisy' END AS verdict,
       base, new, unit, 100 * change / base AS change_percent,
       max(100 * (change - margin) / base, -100.0) AS low_percent, -- no count is negative
       100 * (change + margin) / base AS high_percent,
       iif(knows_base, 100 * sqrt(base_variance) / base, NULL) AS base_spread_percent,
       iif(knows_new, 100 * sqrt(new_variance) / new, NULL) AS new_spread_percent,
       iif(knows_base, base_runs, NULL) AS base_runs, iif(knows_new, new_runs, NULL) AS new_runs
FROM margins
ORDER BY position
