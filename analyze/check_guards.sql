-- Not a check: which checks could find anything, so that the rest need not be
-- prepared. A column is named after its check, and may be true too often, never
-- too seldom. A check without a column always runs.
SELECT has_groups AS "group-divergence",
       has_counts OR has_reads AS "impossible-value",
       has_falls AS "counter-backwards",
       has_stat OR has_counts AND has_hardware AS "time-accounting",
       has_stat OR has_hardware AND (has_counts OR has_reads OR hardware > 1) AS multiplexed,
       has_stat OR has_hardware AND events > 1 AS "not-counted",
       EXISTS (SELECT 1 FROM throttle_summary) AS throttled,
       EXISTS (SELECT 1 FROM loss_summary WHERE lost > 0) AS lost,
       has_reads OR has_fast_clock AS "low-coverage",
       has_stat OR EXISTS (SELECT 1 FROM stream WHERE target_tid = -1) AS "cpu-coverage",
       may_miss_children AND EXISTS (SELECT 1 FROM thread WHERE creator_id) AS "children-missed",
       EXISTS (SELECT 1 FROM stack_summary WHERE stack_end IS NOT NULL) AS stacks,
       EXISTS (SELECT 1 FROM recording WHERE samples < 100) AS "few-samples"
FROM (SELECT count(*) AS events, max(position) AS has_groups,
             max(type NOT IN (1, 2)) AS has_hardware, total(type NOT IN (1, 2)) AS hardware,
             max(sample_type & 16) AS has_reads,
             max(is_clock AND coalesce(sample_period, 1e9 / sample_freq) <= 1e5) AS has_fast_clock,
             max(NOT is_inherited OR json_extract(attr, '$.inherit_stat')) AS may_miss_children
      FROM event),
     (SELECT count(*) AS has_counts, max(source = 'stat') AS has_stat, max(backwards) AS has_falls
      FROM counter_summary);
