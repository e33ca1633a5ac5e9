"""`pconv sql`, and the three formats that every command prints rows in."""

import csv
import io
import json
import math
import os
import random
import sqlite3
from contextlib import closing

import pytest

from harness import SAMPLES, convert, pconv, pconv_json


@pytest.fixture(scope="module")
def database(tmp_path_factory):
    return convert(SAMPLES / "plain-6.1.data", tmp_path_factory.mktemp("sql") / "plain.db",
                   "--no-symbols")


def printed(database, sql, output_format, *flags):
    """Decoded strictly, and with its line endings."""
    return pconv("sql", database, "--format", output_format, *flags, input=sql.encode(),
                 text=False).stdout.decode()


def text_of(data):
    return f"CAST(x'{data.hex()}' AS TEXT)"


def test_a_recording_is_a_source_too():
    assert pconv_json("sql", SAMPLES / "plain-6.1.data", "SELECT count(*) AS n FROM sample") == [
        {"n": 135}]


def test_a_script_as_an_editor_saves_it(database):
    script = ("\ufeff-- a comment\r\n\r\nCREATE TEMP TABLE t AS SELECT ';' AS a;\r\n"
              "/* another */ select * FROM t;;\r\nSELECT 2 AS b -- no semicolon\r\n")
    assert json.loads(printed(database, script, "json")) == [{"a": ";"}, {"b": 2}]
    assert printed(database, script, "csv") == 'a\r\n";"\r\nb\r\n2\r\n'
    assert printed(database, script, "table") == "a\n;\n\nb\n2\n"


@pytest.mark.parametrize("output_format, expected", [
    ("json", "[]\n"), ("CSV", "id\r\n"), ("table", "id\n")])
def test_no_rows(database, output_format, expected):
    assert printed(database, "SELECT id FROM sample WHERE 0", output_format) == expected


@pytest.mark.parametrize("sql, complaint", [
    ("SELECT * FROM samples", "did you mean 'sample'?"),
    ("SELECT * FROM zzzzzz", ", sample, sample_detail, "),
    ("SELECT s.functoin FROM Sample s", "did you mean 'function'?"),
    ("SELECT zzz FROM metadata", "metadata has recording_id, key, value"),
    ("PRAGMA cache_size = 1; SELEC 1", 'statement 2: near "SELEC"'),
    (".tables", "sqlite3 shell"),
    (" -- nothing\n", "the query is empty"),
    ("S\0E\0L\0", "not UTF-16"),
])
def test_faults_are_explained(database, sql, complaint):
    done = pconv("sql", database, "--format", "json", input=sql, status=2)
    assert complaint in done.stderr and not done.stdout


def test_json_is_closed_when_a_later_row_fails(database):
    done = pconv("sql", database, "SELECT abs(column1) AS n FROM (VALUES (1), (1 << 63))",
                 "--format", "json", status=2)
    assert json.loads(done.stdout) == [{"n": 1}] and "overflow" in done.stderr


@pytest.mark.parametrize("sql", [
    "DELETE FROM _sample", "DROP VIEW sample", "PRAGMA user_version = 9", "VACUUM",
    "ATTACH 'other.db' AS other", "VACUUM INTO 'other.db'", "PRAGMA journal_mode = WAL",
    "SELECT load_extension('other')",
])
def test_nothing_is_written(database, sql):
    before = database.read_bytes()
    pconv("sql", database, sql, cwd=database.parent, status=2)
    assert database.read_bytes() == before and os.listdir(database.parent) == [database.name]


def test_json_carries_every_kind_of_value(database):
    odd = text_of('"\\\n\0\x1b€'.encode() + b"\xff")
    sql = f"SELECT NULL a, 1 << 63 b, 2.0 c, -9e999 d, x'00ff' e, {odd} f, 1 AS [g\"], 2 a"
    [row] = json.loads(printed(database, sql, "json"), parse_constant=pytest.fail)
    assert row == {"a": None, "b": -2**63, "c": 2.0, "d": -math.inf, "e": "00ff",
                   "f": '"\\\n\0\x1b€\\xff', 'g"': 1, "a:1": 2}
    assert isinstance(row["c"], float)


def test_random_reals_and_bytes_survive_each_format(tmp_path):
    rng = random.Random(1)
    pieces = [b'"', b",", b"\r", b"\n", b"\\", b"\x1b", b"\xc2\x9b", b"\xe2\x82", b"\xed\xa0\x80",
              "é".encode(), b"=", b"x", b" ", b"\0"]
    rows = [(rng.uniform(-1, 1) * 10.0 ** rng.randint(-300, 300),
             b"".join(rng.choices(pieces, k=rng.randrange(6)))) for _ in range(2000)]
    database = convert(SAMPLES / "plain-6.1.data", tmp_path / "db", "--no-symbols")
    with closing(sqlite3.connect(database)) as db, db:
        db.execute("CREATE TABLE t (r, s)")
        db.executemany("INSERT INTO t VALUES (?, CAST(? AS TEXT))", rows)
    outputs = {name: printed(database, "SELECT * FROM t", name)
               for name in ("json", "csv", "table")}
    cells = [*csv.reader(io.StringIO(outputs["csv"], newline=""), strict=True)][1:]
    for (real, data), item, (number, text) in zip(rows, json.loads(outputs["json"]), cells):
        assert item["r"] == float(number) == real
        assert not data.isascii() or item["s"] == data.decode()
        assert not text.lstrip(" \n").startswith(("=", "\r"))
    assert len(cells) == outputs["table"].count("\n") - 1 == len(rows)
    assert not any(set(output) & set("\x1b\x9b\0") for output in outputs.values())


def test_csv_is_safe_in_a_spreadsheet(database):
    sql = """SELECT '=1+1' AS "=a", '+1' b, '-x' c, '@x' d, char(9) || 'x' e, -1 f, -1.5 g,
             NULL h, '' i, 'a,"b"' j"""
    assert printed(database, sql, "csv") == (
        "'=a,b,c,d,e,f,g,h,i,j\r\n"
        "'=1+1,'+1,'-x,'@x,\"'\tx\",-1,-1.5,,\"\",\"a,\"\"b\"\"\"\r\n")


def test_tables_align_by_display_width(database):
    sql = "SELECT column1 AS name, column2 AS n FROM (VALUES " \
          "('日本語', 1), ('e\u0301', 1000), (char(27) || '[m', NULL))"
    assert printed(database, sql, "table").splitlines() == [
        "name       n", "日本語     1", "e\u0301       1000", "\\x1b[m"]


def test_rows_stream_and_stop_at_the_limit(database):
    endless = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) " \
              "SELECT i, printf('%.50c', 'x') AS x FROM n"
    lines = printed(database, endless, "table", "--limit", 30000).splitlines()
    assert [int(line.split()[0]) for line in lines[1:]] == [*range(1, 30001)]


def test_report_tables_stop_at_twenty_rows_and_say_so(database):
    words = ["timeline", database, "--bucket", "10ms"]
    count = len(pconv_json(*words))
    done = pconv(*words)
    assert len(done.stdout.splitlines()) == 21 < count and "--limit 0 shows all" in done.stderr
    assert len(pconv(*words, "--limit", 0).stdout.splitlines()) == count + 1
    assert len(pconv_json(*words, "--limit", 2)) == 2
