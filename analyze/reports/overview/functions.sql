-- The first rows of `top`. A tracepoint always fires in the same place, so it ranks nothing.
SELECT n.name, n.dso, sum(f.self), :unit, 100.0 * sum(f.self) / sum(sum(f.self)) OVER ()
FROM selected_function f CROSS JOIN function n ON n.id = f.function_id
WHERE f.self AND EXISTS (SELECT 1 FROM selected_event WHERE kind IS NOT 'tracepoint'
                         AND coalesce(generic_name, '') NOT IN ('context-switches', 'bpf-output'))
GROUP BY n.name, n.dso, n.linkage_name, n.local_to
ORDER BY 3 DESC, 1, 2
LIMIT 5
