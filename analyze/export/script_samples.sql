-- As in perf script, a sample that read counters has a row for each member that counted.
-- The pid and the CPU each cost a look-up, and are seldom printed.
SELECT sample_id, event_id, comm, iif(:has_pid, pid, NULL), tid, iif(:has_cpu, cpu, NULL), ts,
       weight, stack_id
FROM selected_sample
ORDER BY sample_id, event_id
