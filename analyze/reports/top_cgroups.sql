-- Weight by the cgroup that the task was in. A cgroup's weight leaves out those below it.
SELECT (SELECT cgroup FROM sample_detail d WHERE d.sample_id = s.sample_id) AS cgroup,
       sum(weight) AS self, sum(weight) AS total,
       100.0 * sum(weight) / sum(sum(weight)) OVER () AS self_percent,
       100.0 * sum(weight) / sum(sum(weight)) OVER () AS total_percent,
       sum(samples) AS samples, :unit AS unit
FROM selected_sample s
GROUP BY 1
ORDER BY self DESC, 1
