-- Weight by bucket of time.
SELECT number, sum(weight) AS weight, sum(samples) AS samples
FROM selected_timed_sample
GROUP BY number
