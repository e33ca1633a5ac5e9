-- What `stat` counted in each run, scaled up for the time that it had no counter

CREATE TABLE _event_count (
  event_id INTEGER NOT NULL REFERENCES _event,
  run INTEGER, value INTEGER NOT NULL, enabled INTEGER, running INTEGER,
  running_share REAL, scaled_value REAL
);
CREATE VIEW event_count AS
SELECT e.recording_id, c.event_id, e.name AS event, e.label, c.run, c.value,
       c.enabled AS enabled_ns, c.running AS running_ns, c.running_share, c.scaled_value,
       e.weight_unit AS unit
FROM _event_count c JOIN _event e ON e.id = c.event_id;

-- A counter on a whole CPU is scaled by itself. A task can have a counter on each CPU
-- and core type, all enabled wherever it runs, so these form a team: their running times
-- add up, and they share one factor. A team that leaves out a CPU or a core type is not
-- scaled, since time spent there cannot be told from time without a counter.
INSERT INTO _event_count
WITH member AS (
  SELECT id, coalesce(family || '#' || row_number() OVER (
           PARTITION BY recording_id, family, core_type ORDER BY id), id) AS kin,
         core_types
  FROM _event),
counted AS MATERIALIZED (
  SELECT c.recording_id, c.event_id, c.run, c.cpu, c.core_type, c.is_cpu_wide, c.value,
         c.enabled_ns, c.running_ns, m.core_types,
         printf('%d %d %s %d', c.recording_id, c.run, iif(c.is_cpu_wide, 'counter', m.kin),
                iif(c.is_cpu_wide, c.stream_id, coalesce(c.thread_id, -c.target_tid))) AS team
  FROM counter_summary c CROSS JOIN member m ON m.id = c.event_id
  WHERE c.source = 'stat'),
team AS MATERIALIZED (
  SELECT team, count(*) AS counters, 1.0 * max(enabled_ns) AS enabled_ns,
         min(1.0 * max(enabled_ns), total(running_ns)) AS running_ns,
         NOT is_cpu_wide AND (
           count(DISTINCT core_type) < max(core_types)
           OR count(cpu) AND count(DISTINCT cpu) < (
             SELECT CAST(value AS INTEGER) FROM _metadata m
             WHERE m.recording_id = c.recording_id AND key = 'nrcpus_online')) AS has_gaps
  FROM counted c
  GROUP BY team),
scaled AS (
  SELECT c.*, t.enabled_ns / t.counters AS asked_ns, t.running_ns / t.counters AS had_ns,
         CASE WHEN c.running_ns IS NULL OR t.enabled_ns IS NULL THEN 1.0
              WHEN t.running_ns > 0 THEN iif(t.has_gaps, 1.0, t.enabled_ns / t.running_ns)
              WHEN c.value THEN 1.0 END AS factor -- NULL for a team that never ran
  FROM counted c JOIN team t USING (team))
SELECT event_id, run, CAST(total(value) AS INTEGER),
       iif(count(enabled_ns), CAST(total(enabled_ns) AS INTEGER), NULL),
       iif(count(running_ns), CAST(total(running_ns) AS INTEGER), NULL),
       iif(count(running_ns), sum(had_ns) / sum(asked_ns), NULL),
       -- Teams that never ran are taken to be like the others.
       sum(value * factor)
         * coalesce(sum(asked_ns) / sum(asked_ns) FILTER (WHERE factor IS NOT NULL), 1)
FROM scaled
GROUP BY event_id, run;
