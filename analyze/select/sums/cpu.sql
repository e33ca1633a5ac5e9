-- Weight by CPU.
SELECT cpu, sum(weight) AS weight, sum(samples) AS samples FROM selected_sample GROUP BY cpu
