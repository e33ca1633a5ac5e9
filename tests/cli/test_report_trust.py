"""Reports mark a doubtful figure where it stands, and gates ignore chance."""

import json
import random

import pytest

from harness import SAMPLES, pconv, pconv_json
from profiles import Kernel, pick

KERNEL = Kernel("main", "parse", "lex")


def profile(database, counts, event="name=cycles", start=0):
    """`counts` lists stacks, such as "lex main", each with its samples of one period."""
    stacks = [(stack, period) for stack, count, period in counts for _ in range(count)]
    return KERNEL.convert(database, [f"event {event} fields=callchain"], [
        f"sample pid=1 time={start + i + 1} period={period} {KERNEL.stack(*stack.split())}"
        for i, (stack, period) in enumerate(stacks)])


@pytest.fixture(scope="module")
def cut_stacks(tmp_path_factory):
    return profile(tmp_path_factory.mktemp("cut") / "p.db",
                   [("lex parse main", 60, 9), ("lex " * 127, 60, 9)])


@pytest.mark.parametrize("words, is_touched", [
    ("top --sort total", True), ("callers lex", True), ("callees main", True), ("tree", True),
    ("diff --before-to 60ns", True), ("export --to folded", True),
    ("top --by comm --focus m", True), ("top", False),
    ("top --by comm", False), ("lines", False), ("timeline", False),
])
def test_cut_stacks_are_repeated_where_they_matter(cut_stacks, words, is_touched):
    command, *rest = words.split()
    messages = pconv(command, cut_stacks, *rest).stderr
    assert (": stacks: " in messages) == is_touched
    assert ("total is too low" in messages) == (words == "top")


def test_missing_names_touch_only_reports_of_code():
    recording = SAMPLES / "plain-6.1.data"
    assert ": symbols: " in pconv("top", recording).stderr
    assert ": symbols: " not in pconv("top", recording, "--by", "thread").stderr


def test_the_error_of_a_share_is_wilsons(tmp_path):
    rows = pconv_json("top", profile(tmp_path / "p.db", [("lex main", 80, 9), ("parse", 20, 9)]))
    # 80 of 100 gives 71.12% to 86.66%, and 0 of 100 gives up to 3.70%.
    assert [row["error_percent"] for row in rows] == pytest.approx([7.77, 7.77, 1.85], abs=0.01)


def test_a_few_heavy_samples_widen_the_error_and_full_counts_have_none(tmp_path):
    uneven = profile(tmp_path / "a.db", [("lex", 4, 2500), ("parse", 1000, 10)])
    assert pconv_json("top", uneven)[0]["error_percent"] == pytest.approx(24.5, abs=0.2)
    every_event = profile(tmp_path / "b.db", [("lex", 4, 1), ("parse", 9, 1)])
    assert pick(pconv_json("top", every_event), "error_percent") == [(0,), (0,)]


