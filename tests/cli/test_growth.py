"""A database meets a later release, and the changes that its user made."""

import gzip
import json
import lzma
import os
import re
import sqlite3
import subprocess
from contextlib import closing

import pytest
from harness import BUILD, PCONV, ROOT, SAMPLES, convert, one, pconv, query, run, tool
from survival import alter, assert_sound, run_in_read_only

PLAIN, LOST = SAMPLES / "plain-6.1.data", SAMPLES / "lost-6.1.data"
OLD_RECORDINGS = [1, 2, 3, 4, 5, 6]

NEXT_TABLES = """
CREATE TABLE _trial (id INTEGER PRIMARY KEY, recording_id INTEGER NOT NULL REFERENCES _recording);
CREATE INDEX _trial_recording ON _trial (recording_id);
CREATE VIEW trial AS SELECT id, recording_id FROM _trial;
CREATE TABLE _trial_sum (recording_id INTEGER PRIMARY KEY REFERENCES _recording, name TEXT, n INT);
INSERT INTO _trial_sum SELECT id, 'r;' || id, samples FROM recording;
CREATE VIEW trial_sum AS SELECT recording_id, name, n FROM _trial_sum;
UPDATE _loss SET trial_twice = 2 * count;
CREATE VIEW trial_loss AS SELECT count, trial_twice FROM _loss;
CREATE VIEW trial_sample AS SELECT id, trial_weight, trial_kind FROM _sample;
"""
NEXT_EDITS = [
    (r"(CREATE TABLE _sample .*?)\n\);",
     r"\1, trial_weight INTEGER, trial_kind INTEGER NOT NULL DEFAULT 7);"),
    (r"(CREATE TABLE _loss .*?)\n\);", r"\1, trial_twice INTEGER);"),
    (r"(CREATE VIEW metadata .*?) FROM", r"\1, length(key) AS trial_length FROM"),
]


def release_with(path, old_text, new_text):
    """The program, with other text in place of a file that it embeds."""
    old, new, program = old_text.encode(), new_text.encode(), PCONV.read_bytes()
    assert old in program and len(new) <= len(old)
    path.write_bytes(program.replace(old, new.ljust(len(old))))
    path.chmod(0o755)
    return path


@pytest.fixture(scope="module")
def next_schema(tmp_path_factory):
    """A release with new tables, columns and views, for which only SQL was written."""
    today = (BUILD / "schema.sql").read_text()
    sql = re.sub(r"--.*", "", today)
    for pattern, replacement in NEXT_EDITS:
        sql, count = re.subn(pattern, replacement, sql, count=1, flags=re.S)
        assert count, pattern
    return release_with(tmp_path_factory.mktemp("next") / "pconv", today, sql + NEXT_TABLES)


@pytest.fixture
def old(tmp_path):
    packed = (ROOT / "tests/fixtures/schema1/all.db.xz").read_bytes()
    (tmp_path / "old.db").write_bytes(lzma.decompress(packed))
    return tmp_path / "old.db"


@pytest.fixture
def current(tmp_path):
    return convert(PLAIN, tmp_path / "plain.db", "--no-symbols")


def rows(program, *words, status=0):
    done = run(program, *words, "--format", "json", status=status)
    assert "views" not in done.stderr
    return [tuple(row.values()) for row in json.loads(done.stdout)]


def append(program, database, status=0):
    return run(program, LOST, "-o", database, "--append", "--no-symbols", status=status)


def released_rows(database):
    """Queries, and what the file's own views answer to them."""
    columns = dict(line.split(maxsplit=1) for line in
                   (ROOT / "tests/golden/released_views.txt").read_text().splitlines()
                   if " " in line)
    answers = {}
    for view in ("recording", "sample", "reading", "profile", "function_profile", "call_profile",
                 "off_cpu", "throttle", "loss", "health"):
        have = {row[1] for row in query(database, f"PRAGMA table_info({view})")} - {"raw"}
        names = ", ".join(f'"{name}"' for name in columns[view].split() if name in have)
        sql = f"SELECT {names} FROM {view} WHERE {{}} <= 6 ORDER BY {names}".format(
            "id" if view == "recording" else "recording_id")
        answers[sql] = query(database, sql)
        assert answers[sql], view
    return answers


