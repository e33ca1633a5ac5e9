-- Half the 95% interval of each share, by Wilson's method. A row's samples are taken to weigh
-- alike. Where every event was sampled, each weighs 1 and the shares are exact. Waits are timed,
-- not sampled, so this says nothing of them, nor of folded stacks, whose samples are not known.
SELECT *,
       CASE WHEN :weighs_waits OR EXISTS (SELECT 1 FROM selected_event WHERE name = 'folded') THEN NULL
            -- A clock's samples weigh 1 only where a text left their periods out.
            WHEN sum(self) OVER () = sum(samples) OVER () AND NOT EXISTS (
              SELECT 1 FROM selected_event WHERE attr IS NULL AND kind IS NOT 'tracepoint')
              THEN 0.0 ELSE
         196 * sqrt(max(0, coalesce(1.0 * self * self / samples, 0) * (1 - self_percent / 50)
                           + total(1.0 * self * self / samples) OVER () * pow(self_percent / 100, 2))
                    / pow(total(self) OVER (), 2) + 0.96 / pow(total(samples) OVER (), 2))
         / (1 + 3.84 / total(samples) OVER ()) END AS error_percent
FROM ranked
