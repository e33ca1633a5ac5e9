"""pconv stat: what it prints agrees with what it records."""

import json
import os
import re
import signal
import statistics
import subprocess

import pytest

from harness import PCONV, one, pconv, query
from recording import PATIENCE, database_of, need, running, wait_until
from workloads import perf, require


def stat(*words, **options):
    """The rows of pconv stat --format json."""
    return json.loads(pconv("stat", "--format", "json", *words, **options).stdout)


def test_repeats_give_the_mean_and_spread_of_the_recorded_runs(demo, tmp_path):
    output = tmp_path / "runs.data"
    rows = stat("-r", 4, "-e", "task-clock:u,page-faults:u", "-o", output, "--", demo, "spin", 5)
    db = database_of(output)
    assert [row["event"] for row in rows] == ["task-clock:u", "page-faults:u", "elapsed"]
    for row in rows[:2]:
        runs = query(db, "SELECT run, delta FROM counter WHERE event = ?", row["event"])
        values = [value for _, value in runs]
        assert [run for run, _ in runs] == [1, 2, 3, 4] and row["runs"] == 4
        assert row["value"] == pytest.approx(statistics.mean(values))
        assert row["stddev"] == pytest.approx(statistics.stdev(values))
    assert rows[0]["value"] > 4e6 and output.stat().st_mode & 0o777 == 0o600


def test_intervals_add_up_to_the_total(demo, tmp_path):
    output = tmp_path / "intervals.data"
    script = f"{demo} spin 5; read line; {demo} spin 5"
    words = ["--format", "json", "-I", 10, "-e", "task-clock:u", "-o", output, "sh", "-c", script]
    with running(PCONV, "stat", *words, stdout=subprocess.PIPE) as process:
        wait_until(output.exists)
        size = output.stat().st_size
        wait_until(lambda: output.stat().st_size > size)
        *intervals, total, _ = json.loads(process.communicate("\n", PATIENCE)[0])
    assert len(intervals) >= 2 and all(row["interval_end_ns"] for row in intervals)
    assert sum(row["value"] for row in intervals) == total["value"]
    deltas = query(database_of(output), "SELECT delta FROM counter ORDER BY id")
    assert [delta for [delta] in deltas] == [row["value"] for row in intervals]


def test_children_are_counted_and_perf_reads_the_same_count(demo, tmp_path):
    output = tmp_path / "stat.data"
    events = "{task-clock,page-faults}:u"
    clock, faults, _ = stat("-e", events, "-o", output, "--", demo, "forks", 3, 10)
    assert clock["value"] > 25e6
    require("perf")
    report = perf("stat", "-x,", "report", "-i", output).stderr
    assert re.search(rf"\b{faults['value']}\W+page-faults", report)


def test_the_table_is_on_standard_error_and_the_status_is_the_commands():
    need()
    done = pconv("stat", "-r", 2, "--", "sh", "-c", "echo out; exit 3", status=3)
    assert done.stdout == "out\nout\n"
    assert re.search(r"\d\.\d\d ms +task-clock(:u)? +\+- \d+\.\d\d%\n", done.stderr)
    assert re.search(r"(<not supported>|\d) +(cpu_\w+/)?cycles", done.stderr)


def test_an_event_that_the_machine_lacks_is_null_and_not_recorded(tmp_path):
    need()
    output = tmp_path / "stat.data"
    lacking = "software/config=999/u"
    rows = stat("-e", f"{lacking},page-faults:u", "-o", output, "--", "echo", "noise")
    assert (rows[0]["value"], rows[0]["status"]) == (None, "not supported")
    assert query(database_of(output), "SELECT event FROM counter") == [("page-faults:u",)]
    assert "cannot open" in pconv("stat", "-e", lacking, "--", "true", status=2).stderr


def test_a_count_that_can_only_be_zero_comes_with_a_warning():
    need()
    assert "cs:u will show nothing" in pconv("stat", "-e", "cs:u", "--", "true").stderr


def test_counting_a_process_ends_with_it(demo, tmp_path):
    output = tmp_path / "stat.data"
    with running("sh", "-c", f"read line; exec {demo} spin 20") as target:
        words = ["stat", "-o", output, "-e", "task-clock:u", "-p", target.pid]
        with running(PCONV, *words) as process:
            wait_until(output.exists)
            os.write(target.stdin.fileno(), b"\n")
            assert process.wait(PATIENCE) == 0
    assert one(database_of(output), "SELECT value FROM counter") > 15e6


def test_an_interrupted_run_is_left_out_of_the_mean(tmp_path):
    need()
    script = "if [ -e once ]; then kill -INT $PPID; exec sleep 60; fi; touch once"
    words = ["stat", "-r", 5, "-o", "stat.data", "--", "sh", "-c", script]
    done = pconv(*words, cwd=tmp_path, status=128 + signal.SIGTERM)
    assert "run 2 was interrupted, and is left out" in done.stderr
    assert query(database_of(tmp_path / "stat.data"), "SELECT DISTINCT run FROM counter") == [(1,)]


@pytest.mark.parametrize(
    "words, message",
    [
        ([], "stat needs a command"),
        (["-r", "3", "-a"], "-r repeats a command"),
        (["-r", "0", "true"], "--repeat takes a whole number"),
        (["-o", "-", "--format", "csv", "true"], "both need standard output"),
    ],
)
def test_refusals(words, message):
    assert message in pconv("stat", *words, status=2).stderr