def assert_holds_the_old_numbers(program, database, answers):
    for sql, answer in answers.items():
        assert rows(program, "sql", database, sql) == answer, sql
    [top] = json.loads(run(program, "top", database, "--recording", "1", "--limit", 1,
                           "--format", "json").stdout)
    assert (top["function"], top["self"]) == ("hot", 298000000)  # as the first release says


def test_schema_1_keeps_its_numbers_when_read_and_appended_to(old):
    answers, before = released_rows(old), old.read_bytes()
    assert_holds_the_old_numbers(PCONV, old, answers)
    assert old.read_bytes() == before and os.listdir(old.parent) == [old.name]
    append(PCONV, old)
    assert_holds_the_old_numbers(PCONV, old, answers)
    assert query(old, "SELECT id, samples FROM recording WHERE id > 6") == [(7, 937)]
    assert_sound(old)


def assert_has_the_next_facts(ask):
    assert ask("SELECT * FROM trial") == []
    assert ask("SELECT * FROM trial_sum") == [
        (id, f"r;{id}", samples) for id, samples in ask("SELECT id, samples FROM recording")]
    assert ask("SELECT DISTINCT trial_weight, trial_kind FROM trial_sample") == [(None, 7)]
    assert ask("SELECT DISTINCT trial_twice = 2 * count FROM trial_loss") == [(1,)]
    assert ask("SELECT DISTINCT trial_length FROM metadata WHERE key = 'label.release'") == [(13,)]
    assert ask("SELECT fact, recording_id FROM absent_fact WHERE fact GLOB '*trial*' "
               "AND message GLOB '*convert it again*' ORDER BY 1, 2") == [
        (fact, id) for fact in ("sample.trial_weight", "trial") for id in OLD_RECORDINGS]


def test_a_release_with_new_tables_and_columns_reads_and_appends(next_schema, old):
    answers, before = released_rows(old), old.read_bytes()
    assert_holds_the_old_numbers(next_schema, old, answers)
    assert_has_the_next_facts(lambda sql: rows(next_schema, "sql", old, sql))
    assert old.read_bytes() == before
    append(next_schema, old)
    assert_holds_the_old_numbers(next_schema, old, answers)
    assert_has_the_next_facts(lambda sql: rows(next_schema, "sql", old, sql))
    assert_has_the_next_facts(lambda sql: query(old, sql))
    assert query(old, "SELECT * FROM trial_sum WHERE recording_id > 6") == [(7, "r;7", 937)]
    assert one(old, "SELECT tbl_name FROM sqlite_master WHERE name = '_trial_recording'")
    assert rows(next_schema, "sql", old, "SELECT name FROM sqlite_temp_master") == []
    assert_sound(old)


def test_each_upgrade_notes_the_recordings_that_were_there(next_schema, old):
    convert(PLAIN, old, "--append", "--no-symbols")
    append(next_schema, old)
    assert query(old, "SELECT recording_id FROM absent_fact WHERE fact = 'trial'") == [
        (id,) for id in (*OLD_RECORDINGS, 7)]


def test_a_failed_append_undoes_its_upgrade(next_schema, old):
    alter(old, "CREATE UNIQUE INDEX one_more ON _recording (1) WHERE id >= 6")
    before = old.read_bytes()
    assert "one_more" in append(next_schema, old, status=2).stderr
    assert old.read_bytes() == before


def test_all_give_the_verdict_of_a_release_with_only_other_checks(tmp_path, current):
    check = (ROOT / "analyze/checks/incomplete.sql").read_text()
    stricter = release_with(tmp_path / "pconv", check, """
        SELECT id, 'error', NULL, NULL, NULL, NULL, 'a new fault', 'all', NULL, NULL
        FROM recording""")
    count = "SELECT count(*) FROM finding WHERE message = 'a new fault'"
    assert "a new fault" in run(stricter, "check", current, status=1).stdout
    assert "a new fault" in run(stricter, "top", current).stderr
    assert "a new fault" in run(stricter, "export", current, "--to", "html", "-o", "-").stdout
    run(stricter, "export", current, "--to", "fleet", "-o", tmp_path / "fleet")
    assert any(b"a new fault" in gzip.decompress(path.read_bytes())
               for path in (tmp_path / "fleet").glob("finding/*.gz"))
    assert rows(stricter, "sql", current, count) == [(1,)] and one(current, count) == 0
    append(stricter, current)
    assert one(current, count) == 2
    assert rows(PCONV, "sql", current, count) == [(0,)]


