-- Figures derived from what `stat` counted

CREATE TABLE _metric (
  event_id INTEGER NOT NULL REFERENCES _event, -- the input that it is shown beside
  run INTEGER, name TEXT NOT NULL, title TEXT NOT NULL, value REAL, unit TEXT NOT NULL,
  running_share REAL, inputs TEXT NOT NULL
);
CREATE VIEW metric AS
SELECT e.recording_id, m.run, m.name, m.title, m.value, m.unit, m.event_id, e.name AS event,
       e.core_type, m.running_share, m.inputs
FROM _metric m JOIN _event e ON e.id = m.event_id;

-- A formula is a weighted sum of inputs, `above`, over another, `below`. It applies where all
-- its inputs were counted on one core type and in the same modes.
INSERT INTO _metric
WITH ratio (name, title, unit, input, base) AS (
  VALUES ('cpus_utilized', 'CPUs utilized', 'CPUs', 'clock', 'elapsed'),
         ('ipc', 'instructions per cycle', 'ratio', 'instructions', 'cycles'),
         ('branch_miss_rate', 'of branches missed', '%', 'branch-misses', 'branches'),
         ('cache_miss_rate', 'of cache references missed', '%', 'cache-misses', 'cache-references'),
         ('l1d_miss_rate', 'of L1d loads missed', '%', 'l1-dcache-load-misses', 'l1-dcache-loads'),
         ('l1i_miss_rate', 'of L1i loads missed', '%', 'l1-icache-load-misses', 'l1-icache-loads'),
         ('llc_miss_rate', 'of LLC loads missed', '%', 'llc-load-misses', 'llc-loads'),
         ('dtlb_miss_rate', 'of dTLB loads missed', '%', 'dtlb-load-misses', 'dtlb-loads'),
         ('itlb_miss_rate', 'of iTLB loads missed', '%', 'itlb-load-misses', 'itlb-loads')),
-- Top-down level 1. Since Ice Lake, Intel counts the slots of each of its four parts.
part (name, input) AS (
  VALUES ('retiring', 'retiring'), ('bad_speculation', 'bad-spec'),
         ('frontend_bound', 'fe-bound'), ('backend_bound', 'be-bound')),
-- Before that, the parts follow from five other events.
older (name, beside, input, above) AS (
  VALUES ('retiring', 'slots-retired', 'slots-retired', 1),
         ('frontend_bound', 'fetch-bubbles', 'fetch-bubbles', 1),
         ('bad_speculation', 'slots-issued', 'slots-issued', 1),
         ('bad_speculation', 'slots-issued', 'slots-retired', -1),
         ('bad_speculation', 'slots-issued', 'recovery-bubbles', 1),
         ('backend_bound', 'total-slots', 'total-slots', 1),
         ('backend_bound', 'total-slots', 'fetch-bubbles', -1),
         ('backend_bound', 'total-slots', 'slots-issued', -1),
         ('backend_bound', 'total-slots', 'recovery-bubbles', -1)),
top_down (name, beside, input, above, below) AS (
  SELECT p.name, p.input, q.input, p.name = q.name, 1 FROM part p, part q
  UNION ALL SELECT name, beside, input, above, 0 FROM older
  UNION ALL SELECT DISTINCT name, beside, 'total-slots', 0, 1 FROM older),
term AS MATERIALIZED (
  SELECT name, title, unit, beside, input, sum(above) AS above, sum(below) AS below,
         count(*) OVER (PARTITION BY beside) AS needed
  FROM (SELECT name, title, unit, input AS beside, input, 1 AS above, 0 AS below FROM ratio
        UNION ALL SELECT name, title, unit, input, base, 0, 1 FROM ratio
        UNION ALL SELECT name, 'of slots: ' || replace(name, '_', ' '), '%', 'topdown-' || beside,
                         'topdown-' || input, above, below FROM top_down)
  GROUP BY beside, input),
counted AS MATERIALIZED (
  SELECT c.recording_id, c.run, c.event_id, c.label, c.running_share, e.core_type, e.generic_name,
         c.scaled_value * iif(e.generic_name IS NULL, coalesce(e.scale, 1), 1) AS value,
         -- The bits that exclude user and kernel code; without an attr, the modifier.
         iif(e.type IS NULL, 2 * (e.name GLOB '*[:/]u') + (e.name GLOB '*[:/]k'),
             e.flags >> 4 & 3) AS modes,
         lower(replace(substr(e.name, instr(e.name, '/') + 1), '/', ':')) || ':' AS alias
  FROM event_count c JOIN _event e ON e.id = c.event_id),
-- A clock on a whole CPU also counts while the CPU is idle.
task_clock AS MATERIALIZED (
  SELECT event_id, run, max(last_ts) AS elapsed_ns FROM counter_summary
  WHERE source = 'stat' AND event_id IN (SELECT id FROM event WHERE is_clock)
  GROUP BY event_id, run HAVING NOT max(is_cpu_wide)),
-- Of several events that count the same thing, the first is taken.
input AS (
  SELECT recording_id, run, core_type, modes, input, min(event_id) AS event_id, label, value,
         running_share
  FROM (SELECT recording_id, run, core_type, modes, event_id, label, value, running_share,
               coalesce(generic_name, substr(alias, 1, instr(alias, ':') - 1)) AS input
        FROM counted
        UNION ALL
        SELECT c.recording_id, c.run, c.core_type, c.modes, c.event_id,
               iif(is_base, NULL, c.label), iif(is_base, t.elapsed_ns, c.value), c.running_share,
               iif(is_base, 'elapsed', 'clock')
        FROM counted c JOIN task_clock t ON t.event_id = c.event_id AND t.run IS c.run,
             (SELECT 0 AS is_base UNION ALL SELECT 1))
  GROUP BY recording_id, run, core_type, modes, input)
SELECT max(i.event_id) FILTER (WHERE t.input = t.beside), i.run, t.name, t.title,
       iif(t.unit = '%', 100.0, 1.0) * sum(t.above * i.value) / sum(t.below * i.value), t.unit,
       min(i.running_share),
       json_group_object(i.label, i.running_share) FILTER (WHERE i.label IS NOT NULL)
FROM input i JOIN term t USING (input)
GROUP BY i.recording_id, i.run, i.core_type, i.modes, t.beside
HAVING count(i.value) = t.needed AND sum(t.below * i.value) > 0;
