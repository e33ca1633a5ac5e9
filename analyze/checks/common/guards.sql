-- Which checks could find anything, so that the rest need not be prepared. A
-- column is named after its check, and may be true too often, never too seldom.
-- A check without a column always runs.
SELECT has_groups AS "group-divergence",
       has_counts OR has_reads
         OR EXISTS (SELECT 1 FROM sample_summary WHERE largest_period NOT BETWEEN 0 AND 1e7)
         OR EXISTS (SELECT 1 FROM diagnostic WHERE code = 'impossible_weight')
         AS "impossible-value",
       EXISTS (SELECT 1 FROM diagnostic WHERE code = 'counter_backwards') AS "counter-backwards",
       has_stat OR has_counts AND has_core_types AS "time-accounting",
       has_stat OR hardware > 2 OR hardware AND (has_counts OR has_reads) AS multiplexed,
       has_stat OR hardware AND events > 1 AS "not-counted",
       EXISTS (SELECT 1 FROM throttle_summary) AS throttled,
       EXISTS (SELECT 1 FROM loss_summary WHERE lost > 0) AS lost,
       has_reads OR has_fast_clock
         OR EXISTS (SELECT 1 FROM audit WHERE measures_time AND weight / samples < 1e5) AS "low-coverage",
       EXISTS (SELECT 1 FROM stream WHERE cpu IS NOT NULL AND (target_tid = -1 OR has_stat))
         OR EXISTS (SELECT 1 FROM process WHERE pid = 0) OR EXISTS (SELECT 1 FROM run_change)
         OR (SELECT count(DISTINCT cpu) FROM stream) < (
           SELECT max(CAST(value AS INTEGER)) FROM metadata WHERE key = 'nrcpus_online')
         OR (SELECT count(*) FROM recording) > 1 AS "cpu-coverage",
       may_miss_children AND EXISTS (SELECT 1 FROM thread WHERE creator_id) AS "children-missed",
       EXISTS (SELECT 1 FROM run WHERE exit_status) AS "workload-failed",
       EXISTS (SELECT 1 FROM run) AS unaccounted,
       EXISTS (SELECT 1 FROM metadata WHERE key = 'text.kind') AS "text-input",
       overwrites AS overwritten,
       EXISTS (SELECT 1 FROM thread WHERE creator_id) AS "short-tasks",
       has_reads OR EXISTS (SELECT 1 FROM audit WHERE is_cpu_wide OR period > samples * period_ns)
         AS stalled,
       excludes_kernel AS "user-only",
       has_tracepoints AS "sampled-tracepoint",
       EXISTS (SELECT 1 FROM dso WHERE symbols NOT IN ('skipped', 'unused')) AS symbols,
       EXISTS (SELECT 1 FROM stack_summary WHERE stack_end IS NOT NULL)
         OR EXISTS (SELECT 1 FROM absent_fact) AS stacks
FROM (SELECT count(*) AS events, max(position) AS has_groups,
             total(kind NOT IN ('software', 'tracepoint')) AS hardware,
             count(core_type) AS has_core_types,
             max(reads_counters) AS has_reads, max(kind = 'tracepoint') AS has_tracepoints,
             max(json_extract(attr, '$.write_backward')) AS overwrites,
             max(json_extract(attr, '$.exclude_kernel')) AS excludes_kernel,
             max(is_clock AND coalesce(sample_period, 1e9 / sample_freq) < 1e5) AS has_fast_clock,
             max(NOT is_inherited OR json_extract(attr, '$.inherit_stat')) AS may_miss_children,
             EXISTS (SELECT 1 FROM counter_summary) AS has_counts,
             EXISTS (SELECT 1 FROM record_count WHERE type IN ('STAT', 'STAT_ROUND'))
               OR EXISTS (SELECT 1 FROM printed_count) AS has_stat
      FROM event);
