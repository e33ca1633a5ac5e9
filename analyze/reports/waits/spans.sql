/* Counts and durations for each name. The total counts time in recursive calls once. */
SELECT kind, name, calls, errors, total_ns, p50_ns, p99_ns, max_ns, unmatched
FROM selected_span_total
ORDER BY total_ns DESC, calls DESC, kind, name
