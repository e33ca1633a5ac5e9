"""Query results over real recordings. PCONV_UPDATE_GOLDEN=1 rewrites the expected text."""

import os
import re
import shutil
from pathlib import Path

import pytest
from harness import ROOT, SAMPLES, convert, pconv, query, run

HERE = Path(__file__).parent
SYMFS = ("--symfs", SAMPLES / "symfs")
FACTS = """
    SELECT r.path, r.is_complete, r.samples, h.lost, h.throttles,
      (SELECT sum(period) FROM sample WHERE recording_id = r.id) AS period,
      (SELECT sum(delta) FROM reading WHERE recording_id = r.id) AS deltas,
      (SELECT sum(delta) FROM counter WHERE recording_id = r.id) AS counts,
      (SELECT sum(duration_ns) FROM off_cpu WHERE recording_id = r.id) AS off_cpu_ns,
      (SELECT sum(self_samples) FROM function_profile
       WHERE recording_id = r.id AND function = 'hot') AS in_hot
    FROM recording r JOIN health h ON h.recording_id = r.id ORDER BY 1"""


def assert_golden(name, text):
    if os.environ.get("PCONV_UPDATE_GOLDEN") == "1":
        (HERE / name).write_text(text)
    assert text.splitlines() == (HERE / name).read_text().splitlines()


@pytest.fixture(scope="module")
def everything(tmp_path_factory):
    database = tmp_path_factory.mktemp("views") / "all.db"
    pconv("convert", *sorted(path.name for path in SAMPLES.glob("*.data")), "-o", database, *SYMFS,
          cwd=SAMPLES)
    return database


def views(database):
    return [name for name, in query(database, "SELECT name FROM sqlite_master WHERE type = 'view'")]


def test_the_facts_of_every_sample(everything):
    assert_golden("facts.csv", pconv("sql", everything, FACTS, "--format", "csv").stdout)


def test_the_database_is_sound(everything):
    assert query(everything, "PRAGMA integrity_check") == [("ok",)]
    assert query(everything, "PRAGMA foreign_key_check") == []


def test_function_totals_equal_a_walk_of_the_stacks(everything):
    assert query(everything, """SELECT event_id, function_id, self, total FROM function_profile
                                ORDER BY 1, 2""") == query(everything, """
        SELECT event_id, function_id, sum(period * (level = 0)), sum(period * NOT is_recursive)
        FROM profile JOIN stack_frame USING (stack_id) GROUP BY 1, 2 ORDER BY 1, 2""")


def test_binary_totals_equal_a_walk_of_the_stacks(everything):
    assert query(everything, "SELECT event_id, dso, self, total FROM dso_profile ORDER BY 1, 2"
                 ) == query(everything, """
        SELECT event_id, dso, sum(period * is_leaf), sum(period) FROM profile JOIN (
          SELECT stack_id, dso, min(level) = 0 AS is_leaf FROM stack_frame GROUP BY 1, 2)
        USING (stack_id) GROUP BY 1, 2 ORDER BY 1, 2""")


def test_task_and_line_totals_equal_a_scan_of_the_samples(everything):
    weighed = """(SELECT * FROM sample WHERE id NOT IN (SELECT sample_id FROM reading))"""
    plain = f"event_id IN (SELECT event_id FROM {weighed})"
    for view, key, rows in (("task_profile", "thread_id, comm, mode", weighed),
                            ("line_profile", "function_id, dso_offset, k.file, k.line",
                             f"(SELECT event_id, period, stack_id FROM {weighed}) "
                             "JOIN stack k ON k.id = stack_id")):
        order = f"GROUP BY event_id, {key} ORDER BY event_id, {key}"
        stored = query(everything, f"SELECT event_id, {key}, sum(samples), sum(period) "
                                   f"FROM {view} k WHERE {plain} {order}")
        assert len(stored) > 20 and stored == query(
            everything, f"SELECT event_id, {key}, count(*), sum(period) FROM {rows} {order}")


@pytest.mark.skipif(not shutil.which("sqlite3"), reason="the sqlite3 shell is not installed")
def test_a_wary_sqlite3_shell_reads_every_view(everything):
    counts = [f"SELECT count(*) FROM (SELECT * FROM {view} LIMIT 9);" for view in views(everything)]
    done = run("sqlite3", "-bail", "-readonly", everything, "PRAGMA trusted_schema = off;", *counts)
    assert len(done.stdout.split()) == len(counts)


def test_views_only_grow_and_are_documented(everything):
    sections = dict(re.findall(r"^### (\w+)\n(.*?)(?=^#|\Z)", (ROOT / "docs/schema.md").read_text(),
                               re.M | re.S))
    columns = {view: [row[1] for row in query(everything, f"PRAGMA table_info({view})")]
               for view in views(everything)}
    assert {view: sorted(re.findall(r"`(\w+)`", " ".join(re.findall(r"^\|(.*?)\|", text, re.M))))
            for view, text in sections.items()} == {v: sorted(c) for v, c in columns.items()}
    for line in (HERE / "released_views.txt").read_text().splitlines():
        view, *released = line.split()
        assert columns[view][:len(released)] == released


def test_the_cookbook(tmp_path):
    page = (ROOT / "docs/cookbook.md").read_text()
    recipes = re.findall(r"## (.*)\n\nOn `(.*)`:\n\n```sql\n((?:.*\n)*?)```", page)
    assert len(recipes) == page.count("```sql")
    answers = []
    for title, sample, sql in recipes:
        database = convert(SAMPLES / sample, tmp_path / "a.db", "--force", *SYMFS)
        answers.append(f"# {title}\n" + pconv("sql", database, sql, "--format", "csv").stdout)
    assert_golden("cookbook.txt", "\n".join(answers))


def test_every_diagnostic_code_is_documented():
    sources = "".join(path.read_text() for part in ("decode", "formats")
                      for path in (ROOT / part).rglob("*.[ch]"))
    manual = (ROOT / "docs/diagnostics.md").read_text()
    codes = set(re.findall(r'"(\w+)",\s+SEVERITY_', sources))
    assert "truncated" in codes
    assert {code for code in codes if f"`{code}`" not in manual} == set()
