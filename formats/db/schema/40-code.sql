-- Code

CREATE TABLE _dso (
  id INTEGER PRIMARY KEY,
  recording_id INTEGER NOT NULL REFERENCES _recording,
  name TEXT NOT NULL,         -- as perf names it: 'libc.so.6', '[kernel.kallsyms]', '[ext4]'
  path TEXT,
  build_id TEXT,              -- lower-case hex
  symbols TEXT NOT NULL,      -- 'dwarf', 'symtab', 'kallsyms', 'jit', 'ksymbol', 'given',
                              -- 'missing', 'mismatch', 'skipped', 'unused'
  source TEXT, reason TEXT, advice TEXT,
  kind TEXT,
  link_bias INTEGER           -- added to a file offset, gives the address as linked
);
CREATE VIEW dso AS
SELECT id, recording_id, name, path, build_id, symbols, source, reason, advice, kind,
       CAST(kind IN ('kernel', 'module', 'bpf', 'guest') AS INTEGER) AS is_kernel, link_bias
FROM _dso;

CREATE TABLE _mapping (
  id INTEGER PRIMARY KEY,
  process_id INTEGER REFERENCES _process, -- NULL for the kernel
  dso_id INTEGER NOT NULL REFERENCES _dso,
  ts INTEGER, start INTEGER NOT NULL,
  size INTEGER NOT NULL,      -- not an end address, which can wrap
  file_offset INTEGER NOT NULL, prot INTEGER
);
CREATE VIEW mapping AS
SELECT m.id, d.recording_id, m.process_id, m.dso_id, d.name AS dso, m.ts,
       m.start, m.size, m.file_offset, m.prot
FROM _mapping m JOIN _dso d ON d.id = m.dso_id;

-- Brackets do not make kernel code: a process can map [anon:NAME] or [uprobes].
-- A kind that the importer stored stands.
UPDATE _dso SET kind = CASE
  WHEN name = '[unknown]' THEN 'unknown'
  WHEN name = '[kernel.kallsyms]' THEN 'kernel'
  WHEN symbols = 'ksymbol' THEN iif(name GLOB 'bpf_*', 'bpf', 'kernel')
  WHEN id IN (SELECT dso_id FROM _mapping WHERE process_id IS NULL)
    THEN iif(path IS NULL, 'guest', 'module')
  WHEN name = '[vdso]' THEN 'vdso'
  WHEN path GLOB '/tmp/perf-*.map' THEN 'jit'
  WHEN path IS NULL THEN 'other'
  ELSE 'file' END
WHERE kind IS NULL;

CREATE TABLE _file (id INTEGER PRIMARY KEY, path TEXT NOT NULL);

-- A function of the source: its parts, copies and inlined calls share a row. What has no name in
-- a dso is its one '[unknown]'.
CREATE TABLE _function (
  id INTEGER PRIMARY KEY,
  dso_id INTEGER NOT NULL REFERENCES _dso,
  name TEXT NOT NULL, linkage_name TEXT,
  file_id INTEGER REFERENCES _file, line INTEGER, -- where it is defined
  local_to TEXT               -- tells static functions of one name apart
);
CREATE VIEW function AS
SELECT f.id, d.recording_id, f.name, f.linkage_name, f.dso_id, d.name AS dso,
       (SELECT path FROM _file WHERE id = f.file_id) AS file, f.line, f.local_to
FROM _function f JOIN _dso d ON d.id = f.dso_id;

-- The symbols under which a function's code was met: 'parse.cold', '__GI___libc_write'.
CREATE TABLE _function_symbol (
  id INTEGER PRIMARY KEY,
  function_id INTEGER NOT NULL REFERENCES _function,
  name TEXT NOT NULL
);
CREATE VIEW function_symbol AS
SELECT s.id, f.recording_id, s.function_id, f.name AS function, f.dso, s.name AS symbol
FROM _function_symbol s JOIN function f ON f.id = s.function_id;

-- One address gives one frame per inline level.
CREATE TABLE _frame (
  id INTEGER PRIMARY KEY,
  function_id INTEGER NOT NULL REFERENCES _function,
  dso_offset INTEGER,         -- file offset (kernel: from _text), so free of ASLR
  file_id INTEGER REFERENCES _file, line INTEGER,
  is_inlined INTEGER NOT NULL,
  symbol_id INTEGER REFERENCES _function_symbol,
  is_inferred INTEGER NOT NULL DEFAULT 0,
  symbol_offset INTEGER
);

-- The stack trie. A node stands for the path from the root down to it. Nodes of
-- inlined calls are added last, so order by depth, not id, to get parents first.
CREATE TABLE _stack (
  id INTEGER PRIMARY KEY,
  parent_id INTEGER REFERENCES _stack,
  frame_id INTEGER NOT NULL REFERENCES _frame,
  depth INTEGER NOT NULL,     -- the root is 0
  is_recursive INTEGER NOT NULL -- an ancestor has the same function
);
-- Every node has a frame. The LEFT lets SQLite skip it for a query that reads nothing of it.
CREATE VIEW stack AS
SELECT s.id, s.parent_id, s.depth, f.function_id,
       (SELECT name FROM _function WHERE id = f.function_id) AS function,
       (SELECT dso FROM function WHERE id = f.function_id) AS dso, f.dso_offset,
       (SELECT path FROM _file WHERE id = f.file_id) AS file, f.line,
       f.is_inlined, s.is_recursive,
       (SELECT d.is_kernel FROM _function n JOIN dso d ON d.id = n.dso_id
        WHERE n.id = f.function_id) AS is_kernel,
       (SELECT name FROM _function_symbol WHERE id = f.symbol_id AND NOT f.is_inlined) AS symbol,
       f.is_inferred, s.frame_id, f.symbol_offset
FROM _stack s LEFT JOIN _frame f ON f.id = s.frame_id;

-- Every frame of a stack. Add "NOT is_recursive" to count a function once.
-- json_each acts as a lateral join, so only the stacks asked for are walked;
-- a top-level recursive view would expand the whole trie for every query.
CREATE VIEW stack_frame AS
SELECT leaf.id AS stack_id, leaf.depth - a.depth AS level, -- 0 is the leaf
       a.depth, a.function_id, a.function, a.dso, a.dso_offset, a.file, a.line,
       a.is_inlined, a.is_recursive, a.is_kernel, a.symbol, a.is_inferred
FROM _stack leaf
CROSS JOIN json_each((
  WITH RECURSIVE up(id, depth) AS (
    SELECT leaf.id, leaf.depth
    UNION ALL
    SELECT p.parent_id, up.depth - 1 FROM up JOIN _stack p ON p.id = up.id
    WHERE p.parent_id IS NOT NULL AND p.depth = up.depth) -- so no cycle is followed
  SELECT '[' || group_concat(id) || ']' FROM up)) j
CROSS JOIN stack a ON a.id = j.value;