@pytest.mark.parametrize("phase, is_mixed", [(1, 1), (3, 1), (5, 0)])
def test_a_ratio_is_mixed_where_phases_are_short(tmp_path, phase, is_mixed):
    """Two CPUs run in turn, each always in the function that the other is not in."""
    events = [f"event name={name} config={i} ids={i + 1}@0,{i + 3}@1 fields=callchain "
              f"read=id,group {'member' * i}" for i, name in enumerate(["cycles", "instructions"])]
    database = KERNEL.convert(tmp_path / "p.db", events, [
        f"sample pid=1 time={2 * i + cpu + 1} cpu={cpu} id={1 + 2 * cpu} "
        f"values={10 * i + 10}@{1 + 2 * cpu},{5 * i + 5}@{2 + 2 * cpu} "
        + KERNEL.stack(["lex", "parse"][(i // phase + cpu) % 2])
        for i in range(60) for cpu in range(2)])
    for flags in ([], ["--focus", "lex"]):
        rows = pconv_json("ratio", database, "instructions/cycles", *flags)
        assert rows[0]["is_mixed"] == is_mixed


@pytest.mark.parametrize("flags, is_mixed", [("", 1), ("flags=exclude_kernel", 0)])
def test_a_visit_to_the_kernel_mixes_only_what_counts_there(tmp_path, flags, is_mixed):
    events = [f"event name={name} config={i} fields=callchain read=id,group {flags} {'member' * i}"
              for i, name in enumerate(["cycles", "instructions"])]
    database = KERNEL.convert(tmp_path / "p.db", events, [
        f"sample pid=1 time={i} values={10 * i}@1,{5 * i}@2 "
        + (KERNEL.stack("lex") if i % 2 else "ip=4096 chain=user,4096") for i in range(1, 20)])
    rows = pconv_json("ratio", database, "instructions/cycles")
    assert dict(pick(rows, "function", "is_mixed")) == {"lex": 1, "[unknown]": is_mixed}


@pytest.mark.parametrize("before, after, is_alike", [
    ("cpu-clock:ppp", "cpu-clock", True), ("cpu-clock", "cpu-clock:pppH", True),
    ("cycles:Pu", "cycles:u", True), ("cpu_core/cycles/P", "cpu_core/cycles/", True),
    ("cycles:u", "cycles:ppp", False),
])
def test_diff_pairs_events_that_differ_in_precision(tmp_path, before, after, is_alike):
    sides = [profile(tmp_path / f"{i}.db", [("lex", 5 + i, 9)], event=f"name={name}")
             for i, name in enumerate([before, after])]
    for flags in ([], ["--event", before]):
        done = pconv("diff", *sides, *flags, "--format", "json")
        assert pick(json.loads(done.stdout), "change") == [(9,)]
        assert ("may count different things" not in done.stderr) == is_alike


def test_diff_compares_two_windows_of_one_recording(tmp_path):
    database = profile(tmp_path / "p.db", [("lex", 30, 9), ("parse", 10, 9), ("lex", 5, 9)])
    rows = pconv_json("diff", database, "--before-to", "32ns", "--after-from", "32ns")
    assert pick(rows, "function", "before", "after") == [("lex", 270, 45), ("parse", 18, 72)]
    assert "two windows" in pconv("diff", database, status=2).stderr
    halves = "--before-to", "100ms", "--after-from", "100ms"
    assert pconv("diff", SAMPLES / "lost-6.1.data", *halves).stderr.count(": lost: ") == 1


@pytest.mark.parametrize("lex, parse, percent, status", [
    (600, 4, "49", 1), (600, 4, "50", 0), (100, 4, "5", 0), (400, 9, "5", 0), (440, 4, "5", 0),
])
def test_diff_fails_only_on_growth_beyond_noise(tmp_path, lex, parse, percent, status):
    before = profile(tmp_path / "a.db", [("lex", 400, 99), ("parse", 4, 99)])
    after = profile(tmp_path / "b.db", [("lex", lex, 99), ("parse", parse, 99)])
    done = pconv("diff", before, after, "--fail-above", percent, "--limit", "1", status=status)
    assert ("lex grew" in done.stderr) == bool(status)


def test_many_unchanged_functions_do_not_fail_the_gate(tmp_path):
    rng, names = random.Random(1), [f"f{i}" for i in range(200)]
    kernel = Kernel(*names)
    sides = [kernel.convert(tmp_path / f"{side}.db", ["event name=cycles fields=callchain"],
                            [f"sample pid=1 time={i + 1} {kernel.stack(rng.choice(names))}"
                             for i in range(3000)]) for side in "ab"]
    rows = pconv_json("diff", *sides, "--fail-above", "10")
    assert any(row["change"] > 0 and not row["is_noise"] for row in rows)


def test_the_fleet_export_repeats_findings_too(cut_stacks, tmp_path):
    assert ": stacks: " in pconv("export", cut_stacks, "--to", "fleet", "-o", tmp_path).stderr


def test_timed_waits_have_no_sampling_error():
    rows = pconv_json("top", SAMPLES / "offcpu-6.1.data", "--weight", "off-cpu")
    assert rows and all(row["error_percent"] is None for row in rows)
