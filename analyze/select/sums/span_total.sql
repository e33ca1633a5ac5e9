-- A call counts once it has ended, as in perf trace. Percentiles are by nearest rank.
SELECT kind, name, sum(has_end) AS calls,
       CASE WHEN count(result) THEN sum(has_failed) END AS errors,
       sum(duration_ns IS NULL) AS unmatched, sum(duration_ns - recursive_ns) AS total_ns,
       min(duration_ns) FILTER (WHERE 100 * place >= 50 * timed) AS p50_ns,
       min(duration_ns) FILTER (WHERE 100 * place >= 99 * timed) AS p99_ns,
       max(duration_ns) AS max_ns
FROM (SELECT n.kind, n.name, s.has_end, s.result, s.has_failed, s.duration_ns, s.recursive_ns,
             count(s.duration_ns) OVER (PARTITION BY n.kind, n.name) AS timed,
             count(s.duration_ns) OVER (PARTITION BY n.kind, n.name ORDER BY s.duration_ns) AS place
      FROM selected_named_span s JOIN span_name n ON n.id = s.name_id)
GROUP BY kind, name
