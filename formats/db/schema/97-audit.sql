-- How much of the truth each event's samples cover

-- One row for each event that samples, or that samples read.
CREATE TABLE _audit (
  recording_id INTEGER NOT NULL REFERENCES _recording,
  event_id INTEGER NOT NULL REFERENCES _event,
  is_main INTEGER NOT NULL, is_cpu_wide INTEGER NOT NULL,
  measures_time INTEGER NOT NULL, has_all_modes INTEGER NOT NULL, period_ns REAL,
  samples INTEGER NOT NULL, period INTEGER NOT NULL, weight INTEGER NOT NULL,
  first_ts INTEGER, last_ts INTEGER,
  counted INTEGER, enabled_ns INTEGER, running_ns INTEGER, cpu_ns INTEGER, system_ns INTEGER,
  accounted_percent REAL,
  PRIMARY KEY (recording_id, event_id)
) WITHOUT ROWID;
CREATE VIEW audit AS
SELECT a.recording_id, a.event_id, e.name AS event, a.is_main, a.is_cpu_wide, a.measures_time,
       a.has_all_modes, a.period_ns, a.samples, a.period, a.weight, a.first_ts, a.last_ts,
       a.counted, a.enabled_ns, a.running_ns, a.cpu_ns, a.system_ns, a.accounted_percent
FROM _audit a JOIN _event e ON e.id = a.event_id;

INSERT INTO _audit
WITH sampled AS (
  SELECT event_id, total(samples) AS samples, total(period) AS period,
         min(first_ts) AS first_ts, max(last_ts) AS last_ts
  FROM _sample_summary JOIN _stream s ON s.id = stream_id
  GROUP BY event_id),
read AS (
  SELECT event_id, total(delta) AS delta
  FROM _reading_summary JOIN _stream s ON s.id = stream_id
  GROUP BY event_id),
-- The kernel's charge is for the whole run, and on whole CPUs it leaves out idle time.
charged AS (
  SELECT recording_id, target, target_user_ns + target_system_ns AS cpu_ns,
         target_system_ns AS system_ns
  FROM run
  WHERE run = 1 AND target <> 'cpus'
    AND recording_id NOT IN (SELECT recording_id FROM run_change
                             WHERE kind IN ('enabled', 'disabled'))),
joined AS (
  SELECT e.recording_id, e.id, e.is_clock, e.kind, e.sample_period, e.sample_freq,
         e.id IN (SELECT event_id FROM _stream WHERE target_tid = -1 AND cpu >= 0) AS is_cpu_wide,
         e.is_clock OR e.generic_name IN ('cycles', 'ref-cycles') IS TRUE AS measures_time,
         coalesce(json_extract(e.attr, '$.exclude_user', '$.exclude_kernel', '$.exclude_idle')
                  = '[0,0,0]', 0) AS has_all_modes,
         -- These also count for the task that they name, which a new kernel does not then sample.
         e.name GLOB 'sched:sched_wak[ei]*' OR e.name GLOB 'sched:sched_stat_[bisw]*' AS names_a_task,
         coalesce(s.samples, 0) AS samples, coalesce(s.period, 0) AS period,
         coalesce(r.delta, s.period, 0) AS weight, s.first_ts, s.last_ts,
         -- A clock's own count stops in a throttle, or jumps after one.
         iif(e.is_clock, t.running_ns, t.value) AS counted, t.enabled_ns,
         -- A task that leaves one type of core is counted by the event's twin on another.
         min(t.enabled_ns, CAST(total(t.running_ns) OVER (
           PARTITION BY e.recording_id, coalesce(p.family, e.id)) AS INTEGER)) AS running_ns
  FROM event e JOIN _event p USING (id)
  LEFT JOIN sampled s ON s.event_id = e.id
  LEFT JOIN read r ON r.event_id = e.id
  LEFT JOIN event_total t ON t.event_id = e.id
  WHERE e.is_counter AND e.generic_name IS NOT 'bpf-output'
    AND (coalesce(e.sample_period, e.sample_freq) OR s.samples OR r.delta))
SELECT j.recording_id, id,
       row_number() OVER (PARTITION BY j.recording_id
                          ORDER BY samples > 0 DESC, measures_time DESC, samples DESC, id) = 1,
       is_cpu_wide, measures_time, has_all_modes,
       CASE WHEN is_clock THEN coalesce(sample_period, 1e9 / sample_freq)
            WHEN measures_time THEN 1e9 / sample_freq END,
       CAST(samples AS INTEGER), CAST(period AS INTEGER), CAST(weight AS INTEGER),
       first_ts, last_ts, counted, enabled_ns, running_ns, cpu_ns, system_ns,
       100.0 * CASE WHEN is_clock THEN weight / max(enabled_ns, coalesce(cpu_ns, 0))
                    WHEN names_a_task AND NOT is_cpu_wide THEN NULL
                    WHEN NOT running_ns AND enabled_ns THEN 0
                    ELSE weight / counted * running_ns / enabled_ns END
FROM joined j
LEFT JOIN charged c ON c.recording_id = j.recording_id AND is_cpu_wide = (target = 'cgroup');

-- Is this recording trustworthy? One row each. total() cannot overflow; sum() can.
CREATE VIEW health AS
SELECT r.id AS recording_id, r.is_complete, r.samples,
  CAST(coalesce(l.in_ring, 0) AS INTEGER) AS lost_records,
  CAST(coalesce(l.in_hardware, 0) AS INTEGER) AS lost_in_hardware,
  coalesce(t.throttles, 0) AS throttles,
  (SELECT coalesce(sum(count), 0) FROM _diagnostic WHERE recording_id = r.id AND severity = 'error') AS errors,
  CAST(coalesce(l.lost, 0) AS INTEGER) AS lost,
  (SELECT accounted_percent FROM _audit WHERE recording_id = r.id AND is_main) AS accounted_percent
FROM recording r
LEFT JOIN (SELECT recording_id, total(in_ring) AS in_ring, total(in_hardware) AS in_hardware,
                  total(lost) AS lost
           FROM loss_summary GROUP BY recording_id) l ON l.recording_id = r.id
LEFT JOIN (SELECT recording_id, count(start_ts) AS throttles
           FROM throttle GROUP BY recording_id) t ON t.recording_id = r.id;
