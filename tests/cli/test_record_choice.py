"""Choosing what to measure: pconv list, --filter and -G. tests/guest records a cgroup."""

import json

import pytest

from harness import pconv, pconv_json, query
from recording import need, record

WRITE = "syscalls:sys_enter_write"
WRITES = ["--", "sh", "-c", "echo a; echo bb; echo ccc; echo dddd"]


def listed(*pattern):
    return [row["event"] for row in pconv_json("list", *pattern)]


def test_list_matches_parts_globs_and_kinds():
    need()
    assert listed("CLOCK")[:2] == ["cpu-clock", "task-clock"]
    assert listed("m??or-faults") == ["minor-faults", "major-faults"]
    assert listed("sw") == listed("software") and "page-faults" in listed("sw")
    assert "no event" in pconv("list", "no-such-thing").stderr


def test_what_is_listed_can_be_counted():
    need("-e", "sched:sched_switch")
    names = listed("hardware") + listed("sw") + listed("sched:sched_sw*")
    assert "sched:sched_switch" in names
    rows = pconv_json_of_stat("-e", ",".join(names), "--", "true")
    assert "not supported" not in {row["status"] for row in rows}


def pconv_json_of_stat(*words):
    return json.loads(pconv("stat", "--format", "json", *words).stdout)


def test_filters_apply_to_the_last_event_and_are_stored(tmp_path):
    need("-e", WRITE)
    words = ["-e", "syscalls:sys_exit_write", "-e", WRITE, "--filter", "count > 2",
             "--filter", "count < 5", *WRITES]
    database, _ = record(tmp_path, *words)
    assert query(database, "SELECT count(*) FROM sample GROUP BY event_id") == [(4,), (2,)]
    assert query(database, "SELECT key, value FROM metadata WHERE key GLOB 'pconv.*'") == [
        (f"pconv.filter.{WRITE}", "(count > 2) && (count < 5)")]
    assert [row["value"] for row in pconv_json_of_stat(*words)[:2]] == [4, 2]


@pytest.mark.parametrize("words, message", [
    (["--filter", "fd == 1", "-e", WRITE], "must follow an -e"),
    (["-e", "cpu-clock", "--filter", "fd == 1"], "names a tracepoint"),
    (["-e", WRITE, "--filter", "no_field == 1"], "sys_enter_write/format"),
    (["-G", "no-such-cgroup"], "cgroup"),
    (["-G", "/", "-p", "1"], "one or the other"),
])
def test_refusals_name_their_cause(tmp_path, words, message):
    need("-e", WRITE)
    done = pconv("record", "-o", tmp_path / "a.data", *words, "--", "true", status=2)
    assert message in done.stderr and not list(tmp_path.iterdir())