def test_schema_1_findings_are_todays(old):
    alter(old, "UPDATE _finding SET message = 'outdated'")
    found = json.loads(pconv("check", old, "--format", "json", status=1).stdout)
    expected = sorted((row["recording_id"], row["check"], row["message"]) for row in found)
    sql = 'SELECT recording_id, "check", message FROM finding WHERE recording_id <= 6'
    assert sorted(rows(PCONV, "sql", old, sql)) == expected
    append(PCONV, old)
    assert sorted(query(old, sql)) == expected


def test_names_of_two_releases_are_not_added_up_in_silence(old):
    assert "may show as two" not in pconv("top", old, "-e", "cpu-clock").stderr
    convert(PLAIN, old, "--append", "--symfs", SAMPLES / "symfs")
    assert "may show as two" in pconv("top", old, "-e", "cpu-clock").stderr
    for words in ("--recording", 1), ("--recording", 7), ("--by", "comm"):
        assert "may show as two" not in pconv("top", old, "-e", "cpu-clock", *words).stderr


def test_the_overview_says_what_schema_1_makes_it_leave_out(old):
    assert "waits are left out" in pconv("report", old, "--recording", 3).stderr
    alter(old, "DELETE FROM _off_cpu")
    assert "spans are left out" in pconv("report", old, "--recording", 3).stderr
    assert "left out" not in pconv("report", old, "--recording", 1).stderr


def test_names_of_two_releases_are_not_compared_in_silence(old, tmp_path):
    new = convert(PLAIN, tmp_path / "new.db", "--symfs", SAMPLES / "symfs")
    for a, b in (old, new), (new, old), (old, old), (new, new):
        for words in ["diff", a, b], ["export", a, "--to", "html", "--base", b, "-o", "-"]:
            assert ("may show as two" in pconv(*words, "-e", "cpu-clock").stderr) == (a != b)


def test_chains_that_schema_1_did_not_examine_are_not_called_whole(old):
    assert rows(PCONV, "sql", old, """SELECT recording_id FROM finding WHERE "check" = 'stacks'
                                      AND message GLOB '*convert it again*'""") == [(1,), (3,)]


def test_hints_know_the_views_that_stand_in(old):
    assert "'absent_fact'?" in pconv("sql", old, "SELECT * FROM absent_facts", status=2).stderr


def test_an_altered_view_is_not_run_and_an_append_restores_it(current):
    alter(current, "DROP VIEW health; CREATE VIEW health AS SELECT 0 AS samples")
    done = pconv("sql", current, "SELECT samples FROM health")
    assert done.stdout.split() == ["samples", "135"] and "view 'health'" in done.stderr
    append(PCONV, current)
    assert query(current, "SELECT samples FROM health") == [(135,), (937,)]


def test_what_a_user_added_survives(next_schema, old):
    alter(old, """
        CREATE INDEX by_pid ON _payload (json_extract(fields, '$.prev_pid'));
        CREATE TABLE notes AS SELECT 'kept' AS note;
        CREATE VIEW mine AS SELECT json_quote(note), (SELECT count(*) FROM finding) > 0 FROM notes;
        ALTER TABLE _sample ADD COLUMN "a mark" DEFAULT 1;
        ALTER TABLE _loss ADD COLUMN mark; UPDATE _loss SET mark = 2""")
    sql = 'SELECT *, (SELECT max("a mark") FROM _sample), (SELECT max(mark) FROM _loss) FROM mine'
    for _ in range(2):
        assert rows(next_schema, "sql", old, sql) == [('"kept"', 1, 1, 2)]
        append(next_schema, old)
    assert_sound(old)


