"""Corrupt weights and full disks give right figures, or a message with the true cause."""

import resource
import signal
import subprocess

import pytest
from export_cases import with_stacks
from harness import PCONV, SAMPLES, convert, one, pconv, pconv_json, query, synthesize
from survival import alter

REPORTS = [
    ["top"], ["top", "--by", "thread"], ["top", "--by", "dso"], ["top", "--by", "cpu"],
    ["top", "--from", "0s"], ["top", "--focus", "work"], ["lines"], ["tree"], ["timeline"],
]


@pytest.mark.parametrize("period", [2**53, 2**63 - 1, 2**63, 2**64 - 1])
def test_a_corrupt_period_weighs_nothing_and_reports_say_so(tmp_path, period):
    stacks = [(["main", "work"], weight) for weight in (100, period, 200)]
    database = with_stacks(tmp_path, stacks)
    assert query(database, "SELECT period FROM sample") == [(100,), (0,), (200,)]
    assert one(database, "SELECT period FROM sample_summary") == 300
    for words in REPORTS:
        rows = pconv_json(*words, database)
        assert sum(row.get("self", row.get("weight")) for row in rows) == 300, words
    assert pconv_json("callers", database, "work")[0]["total"] == 300
    folded = pconv("export", database, "--to", "folded")
    assert folded.stdout == "app;main;work 300\n"
    for said in (folded.stderr, pconv("top", database).stderr):
        assert "Left out 1 weight that no counter can give" in said


@pytest.mark.parametrize("are_readings", [False, True])
def test_weights_that_would_overflow_their_sum_are_left_out(tmp_path, are_readings):
    weight, fitting = 2**53 - 1, 1024
    lines = ["event name=ticks" + " read=id,group" * are_readings]
    lines += [f"sample pid=7 time={i} period={weight}" + f" values={i * weight}@1" * are_readings
              for i in range(1, 1500)]
    database = synthesize(tmp_path, "\n".join(lines))
    for words in (["top"], ["top", "--by", "thread"], ["top", "--from", "0s"]):
        assert pconv_json(*words, database)[0]["self"] == fitting * weight
    assert "that no counter can give" in pconv("top", database).stderr


def test_a_corrupt_reading_has_no_delta(tmp_path):
    lines = ["event name=ticks read=id,group"]
    lines += [f"sample pid=7 time={time} values={value}@1"
              for time, value in enumerate([10, 2**63 + 5, 30, 45], 1)]
    database = synthesize(tmp_path, "\n".join(lines))
    assert query(database, "SELECT delta FROM reading") == [(10,), (None,), (None,), (15,)]
    assert pconv_json("top", database, "--by", "thread")[0]["self"] == 25
    assert "a counter rose by 9.22e+18" in pconv("check", database, status=None).stdout


@pytest.mark.parametrize("words", REPORTS[:-1])  # each bucket of a timeline still fits
def test_a_sum_that_overflows_is_explained(tmp_path, words):
    database = with_stacks(tmp_path, [(["work", name], 1) for name in "ab"])
    # As an older pconv could have left it.
    alter(database, """
        UPDATE _sample SET period = 1 << 62;
        UPDATE _profile SET period = 1 << 62;
        UPDATE _function_profile SET self = self << 62;
        CREATE TEMP VIEW twice(huge) AS VALUES (1 << 62), (1 << 62);
        INSERT INTO _task_profile
          SELECT NULL, event_id, task_id, mode, 1, huge FROM _task_profile, twice;
        INSERT INTO _line_profile
          SELECT NULL, event_id, frame_id, 1, huge FROM _line_profile, twice;
        INSERT INTO _dso_profile
          SELECT NULL, event_id, dso_id, 1, 1, huge, huge FROM _dso_profile, twice""")
    assert "a figure passes 2^63" in pconv(*words, database, status=2).stderr


@pytest.mark.parametrize("command", ["top", "check", "report", "dump"])
def test_a_full_standard_output_is_named(command):
    with open("/dev/full", "w") as full:
        done = subprocess.run([PCONV, command, SAMPLES / "plain-6.1.data"], stdout=full,
                              stderr=subprocess.PIPE, text=True, check=False)
    assert done.returncode == 2 and "standard output: No space left" in done.stderr


def test_a_scratch_directory_without_room_is_named(tmp_path):
    def allow_no_writing():
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_FSIZE, (0, 0))

    database = convert(SAMPLES / "plain-6.1.data", tmp_path / "a.db")
    (tmp_path / "scratch").mkdir()
    sql = ("WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n LIMIT 4000) "
           "SELECT count(DISTINCT printf('%2000d', i)) FROM n")
    for words in (["sql", database, sql], ["top", SAMPLES / "plain-6.1.data"]):
        said = pconv(*words, status=2, preexec_fn=allow_no_writing,
                     env={"TMPDIR": str(tmp_path / "scratch")}).stderr
        assert f"in {tmp_path / 'scratch'} (set TMPDIR to a roomier place): File too large" in said
