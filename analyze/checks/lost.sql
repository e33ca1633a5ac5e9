-- Samples and other records that never reached the file.
--
-- One loss can be reported three times: by a LOST record, by a counter's own
-- reading and by the recorder's closing total. loss_summary counts it once. Only
-- the last two, and discards by the hardware, say which event lost it. Samples
-- that a filter dropped on purpose are no loss. Some kernels also count the periods
-- that a late timer skips as lost; those leave no LOST record.
WITH threshold AS (
  SELECT 0.05 AS error_share,  -- of the recording, or of one event
         20 AS least_of_event, -- fewer say little about a rare event's share
         0.01 AS late_share,   -- a timer that is late this seldom is normal on a busy machine
         0.8 AS explained_share), -- of a clock's loss, for its timer to be the cause
shown AS (SELECT 4 AS listed),
whole AS (
  SELECT recording_id, total(lost) AS lost, total(in_ring) AS in_ring,
         total(in_hardware) AS in_hardware,
         CASE WHEN count(*) = 1 THEN min(cpu) END AS cpu,
         (SELECT samples FROM recording WHERE id = recording_id)
         + (SELECT total(count) FROM record_count c
            WHERE c.recording_id = l.recording_id AND type GLOB 'SWITCH*') AS kept
  FROM loss_summary l
  WHERE lost > 0
  GROUP BY recording_id),
part AS (
  SELECT recording_id, event_id, NULL AS cpu, lost, 0 AS kept FROM stream WHERE lost > 0
  UNION ALL
  SELECT recording_id, event_id, NULL, count, 0 FROM loss WHERE kind = 'hardware'
  UNION ALL
  SELECT recording_id, NULL, cpu, lost, 0 FROM loss_summary WHERE cpu IS NOT NULL
  UNION ALL
  SELECT recording_id, CASE WHEN by_event THEN event_id END, CASE WHEN NOT by_event THEN cpu END,
         0, samples
  FROM sample_summary, (SELECT 0 AS by_event UNION ALL SELECT 1)),
ranked AS (
  SELECT p.recording_id, event_id, cpu, total(lost) AS lost, total(kept) AS kept,
         e.name, e.is_clock,
         row_number() OVER (PARTITION BY p.recording_id, event_id IS NULL
                            ORDER BY total(lost) DESC, event_id, cpu) AS place
  FROM part p LEFT JOIN event e ON e.id = p.event_id
  GROUP BY p.recording_id, event_id, cpu
  HAVING total(lost) > 0),
detail AS (
  SELECT recording_id,
         group_concat(CASE WHEN place <= listed AND event_id
           THEN printf('%s lost %,d (%.1f%%)', name, lost, 100 * lost / (lost + kept)) END, ', ')
             AS events,
         group_concat(CASE WHEN place <= listed AND cpu IS NOT NULL
           THEN printf('CPU %d lost %,d (%.1f%%)', cpu, lost, 100 * lost / (lost + kept)) END, ', ')
             AS cpus,
         count(event_id) > listed AS more_events, count(cpu) > listed AS more_cpus,
         CASE WHEN count(event_id) = 1 THEN min(event_id) END AS event_id,
         min(is_clock) AS only_clocks,
         max(event_id AND kept AND lost >= least_of_event AND lost > error_share * (lost + kept))
           AS spoils_event
  FROM ranked, threshold, shown
  GROUP BY recording_id),
span AS (
  SELECT recording_id, min(ts) AS start_ts, max(ts) AS end_ts,
         CASE WHEN min(cpu) = max(cpu) AND count(cpu) = count(*) THEN min(cpu) END AS cpu
  FROM loss
  WHERE kind IN ('ring', 'hardware')
  GROUP BY recording_id),
-- What the clocks' losses would last, against the time that no sample stands for.
timer AS (
  SELECT recording_id, max(a.last_ts) AS last_ts, max(is_cpu_wide) AS is_cpu_wide,
         total(l.lost * period_ns) AS lost_ns,
         total(a.period - a.samples * period_ns) AS added_ns,
         total(m.span_ns + m.streams * period_ns - a.period) AS room_ns
  FROM audit a
  JOIN (SELECT event_id, total(lost) AS lost FROM stream WHERE lost > 0 GROUP BY event_id) l
    USING (event_id)
  JOIN (SELECT event_id, count(*) AS streams, total(1.0 * last_ts - first_ts) AS span_ns
        FROM sample_summary GROUP BY event_id) m USING (event_id)
  GROUP BY recording_id),
judged AS (
  SELECT w.*, d.events, d.cpus, d.more_events, d.more_cpus, d.event_id, d.spoils_event,
         s.start_ts, s.end_ts, CASE WHEN in_ring >= lost THEN s.cpu END AS ring_cpu,
         lost / (lost + kept) AS share,
         CASE WHEN in_hardware >= lost / 2 THEN 'hardware'
              WHEN in_ring THEN 'overflow'
              WHEN only_clocks IS NOT 1 OR lost_ns IS NULL THEN 'full at the end'
              WHEN added_ns >= explained_share * lost_ns THEN 'made up for'
              WHEN room_ns < explained_share * lost_ns THEN 'full at the end'
              -- A buffer that takes another record after an overflow gets a LOST record first.
              WHEN is_cpu_wide OR recording_id IN (SELECT recording_id FROM thread
                                                   WHERE end_ts >= t.last_ts) THEN 'late'
              ELSE 'late or full' END AS kind
  FROM whole w LEFT JOIN detail d USING (recording_id) LEFT JOIN span s USING (recording_id)
  LEFT JOIN timer t USING (recording_id), threshold)
SELECT recording_id,
       CASE WHEN kind = 'made up for' OR kind GLOB 'late*' AND share < late_share THEN 'info'
            WHEN kind <> 'late' AND (share > error_share OR spoils_event) THEN 'error'
            ELSE 'warning' END AS severity,
       event_id, coalesce(cpu, ring_cpu) AS cpu, start_ts, end_ts,
       printf('%,d of %,d records were lost (%.1f%%).', lost, lost + kept, 100 * share)
       || coalesce(' By event: ' || events || CASE WHEN more_events THEN ' and more.' ELSE '.' END,
                   ' The file does not say which events lost them.')
       || coalesce(' By CPU: ' || cpus || CASE WHEN more_cpus THEN ' and more.' ELSE '.' END, '')
         AS message,
       iif(kind = 'made up for', 'counts of samples; weights are whole',
           'sample counts, and the share of whatever ran during the loss; counter values read '
           || 'with :S stay right') AS spoils,
       CASE kind
         WHEN 'hardware' THEN 'the hardware discarded samples, as PEBS does when precise events '
                              || 'overflow together'
         WHEN 'overflow' THEN 'the ring buffer filled faster than the recorder emptied it'
         WHEN 'full at the end'
           THEN 'the ring buffer was full when the recording ended, so no LOST record says when'
         ELSE 'the timer fired late and skipped periods, which this kernel counts as lost'
           || CASE kind WHEN 'made up for' THEN ' and adds to the next sample'
                        WHEN 'late' THEN '' ELSE '; or the buffer stayed full to the end' END
       END AS cause,
       CASE WHEN kind = 'hardware' THEN 'use fewer precise events, or longer periods'
            WHEN kind IN ('overflow', 'full at the end')
              THEN 'enlarge the buffer with -m, sample less often, or record smaller stacks'
            ELSE 'sample less often, on a quieter machine' END AS advice
FROM judged, threshold;