@pytest.mark.parametrize("change, name", [
    ("CREATE VIEW Trial AS SELECT 1", "trial"), ("CREATE TABLE trial (a)", "trial"),
    ("CREATE TABLE _trial AS SELECT 1 AS id", "_trial"),
    ("ALTER TABLE _sample ADD COLUMN trial_weight DEFAULT 5", "_sample.trial_weight"),
])
def test_a_users_name_that_a_release_takes_is_neither_believed_nor_lost(next_schema, old, change,
                                                                        name):
    alter(old, change)
    before = old.read_bytes()
    assert_has_the_next_facts(lambda sql: rows(next_schema, "sql", old, sql))
    assert f"needs the name '{name}'" in append(next_schema, old, status=2).stderr
    assert old.read_bytes() == before


@pytest.mark.parametrize("change, complaint", [
    ("DROP TABLE _loss_summary", "no table _loss_summary"),
    ("ALTER TABLE _sample RENAME COLUMN period TO p", "no column _sample.period"),
])
def test_what_was_lost_is_not_taken_for_new(old, current, change, complaint):
    for database in (old, current):
        alter(database, change)
        assert complaint in pconv("check", database, status=2).stderr
        assert complaint in append(PCONV, database, status=2).stderr


def test_wal_mode_in_a_read_only_directory(old):
    database = old.rename(old.with_name("a%41?b#.db"))
    count = ["sql", database, "SELECT count(*) AS n FROM recording"]
    alter(database, "PRAGMA journal_mode = WAL")
    assert run_in_read_only(old.parent, *count).stdout.split() == ["n", "6"]
    log = database.with_name(database.name + "-wal")
    with closing(sqlite3.connect(database)) as db:
        db.executescript("CREATE TABLE notes (a)")
        changes = log.read_bytes()
    log.write_bytes(changes)
    assert f"{log} to a directory" in run_in_read_only(old.parent, *count, status=2).stderr


@pytest.mark.parametrize("use", ["BEGIN IMMEDIATE", "BEGIN EXCLUSIVE",
                                 "PRAGMA journal_mode = WAL; SELECT * FROM recording"])
def test_force_leaves_a_database_that_is_in_use(current, use):
    with closing(sqlite3.connect(current)) as db:
        db.executescript(use)
        assert "another program is using" in pconv(LOST, "-o", current, "-f", status=2).stderr
    assert one(current, "SELECT samples FROM recording") == 135
    assert one(convert(LOST, current, "--force"), "SELECT samples FROM recording") == 937
    assert os.listdir(current.parent) == [current.name]


def test_force_sees_a_writer_that_came_while_it_converted(current, tmp_path):
    os.mkfifo(tmp_path / "pipe")
    with subprocess.Popen([PCONV, "convert", tmp_path / "pipe", "-o", current, "--force"],
                          stderr=subprocess.PIPE, text=True) as forcing:
        with closing(sqlite3.connect(current)) as db:
            with open(tmp_path / "pipe", "wb") as pipe:  # opens once the first look is over
                db.execute("BEGIN IMMEDIATE")
                pipe.write(LOST.read_bytes())
            assert "another program is using" in forcing.communicate()[1]
    assert one(current, "SELECT samples FROM recording") == 135


def test_appends_of_several_to_a_new_database_all_land(tmp_path):
    inputs = [tmp_path / f"{n}.data" for n in range(8)]
    for n, path in enumerate(inputs):
        tool("synth", path, input="event name=cycles\n" + "sample pid=1 time=1\n" * (3000 + n))
    (tmp_path / "out").mkdir()
    database = tmp_path / "out" / "a.db"
    running = [subprocess.Popen([PCONV, "convert", *inputs[i:i + 2], "-o", database, "--append"],
                                stderr=subprocess.DEVNULL) for i in range(0, 8, 2)]
    assert [process.wait() for process in running] == [0] * 4
    assert query(database, "SELECT samples FROM recording ORDER BY 1") == [
        (3000 + n,) for n in range(8)]
    assert os.listdir(database.parent) == ["a.db"]
    assert_sound(database)
