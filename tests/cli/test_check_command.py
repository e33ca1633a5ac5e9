"""What `pconv check` prints, and that stored, live and explained findings are the same."""

import random
import re
import shutil
import sqlite3
from collections import Counter
from contextlib import closing

import pytest

from findings import check, synthesize
from harness import ROOT, SAMPLES, convert, pconv, query

CHECKS = sorted(path.stem for path in (ROOT / "analyze" / "checks").glob("*.sql"))
COLUMNS = "recording_id, severity, event_id, cpu, start_ts, end_ts, message, spoils, cause, advice"
THROTTLED = SAMPLES / "hw-ipc-throttled-arm64-6.1.data"


@pytest.fixture(scope="module")
def all_samples(tmp_path_factory):
    folder = tmp_path_factory.mktemp("check")
    pconv("convert", *sorted(SAMPLES.glob("*.data")), "-o", folder / "all.db", "--symfs", folder)
    return folder / "all.db"


def stored(database, check_id):
    return Counter(query(database, f'SELECT {COLUMNS} FROM finding WHERE "check" = ?', check_id))


@pytest.mark.parametrize("check_id", CHECKS)
def test_explained_sql_gives_the_stored_findings(all_samples, check_id):
    """Conversion judged each recording alone, and skipped checks by their guards."""
    sql = pconv("check", "--explain", check_id.upper()).stdout
    assert sql.startswith("-- ") and not re.search(r"\b_[a-z]|(FROM|JOIN) (sample|reading)\b", sql)
    assert Counter(query(all_samples, sql)) == stored(all_samples, check_id)


def test_live_findings_are_the_stored_ones_worst_first(all_samples):
    rows = check(all_samples)
    assert list(rows[0])[:6] == ["check", "severity", "recording_id", "event", "message", "advice"]
    columns = ", ".join(f'"{name}"' for name in rows[0])
    order = "severity = 'error' DESC, severity = 'warning' DESC, id"
    expected = query(all_samples, f"SELECT {columns} FROM finding ORDER BY {order}")
    assert [tuple(row.values()) for row in rows] == expected


def test_database_is_judged_afresh(all_samples, tmp_path):
    copy = shutil.copy(all_samples, tmp_path)
    with closing(sqlite3.connect(copy)) as db, db:
        db.execute("DELETE FROM _finding")
    assert check(copy) == check(all_samples)


def test_each_recording_gets_a_verdict(all_samples):
    text = pconv("check", all_samples, status=1).stdout
    verdicts = dict(re.findall(r"^\S*/(\S+)\.data: (OK|WARN|FAIL),", text, re.MULTILINE))
    assert len(verdicts) == len(list(SAMPLES.glob("*.data")))
    assert (verdicts["lost-6.1"], verdicts["stat-same-1-6.1"]) == ("FAIL", "OK")
    assert verdicts["stat-multiplexed-arm64-6.1"] == "WARN"


def test_finding_is_laid_out_for_reading():
    lines = pconv("check", THROTTLED, "--no-symbols", status=1).stdout.splitlines()
    assert lines[0].endswith("FAIL, some numbers are wrong or missing (1 error, 1 warning)")
    assert lines[2] == "error: group-divergence"
    assert "  where:  CPU 0, from 0.003 s to 0.483 s into the recording" in lines
    assert max(map(len, lines[1:])) <= 80


def test_strict_fails_on_warnings_but_not_on_notes():
    for name, status in [("group-throttled-7.3", 1), ("group-no-read-6.1", 0)]:
        pconv("check", SAMPLES / f"{name}.data", "--no-symbols")
        pconv("check", SAMPLES / f"{name}.data", "--no-symbols", "--strict", status=status)


def test_convert_mentions_the_findings(tmp_path):
    done = pconv("convert", THROTTLED, "-o", tmp_path / "a.db", "--no-symbols")
    assert "1 error, 1 warning" in done.stderr


def test_wrong_use_is_explained():
    assert "group-divergence" in pconv("check", "--explain", "nothing", status=2).stderr
    assert "SOURCE" in pconv("check", status=2).stderr


def test_manual_has_a_section_for_each_check():
    manual = (ROOT / "docs" / "checks.md").read_text()
    assert sorted(re.findall(r"^### (\S+)$", manual, re.MULTILINE)) == CHECKS


def test_manual_quotes_real_findings(all_samples):
    manual = re.sub(r"(?<=\S)\n> ", " ", (ROOT / "docs" / "checks.md").read_text())
    examples = re.findall(r"^> `(\S+\.data)`: (.*)$", manual, re.MULTILINE)
    found = query(
        all_samples, "SELECT path, message FROM finding JOIN recording r ON r.id = recording_id"
    )
    assert examples
    assert {(str(SAMPLES / name), message) for name, message in examples} <= set(found)


@pytest.mark.parametrize("seed", range(12))
def test_extreme_numbers_break_no_check(tmp_path, seed):
    chance = random.Random(seed)

    def number():
        return chance.choice([0, 1, 10**9, 2**62, 2**63 - 1, 2**63, 2**64 - 1])

    target = chance.choice([-1, 7])
    lines = [
        f'event name="cpu_core/%s\\x1b/" type={chance.randrange(2)} config={chance.randrange(2)} '
        f"period={number()} read=enabled,running,id,group,lost ids={event}@0@{target} {member}"
        for event, member in [(1, ""), (2, "member")]
    ]
    for _ in range(60):
        times = f"enabled={number()} running={number()}"
        values = f"values={number()}@1@{number()},{number()}@2"
        record = chance.choice(
            [f"sample period={number()} {values} {times}"] * 3
            + [f"read {values} {times}", "throttle", "unthrottle", f"lost count={number()}"]
            + [f"lost_samples count={number()}", "fork tid=8 ppid=7"]
        )
        lines.append(f"{record} pid=7 time={number()}")
        lines.append(f"stat id={chance.randint(1, 2)} value={number()} {times}")
    recording = synthesize(tmp_path / "a.data", lines)
    database = convert(recording, tmp_path / "a.db", "--no-symbols")
    assert "\x1b" not in pconv("check", database, status=1).stdout
    for check_id in CHECKS:
        sql = (ROOT / "analyze" / "checks" / f"{check_id}.sql").read_text()
        assert Counter(query(database, sql)) == stored(database, check_id)
