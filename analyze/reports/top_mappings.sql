-- Weight by what was mapped at the sample's data address, such as that of a page fault.
SELECT (SELECT coalesce(mapping, iif(addr < 0, '[kernel]', '[unknown]')) FROM sample_detail d
        WHERE d.sample_id = s.sample_id) AS mapping,
       sum(weight) AS self, sum(weight) AS total,
       100.0 * sum(weight) / sum(sum(weight)) OVER () AS self_percent,
       100.0 * sum(weight) / sum(sum(weight)) OVER () AS total_percent,
       sum(samples) AS samples, :unit AS unit
FROM selected_sample s
GROUP BY 1
ORDER BY self DESC, 1
