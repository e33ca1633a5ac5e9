"""Opening databases, and appending to them."""

import os
import random
import resource
import sqlite3
import subprocess
import sys
import time
from contextlib import closing

import pytest

from harness import AUDITED, PCONV, SAMPLES, convert, one, pconv, pconv_json, query, tool
from survival import run_in_read_only
from tracing import Trace

PLAIN, OTHER = SAMPLES / "plain-6.1.data", SAMPLES / "zstd-6.1.data"
COUNT = "SELECT count(*) AS n FROM sample"
OUTER_IDS = ("build_id", "kernel_id", "kernel_stream_id")

RARE_FIELDS = """
event name=rare fields=raw,branches,regs,addr,weight,data_src,cgroup regs=0x3ff
cgroup cgroup=5 path=/group
sample pid=1 time={time} raw=01020304 branches=1@2,3@4 regs=1,2,3,4,5,6,7,8,9,10 addr=9 \
    weight=3 data_src=0x142 cgroup=5
"""


@pytest.fixture
def database(tmp_path):
    return convert(PLAIN, tmp_path / "plain.db", "--no-symbols")


def assert_sound(database):
    assert query(database, "PRAGMA integrity_check") == [("ok",)]
    assert query(database, "PRAGMA foreign_key_check") == []


def made_up(path, script):
    tool("synth", path, input=script)
    return path


def with_a_span(path, function):
    trace = Trace({f"probe_app:{function}": [], f"probe_app:{function}__return": []})
    for ts, event in enumerate(trace.formats, 1):
        trace.hit(event, ts)
    return made_up(path, "\n".join(trace.lines))


def big_recording(path, samples=30000):
    return made_up(path, "event name=cycles\n" + "".join(
        f"sample pid=1 time={i + 1} ip={i % 100}\n" for i in range(samples)))


def rows_without_ids(database):
    """Each view's rows, with every id reduced to whether it is there."""
    views = {}
    with closing(sqlite3.connect(database)) as db:
        for view, in db.execute("SELECT name FROM sqlite_master WHERE type = 'view'").fetchall():
            rows = db.execute(f"SELECT * FROM {view}")
            is_id = [name in ("id", "family") or name.endswith("_id") and name not in OUTER_IDS
                     for name, *_ in rows.description]
            views[view] = [
                repr([value is None if hide else value for hide, value in zip(is_id, row)])
                for row in rows]
    del views["pconv"], views["absent_fact"]
    return views


def test_views_of_many_recordings_equal_those_of_each(tmp_path):
    names = ["callgraph-fp-6.1", "stat-interval-6.1", "offcpu-6.1", "throttled-inherit-6.1",
             "lost-at-end-6.1", "hw-never-scheduled-arm64-6.1", "read-at-exit-7.3",
             "pipe-tracepoint-6.1", "group-throttled-s390x-6.1", "stat-same-1-6.1",
             "offcpu-systemwide-6.1", "group-healthy-mixed-6.1"]
    rare = [made_up(tmp_path / f"rare{n}", RARE_FIELDS.format(time=n)) for n in (1, 2, 3)]
    inputs = [*rare[:2], *(SAMPLES / f"{name}.data" for name in names), rare[2],
              AUDITED / "record.data.gz", AUDITED / "stat.data.gz",
              *(AUDITED.parent / "text" / f"repeated-{name}.csv" for name in ("7.3", "de-6.1")),
              *(with_a_span(tmp_path / name, name) for name in ("parse", "draw"))]
    flags = ["--symfs", SAMPLES / "symfs"]
    pconv("convert", *inputs, "-o", tmp_path / "all.db", *flags)
    apart = [rows_without_ids(convert(path, tmp_path / f"{i}.db", *flags))
             for i, path in enumerate(inputs)]
    assert_sound(tmp_path / "all.db")
    for view, rows in rows_without_ids(tmp_path / "all.db").items():
        assert rows, f"no input fills {view}"
        assert sorted(rows) == sorted(row for views in apart for row in views[view]), view


def test_every_reference_is_declared(database):
    """An append shifts only the ids that are."""
    assert query(database, """
        SELECT t.name, c.name FROM sqlite_master t, pragma_table_info(t.name) c
        WHERE t.type = 'table' AND c.name GLOB '*_id'
          AND c.name NOT IN ('build_id', 'check_id', 'kernel_id', 'kernel_stream_id')
          AND c.name NOT IN (SELECT "from" FROM pragma_foreign_key_list(t.name))""") == []


def test_sixty_parts_land_in_order_and_a_repeat_changes_nothing(tmp_path, database):
    parts = [big_recording(tmp_path / f"{n}.data", n) for n in range(60)]
    pconv("convert", *parts, parts[5], "-o", database, "--append")
    assert query(database, "SELECT samples FROM recording ORDER BY id") == [
        (n,) for n in (135, *range(60))]
    assert_sound(database)
    before = database.read_bytes()
    convert(PLAIN, database, "--append")
    assert database.read_bytes() == before


