"""Nothing is lost to a signal, a full disk, another release or a stranger's database."""

import lzma
import os
import random
import re
import shutil
import signal
import sqlite3
import subprocess
from contextlib import closing

import pytest
from harness import PCONV, ROOT, SAMPLES, convert, one, pconv, pconv_json, query
from survival import (IS_EXHAUSTIVE, alter, assert_sound, build_faults, capped, names_of, questions,
                      some)

OLD, NEW = SAMPLES / "plain-6.1.data", SAMPLES / "lost-6.1.data"
OLD_SAMPLES, NEW_SAMPLES = 135, 937
FIXTURES = ROOT / "tests" / "fixtures" / "schema1"
COUNT = "SELECT count(*) AS n FROM sample"
ENDLESS = "WITH RECURSIVE n(id) AS (SELECT 1 UNION ALL SELECT id + 1 FROM n) SELECT * FROM n"


@pytest.fixture(scope="module")
def with_fault(tmp_path_factory):
    return build_faults(tmp_path_factory.mktemp("faults"))


@pytest.fixture
def database(tmp_path):
    (tmp_path / "a.db").write_bytes(lzma.decompress((FIXTURES / "all.db.xz").read_bytes()))
    return tmp_path / "a.db"


def contents(directory):
    return {path.name: path.read_bytes() for path in directory.iterdir()}


@pytest.mark.parametrize("fault", [signal.SIGKILL.value, signal.SIGINT.value, "full"])
@pytest.mark.parametrize("flags, after", [([], NEW_SAMPLES), (["--force"], NEW_SAMPLES),
                                          (["--append"], OLD_SAMPLES + NEW_SAMPLES)])
def test_a_fault_at_any_write_leaves_the_old_or_the_new(with_fault, tmp_path, fault, flags, after):
    target = tmp_path / "out" / "a.db"
    words = [NEW, "-o", target, "--no-symbols", *flags]
    old = convert(OLD, tmp_path / "old.db", "--no-symbols").read_bytes()

    def start_over():
        shutil.rmtree(target.parent, ignore_errors=True)
        target.parent.mkdir()
        if flags:
            target.write_bytes(old)
        return contents(target.parent)

    start_over()
    steps = int(re.search(r"steps=(\d+)", with_fault(*words).stderr)[1])
    for step in {1, steps - 1, steps, *some(random.Random(steps), range(1, steps), 1)}:
        before = start_over()
        done = with_fault(*words, fault=fault, step=step, status=None)
        if fault != "full":
            assert done.returncode == -fault
        elif done.returncode or step == 1:
            assert done.returncode == 2 and str(target) in done.stderr, done.stderr
            assert "No space left" in done.stderr or "disk is full" in done.stderr
            assert contents(target.parent) == before
        parts = list(target.parent.glob(".pconv-*.part"))
        assert not parts or fault == signal.SIGKILL
        for path in [*parts, target]:
            # Reading a database undoes a killed append. A part is whole, or is refused.
            asked = pconv("sql", path, COUNT, "--format", "csv", status=None)
            if asked.returncode == 0:
                assert_sound(path)
            if path in parts:
                assert asked.returncode == 2 or int(asked.stdout.split()[1]) == NEW_SAMPLES
                path.unlink()
        if not (target.exists() and one(target, COUNT) == after):
            assert done.returncode and contents(target.parent).get("a.db") == before.get("a.db")
            pconv(*words)
            assert one(target, COUNT) == after


def test_appends_that_race_to_make_the_database_all_land(tmp_path):
    inputs = sorted(SAMPLES.glob("stat-*-run*.data"))
    running = [subprocess.Popen([PCONV, path, "-o", tmp_path / "a.db", "--append"],
                                stderr=subprocess.DEVNULL) for path in inputs]
    assert [process.wait() for process in running] == [0] * len(inputs)
    assert one(tmp_path / "a.db", "SELECT count(*) FROM recording") == len(inputs)
    assert os.listdir(tmp_path) == ["a.db"]


@pytest.mark.skipif(not IS_EXHAUSTIVE, reason="it waits 20 s; make test-survive runs it")
def test_an_append_that_waits_too_long_is_told_to_retry(database):
    with closing(sqlite3.connect(database)) as holder:
        holder.execute("BEGIN IMMEDIATE")
        assert "try again" in pconv(NEW, "-o", database, "--append", status=2).stderr


def test_force_replaces_a_damaged_database(database):
    os.truncate(database, 5000)
    assert one(convert(NEW, database, "--force"), COUNT) == NEW_SAMPLES


def test_the_old_databases_log_is_not_played_into_its_replacement(database, tmp_path):
    with closing(sqlite3.connect(database)) as db:
        db.executescript("PRAGMA journal_mode = WAL; DELETE FROM _sample")
        log = (tmp_path / "a.db-wal").read_bytes()
    (tmp_path / "a.db-wal").write_bytes(log)
    assert_sound(convert(NEW, database, "--force"))
    assert one(database, COUNT) == NEW_SAMPLES


@pytest.mark.parametrize("change, complaint", [("user_version = 99", "made by a newer pconv"),
                                               ("application_id = 7", "not a pconv database")])
