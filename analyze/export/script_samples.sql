-- As in perf script, a sample that read counters has a row for each member that counted.
SELECT sample_id, event_id, comm, pid, tid, cpu, ts, weight, stack_id
FROM selected_sample
ORDER BY sample_id, event_id
