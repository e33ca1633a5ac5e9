"""The filters on code and on the time of day, beside perf. test_report_routes.py has a model."""

import os
import re
from datetime import datetime, timedelta, timezone

import pytest

from harness import SAMPLES, convert, pconv, pconv_json, query
from workloads import build, perf, record, require


@pytest.fixture(scope="module")
def shapes(tmp_path_factory):
    """A recording on a clock that knows the time of day, and its database."""
    directory = tmp_path_factory.mktemp("filters")
    program = build("call_shapes.c", directory / "shapes", "-O0", "-g0", "-fno-omit-frame-pointer")
    recording = record(directory / "perf.data", [program], "-g", "-k", "mono")
    return recording, convert(recording, directory / "perf.db")


def samples(source, *flags, **options):
    return sum(row["samples"] for row in pconv_json("top", source, *flags, **options))


def perf_samples(recording, *flags):
    require("perf")
    text = perf("report", "-i", recording, "--stdio", "-q", "-n", "--no-children", "-g", "none",
                *flags).stdout
    return sum(int(line.split()[1]) for line in text.splitlines() if "%" in line)


def test_focus_ignore_and_in_dso_agree_with_perf(shapes):
    recording, database = shapes
    pattern = "^(p[io]ng|leaf)$"  # with leaf, since perf can miss its caller
    focused = perf_samples(recording, "--parent", pattern, "--exclude-other", "-s", "parent")
    assert 0 < focused == samples(database, "--focus", pattern)
    assert samples(database, "--ignore", pattern, "--ignore", "none") == samples(database) - focused
    assert samples(database, "--in-dso", "shapes") == perf_samples(recording, "--dsos", "shapes")


@pytest.mark.parametrize("mode, mark", [("user", "[.]"), ("kernel", "[k]")])
def test_mode_agrees_with_perf(mode, mark):
    require("perf")
    recording = SAMPLES / "group-no-read-6.1.data"
    text = perf("report", "-i", recording, "--stdio", "-q", "-n", "--no-group", "-s", "sym").stdout
    rows = [line.split() for line in text.split("\n\n")[0].splitlines()]
    assert 0 < samples(recording, "--mode", mode) == sum(int(r[1]) for r in rows if r[2] == mark)


def test_filters_reach_the_exports(shapes):
    folded = pconv("export", shapes[1], "--to", "folded", "--focus", "ping", "--ignore", "descend")
    lines = folded.stdout.splitlines()
    assert lines and all(";ping" in line and "descend" not in line for line in lines)


@pytest.mark.parametrize("layout, hours", [
    ("%Y-%m-%dT%H:%M:%S.%fZ", 0), ("%Y-%m-%d %H:%M:%S.%f UTC", 0), ("%Y-%m-%d %H:%M:%S,%f", -5),
    ("[%d/%b/%Y:%H:%M:%S.%f %z]", 9), ("%Y/%m/%d %H:%M:%S.%f", -5), ("%d %b %Y %H:%M:%S.%f", -5),
    ("%b %e %H:%M:%S.%f", -5), ("%H:%M:%S.%f", -5), ("%H:%M:%S.%f+13:00", 13),
    ("%H:%M:%S.%f-11:00", -11),
])
def test_a_time_from_a_log_is_the_one_that_perf_prints(shapes, layout, hours, monkeypatch):
    recording, database = shapes
    monkeypatch.setenv("TZ", "UTC")
    text = perf("script", "-i", recording, "-F", "tod").stdout
    times = [datetime.fromisoformat(time + "+00:00") for time in re.findall(r"\S+ \S+", text)]
    middle = len(times) // 2
    between = times[middle - 1] + (times[middle] - times[middle - 1]) / 2
    written = between.astimezone(timezone(timedelta(hours=hours))).strftime(layout)
    env = os.environ | {"TZ": "EST5"}
    assert samples(database, "--until", written, env=env) == middle
    assert samples(database, "--from", written, env=env) == len(times) - middle


def test_a_time_that_misses_is_told_when_the_recording_was(shapes):
    [(day,)] = query(shapes[1], "SELECT date((first_ts + wall_offset_ns) / 1e9, 'unixepoch') "
                                "FROM recording")
    assert f"recorded from {day} " in pconv("top", shapes[1], "--to", "2001-01-01 00:00").stderr


@pytest.mark.parametrize("words, cause", [
    (["--from", "10:00:00"], "-k mono"), (["--from", "25:00"], "takes a time"),
    (["--from", "10:00 CST"], "takes a time"), (["--focus", "a("], "no regular expression"),
    (["--ignore", ""], "needs a regular expression"), (["--mode", "idle"], "user|kernel"),
])
def test_a_bad_filter_is_refused(words, cause):
    assert cause in pconv("top", SAMPLES / "plain-6.1.data", *words, status=2).stderr


def test_filters_that_can_do_little_say_so():
    plain = [SAMPLES / "plain-6.1.data", "--no-symbols"]
    assert "record with -g" in pconv("top", *plain, "--focus", "main").stderr
    assert "mean '[kernel.kallsyms]'" in pconv("top", *plain, "--in-dso", "kernel").stderr
    assert "--mode does not apply" not in pconv("top", *plain, "--mode", "user").stderr
    waits = pconv("offcpu", SAMPLES / "offcpu-6.1.data", "--no-symbols", "--mode", "user")
    assert "--mode does not apply" in waits.stderr