def test_every_command_refuses_a_newer_or_foreign_database(database, tmp_path, change, complaint):
    alter(database, f"PRAGMA {change}")
    before = contents(tmp_path)
    rows, exports = questions(database, tmp_path)
    for words in [*rows, *exports, *([NEW, "-o", database, f] for f in ("--force", "--append"))]:
        assert f"{database}: {complaint}" in pconv(*words, status=2).stderr
    assert contents(tmp_path) == before


def test_a_strangers_views_are_not_run(database, tmp_path):
    expected = [pconv(*words, status=None).stdout for words in questions(database, tmp_path)[0]]
    for number, view in enumerate(names_of(database, "view")):
        alter(database, f"DROP VIEW {view};" + f"CREATE VIEW {view} AS {ENDLESS}" * (number != 1))
    before = database.read_bytes()
    for words, output in zip(questions(database, tmp_path)[0], expected):
        done = pconv(*words, status=None, **capped(10, 1024))
        assert done.stdout == output
    assert database.read_bytes() == before


@pytest.mark.parametrize("instead", ["", f"CREATE VIEW _sample AS {ENDLESS}",
                                     "CREATE VIRTUAL TABLE _sample USING fts5(id)"])
def test_a_table_that_is_none_is_named(database, instead):
    alter(database, f"DROP TABLE _sample; {instead}")
    for words in (["top", database], [NEW, "-o", database, "--append"]):
        assert "_sample" in pconv(*words, status=2, **capped(10, 1024)).stderr


def test_a_strangers_triggers_are_not_run(database):
    alter(database, "CREATE TRIGGER t AFTER INSERT ON _event BEGIN DELETE FROM _sample; END")
    before = one(database, COUNT)
    assert one(convert(NEW, database, "--append"), COUNT) == before + NEW_SAMPLES


@pytest.mark.parametrize("call", ["load_extension('other')", "fts3_tokenizer('simple', x'00')"])
def test_a_strangers_schema_reaches_no_function_with_effects(database, call):
    alter(database, f"CREATE VIEW theirs AS SELECT {call}")
    assert "unsafe use" in pconv("sql", database, "SELECT * FROM theirs", status=2).stderr


def scramble(database, chance):
    """Puts what no conversion writes into a fifth of the values of some columns."""
    values = ["0", "-1", "rowid", "9223372036854775807", "-9223372036854775808", "9e999", "NULL",
              "'text'", "x'ff00'", "0.5"]
    for table in names_of(database, "table"):
        for name, in query(database, "SELECT name FROM pragma_table_info(?) WHERE NOT pk", table):
            if chance.random() < 0.1:
                value = chance.choice(values).replace("rowid", f'"{name}" + 1')
                alter(database, f'PRAGMA synchronous = OFF; UPDATE OR IGNORE {table} '
                                f'SET "{name}" = {value} WHERE unicode("{name}") % 3')


@pytest.mark.parametrize("damage", [
    "UPDATE _stack SET parent_id = id",
    "UPDATE _stack SET parent_id = id % (SELECT max(id) FROM _stack) + 1, depth = 1",
    *some(random.Random(4), range(60), 1)])
def test_impossible_rows_give_an_answer_or_a_message(database, tmp_path, damage):
    if isinstance(damage, str):
        alter(database, damage)
    else:
        scramble(database, random.Random(damage))
    rows, exports = questions(database, tmp_path)
    for words in rows + exports:
        done = pconv(*words, status=None, **capped(10, 1024))
        assert done.returncode in (0, 1) or done.returncode == 2 and "error: " in done.stderr, words
        assert "out of memory" not in done.stderr, words


def test_a_schema_1_database_is_read_reported_on_and_appended_to(database, tmp_path):
    for table in names_of(database, "table"):
        assert one(database, f"SELECT count(*) FROM {table}"), table
    views = names_of(database, "view")
    script = "".join(f"SELECT * FROM {view} LIMIT 1;" for view in views)
    assert len(pconv_json("sql", database, script)) == len(views)
    rows, exports = questions(database, tmp_path)
    for words in rows + exports:
        pconv(*words, status=1 if words[0] == "check" else 0)
    before = query(database, "SELECT * FROM sample")
    assert_sound(convert(NEW, database, "--append"))
    after = query(database, "SELECT * FROM sample ORDER BY id")
    assert len(after) == len(before) + NEW_SAMPLES
    assert [row[:len(before[0])] for row in after[:len(before)]] == sorted(before)


def test_recordings_by_the_first_release_convert(tmp_path):
    sampled = convert(FIXTURES / "record.data.gz", tmp_path / "record.db", "--no-symbols")
    counted = convert(FIXTURES / "stat.data.gz", tmp_path / "stat.db")
    assert query(sampled, "SELECT DISTINCT comm, event FROM sample") == [("sh", "cpu-clock:u")]
    assert query(counted, "SELECT event, count(DISTINCT run), min(value) > 0 FROM counter "
                          "GROUP BY 1") == [("page-faults:u", 2, 1), ("task-clock:u", 2, 1)]
    for made in (sampled, counted):
        assert query(made, "SELECT is_complete, host FROM recording") == [(1, "example")]
        assert one(made, "SELECT count(*) FROM diagnostic WHERE severity <> 'info'") == 0
