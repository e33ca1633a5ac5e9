-- Many call stacks stop short of their root, or lack a caller.
--
-- Only stacks that are known to be so count: without its binaries, a
-- frame-pointer chain looks whole. A stack with a gap still reaches its root,
-- so gaps are only a note.
WITH threshold AS (
  SELECT 0.05 AS info_share, 0.25 AS warning_share, -- as for symbols
         20 AS few_samples), -- of an event that is a slight part of the recording
cut AS (
  SELECT recording_id, event_id, event, stack_end = 'caller_missing' AS is_gap,
         (SELECT total(samples) FROM stack_summary WHERE event_id = s.event_id) AS samples,
         total(s.samples) AS cut_samples, max(s.samples) AS commonest, stack_end
  FROM stack_summary s
  WHERE stack_end IS NOT NULL
  GROUP BY event_id, is_gap)
SELECT recording_id,
       CASE WHEN samples < min(few_samples, info_share * (
              SELECT total(samples) FROM stack_summary WHERE recording_id = cut.recording_id))
              THEN 'info'
            WHEN cut_samples >= warning_share * samples AND NOT is_gap THEN 'warning'
            ELSE 'info' END AS severity,
       event_id, NULL AS cpu, NULL AS start_ts, NULL AS end_ts,
       printf('%,d of %,d stacks of %s %s (%.1f%%); %,d have stack_end ''%s''.',
              cut_samples, samples, event,
              CASE WHEN is_gap THEN 'may lack a caller' ELSE 'are cut short' END,
              100 * cut_samples / samples, commonest, stack_end) AS message,
       'total weights of outer functions, callers and flame graphs; self weights stay right'
         AS spoils,
       CASE stack_end
         WHEN 'depth_limit' THEN 'the stacks are deeper than the limit on a call chain'
         WHEN 'dump_too_small' THEN 'the stacks are larger than the part that each sample copies'
         WHEN 'missing_binary' THEN 'a binary on the stack is missing here, or is another build'
         WHEN 'no_unwind_info' THEN 'some code has no unwind tables'
         WHEN 'unsupported_arch' THEN 'pconv has no unwinder for this architecture'
         WHEN 'no_registers' THEN 'the samples lack registers that unwinding needs'
         WHEN 'deferred_not_found' THEN 'the user part of deferred call chains never arrived'
         WHEN 'no_frame_pointer' THEN 'the chains run through code that keeps no frame pointer'
         WHEN 'caller_missing'
           THEN 'a function without a frame hides its caller, and the binary does not show which'
         ELSE 'a frame led to no known code, as happens in generated code' END AS cause,
       CASE stack_end
         WHEN 'depth_limit'
           THEN 'raise kernel.perf_event_max_stack; LBR stacks and deferred chains cannot be deepened'
         WHEN 'dump_too_small' THEN 'copy more, as in --call-graph dwarf,32768'
         WHEN 'missing_binary' THEN 'convert on the recording machine, or give its files by --symfs'
         WHEN 'no_frame_pointer' THEN 'record with --call-graph dwarf, or build that code with '
           || '-fno-omit-frame-pointer -mno-omit-leaf-frame-pointer'
         WHEN 'caller_missing' THEN 'record with --call-graph dwarf'
         ELSE 'build with -fno-omit-frame-pointer and record with -g' END AS advice
FROM cut, threshold
WHERE cut_samples >= info_share * samples AND cut_samples > 0
UNION ALL
-- The release that stored no function_symbol also took every frame-pointer chain for whole.
SELECT f.recording_id, 'info', NULL, NULL, NULL, NULL,
       'Cannot judge whether the call chains are whole: an older pconv converted this recording '
       || 'and did not examine them; convert it again, into a new database.', NULL, NULL, NULL
FROM absent_fact f
WHERE fact = 'function_symbol'
  AND EXISTS (SELECT 1 FROM event e
              WHERE e.recording_id = f.recording_id AND has_chains
                AND json_extract(attr, '$.sample_stack_user', '$.exclude_callchain_user') = '[0,0]');
