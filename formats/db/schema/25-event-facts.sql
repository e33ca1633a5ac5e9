-- What each event is, in words. This is the only SQL that reads the numbers of a
-- perf_event_attr. A fact that the importer stored stands.

UPDATE _event SET (kind, generic_name) = (
  WITH generic (type, config, name) AS (
    VALUES (0, 0, 'cycles'), (0, 1, 'instructions'), (0, 2, 'cache-references'),
           (0, 3, 'cache-misses'), (0, 4, 'branches'), (0, 5, 'branch-misses'),
           (0, 6, 'bus-cycles'), (0, 7, 'stalled-cycles-frontend'),
           (0, 8, 'stalled-cycles-backend'), (0, 9, 'ref-cycles'),
           (1, 0, 'cpu-clock'), (1, 1, 'task-clock'), (1, 2, 'page-faults'),
           (1, 3, 'context-switches'), (1, 4, 'cpu-migrations'), (1, 5, 'minor-faults'),
           (1, 6, 'major-faults'), (1, 7, 'alignment-faults'), (1, 8, 'emulation-faults'),
           (1, 9, 'dummy'), (1, 10, 'bpf-output'), (1, 11, 'cgroup-switches'))
  SELECT coalesce(_event.kind, CASE coalesce(_event.type, g.type)
           WHEN 0 THEN 'hardware' WHEN 1 THEN 'software' WHEN 2 THEN 'tracepoint'
           WHEN 3 THEN 'cache' WHEN 4 THEN 'raw' WHEN 5 THEN 'breakpoint'
           ELSE CASE WHEN _event.type >= 0xfffe0000 THEN 'tool' WHEN _event.type THEN 'pmu' END END),
         coalesce(_event.generic_name, g.name)
  FROM (SELECT 1) LEFT JOIN generic g
    -- The upper half of a hardware event's config may name its PMU.
    ON g.type = _event.type AND g.config = iif(g.type = 0, _event.config & 0xffffffff, _event.config)
    -- Without an attr the name decides: cycles, cycles:u, cpu_core/cycles/.
    OR _event.type IS NULL AND (_event.name || ':' GLOB g.name || '[:/]*'
                                OR _event.name GLOB '*/' || g.name || '[:/,]*'));

UPDATE _event SET
  weight_unit = coalesce(weight_unit, iif(
    generic_name IN ('cpu-clock', 'task-clock')
      OR generic_name = 'bpf-output' AND name GLOB 'offcpu-*', 'ns', 'events')),
  is_inherited = coalesce(is_inherited, flags >> 1 & 1),
  is_pinned = coalesce(is_pinned, flags >> 2 & 1),
  reads_counters = coalesce(reads_counters, sample_type >> 4 & 1, 0), -- PERF_SAMPLE_READ
  reads_running_time = coalesce(reads_running_time, read_format >> 1 & 1, 0),
  reads_group = coalesce(reads_group, read_format >> 3 & 1, 0),
  has_chains = coalesce(has_chains, sample_type >> 5 & 1), -- PERF_SAMPLE_CALLCHAIN
  has_cpus = coalesce(has_cpus, sample_type >> 7 & 1), -- PERF_SAMPLE_CPU
  -- The modifier b only says that BPF did the counting.
  compare_name = CASE
    WHEN name GLOB '*:b' THEN substr(name, 1, length(name) - 2)
    WHEN name GLOB '*:[uk]b' OR name GLOB '*/b' THEN substr(name, 1, length(name) - 1)
    WHEN name GLOB '*:b[uk]' THEN substr(name, 1, length(name) - 2) || substr(name, -1)
    ELSE name END;

-- Events of one name are told apart in the file's order: cycles, cycles#2.
UPDATE _event SET twin = n.twin, label = name || coalesce('#' || nullif(n.twin, 1), ''),
                  compare_label = compare_name || coalesce('#' || nullif(n.compare_twin, 1), '')
FROM (SELECT id, row_number() OVER (PARTITION BY recording_id, name ORDER BY id) AS twin,
             row_number() OVER (PARTITION BY recording_id, compare_name ORDER BY id) AS compare_twin
      FROM _event) n
WHERE n.id = _event.id;

-- A hybrid machine has a PMU for each type of core. Every Arm machine has a PMU with such
-- a name, so one whose header lists only one is not hybrid.
UPDATE _event SET core_type = c.core_type, family = c.family, core_types = c.core_types
FROM (
  WITH RECURSIVE listed (recording_id, pmu, rest) AS (
    SELECT recording_id, NULL, value || '; ' FROM _metadata WHERE key = 'pmu_mappings'
    UNION ALL
    SELECT recording_id, substr(rest, 1, instr(rest, '=') - 1), substr(rest, instr(rest, '; ') + 2)
    FROM listed WHERE instr(rest, '; ')),
  named AS (
    SELECT id, recording_id, name, type, config,
           kind IN ('hardware', 'cache') AND config >> 32 AS config_names_pmu,
           coalesce(nullif(substr(name, 1, instr(name, '/') - 1), ''), pmu) AS pmu
    FROM _event),
  core_pmu AS MATERIALIZED (
    SELECT recording_id, pmu, total(is_listed) AS is_listed,
           count(*) OVER (PARTITION BY recording_id) AS core_types
    FROM (SELECT recording_id, pmu, 1 AS is_listed FROM listed
          UNION SELECT recording_id, pmu, 0 FROM named)
    WHERE pmu IN ('cpu_core', 'cpu_atom', 'cpu_lowpower') OR pmu GLOB 'armv[789]_*'
       OR pmu GLOB 'apple_*'
    GROUP BY recording_id, pmu),
  placed AS (
    SELECT e.*, p.core_types,
           p.core_types > 1 OR p.pmu GLOB 'cpu_*' OR NOT p.is_listed AS is_by_name,
           e.config_names_pmu AND p.pmu IS NULL AS is_by_config
    FROM named e LEFT JOIN core_pmu p USING (recording_id, pmu))
  SELECT id, iif(is_by_name, pmu, 'pmu ' || (config >> 32)) AS core_type,
         iif(is_by_name, replace(replace(replace(name, pmu, ''), '/', ''), ':', ''),
             type || ':' || (config & 0xffffffff)) AS family,
         max(2, coalesce(core_types, 0)) AS core_types
  FROM placed WHERE is_by_name OR is_by_config) c
WHERE c.id = _event.id AND _event.core_type IS NULL;