def test_a_users_own_tables_and_indexes_survive(database):
    with closing(sqlite3.connect(database)) as db:
        db.executescript("CREATE TABLE notes AS SELECT 1 AS id; CREATE INDEX by_ts ON _sample (ts)")
    convert(OTHER, database, "--append")
    assert_sound(database)
    assert query(database, "SELECT * FROM notes") == [(1,)] and one(database, COUNT) == 135 + 457


def append_in_background(recording, database):
    return subprocess.Popen([PCONV, "convert", recording, "-o", database, "--append"],
                            stderr=subprocess.DEVNULL)


def test_appends_at_once_all_land(tmp_path, database):
    parts = [big_recording(tmp_path / f"{n}.data", 5000 + n) for n in range(3)]
    with closing(sqlite3.connect(database)) as holder:
        holder.execute("BEGIN IMMEDIATE")
        appends = [append_in_background(part, database) for part in parts]
        time.sleep(0.3)
    assert [append.wait() for append in appends] == [0] * 3
    assert one(database, COUNT) == 135 + 15003
    assert_sound(database)


def test_a_killed_append_leaves_the_old_database_or_the_new(tmp_path, database):
    recording, journal = big_recording(tmp_path / "big.data"), tmp_path / "plain.db-journal"
    rng, original = random.Random(1), database.read_bytes()
    for _ in range(4):
        journal.unlink(missing_ok=True)
        database.write_bytes(original)
        append = append_in_background(recording, database)
        while append.poll() is None and not journal.exists():
            time.sleep(0.001)
        time.sleep(rng.uniform(0, 0.03))
        append.kill()
        append.wait()
        assert pconv_json("sql", database, COUNT) in ([{"n": 135}], [{"n": 30135}])
        assert_sound(database)


def test_a_hot_journal_is_played_back(database):
    original = database.read_bytes()
    subprocess.run([sys.executable, "-c", """import os, sqlite3, sys
db = sqlite3.connect(sys.argv[1])
db.execute("PRAGMA cache_size = 1")
db.execute("DELETE FROM _sample")
db.execute("INSERT INTO _raw VALUES (1, zeroblob(1000000))")
os._exit(0)""", database], check=True)
    assert database.read_bytes() != original
    assert pconv_json("sql", database, COUNT) == [{"n": 135}]
    assert database.read_bytes() == original


def test_a_full_disk_leaves_the_old_database(tmp_path, database):
    recording = big_recording(tmp_path / "big.data")
    # The fresh part fits, but not the two together.
    most = convert(recording, tmp_path / "alone.db").stat().st_size
    convert(big_recording(tmp_path / "first.data", 10000), database, "--append")
    original = database.read_bytes()
    done = pconv("convert", recording, "-o", database, "--append", status=2,
                 preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (most, most)))
    assert "cannot append to" in done.stderr and "File too large" in done.stderr
    assert database.read_bytes() == original and not [*tmp_path.glob("*journal")]


@pytest.mark.parametrize("change, complaint", [
    ("PRAGMA user_version = 99", "made by a newer pconv"),
    ("PRAGMA application_id = 0; PRAGMA journal_mode = WAL", "not a pconv database"),
])
def test_newer_and_foreign_databases_are_left_alone(database, change, complaint):
    with closing(sqlite3.connect(database)) as db:
        db.executescript(change)
    before = database.read_bytes()
    for words in (["sql", database, COUNT], ["convert", OTHER, "-o", database, "--append"]):
        assert f"{database}: {complaint}" in pconv(*words, status=2).stderr
    assert database.read_bytes() == before and os.listdir(database.parent) == [database.name]


def test_a_cut_database_is_called_damaged(database):
    os.truncate(database, database.stat().st_size // 2)
    assert "plain.db: the database is damaged" in pconv("top", database, status=2).stderr


@pytest.mark.parametrize("name", ["file:a.db?mode=memory", ":memory:", "a%41 'b#.db"])
def test_odd_names_are_plain_paths(tmp_path, name):
    for recording in (PLAIN, OTHER):
        pconv("convert", recording, "-o", name, "--append", cwd=tmp_path)
    assert pconv_json("sql", name, COUNT, cwd=tmp_path) == [{"n": 135 + 457}]
    assert os.listdir(tmp_path) == [name]


def test_a_read_only_directory_can_be_read_but_not_appended_to(database):
    database.chmod(0o444)
    assert "demo" in run_in_read_only(database.parent, "top", database).stdout
    append = run_in_read_only(database.parent, OTHER, "-o", database, "--append", status=2)
    assert "read-only" in append.stderr


def test_a_recording_without_waits_is_not_said_to_be_added_up(database):
    pconv("convert", SAMPLES / "offcpu-6.1.data", "-o", database, "--append", "--no-symbols")
    said = pconv("top", database, "--weight", "wall").stderr
    assert "only 1 of 2 recordings" in said and "adding up" not in said
