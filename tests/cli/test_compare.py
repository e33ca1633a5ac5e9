"""`pconv compare`, on the runs in samples/ and on made-up counts."""

import json

import pytest

from harness import SAMPLES, convert, pconv, pconv_json, run, tool
from profiles import pick
from workloads import require


def runs(pattern):
    return sorted(SAMPLES.glob(f"stat-{pattern}-6.1.data"))


def counted(path, values, event="cycles"):
    """One recording with a run for each value."""
    lines = [f"event name={event}", "thread_map tids=1", "cpu_map cpus=0", "stat_config"]
    for value in values:
        lines += [f"stat id=1 value={value} enabled=5 running=5", "stat_round elapsed=5 final"]
    tool("synth", path, input="\n".join(lines) + "\n")
    return path


@pytest.mark.parametrize("base, new, status, verdicts", [
    ("same-1", "same-2", 0, ["agree", "agree"]),
    ("same-1", "slower", 1, ["differ", "agree"]),
    ("base-run?", "more-run?", 1, ["too noisy", "differ", "too noisy"]),
    ("not-multiplexed-arm64", "multiplexed-arm64", 0, ["agree"] * 9),
])
def test_verdicts_on_real_runs(base, new, status, verdicts):
    done = pconv("compare", *runs(base), "--vs", *runs(new), "--format", "json", status=status)
    assert [row["verdict"] for row in json.loads(done.stdout)] == verdicts
    assert ("the tolerance alone decides" in done.stderr) == (len(runs(base)) == 1)


def test_multiplexed_counts_are_scaled():
    rows = pconv_json("compare", *runs("not-multiplexed-arm64"), "--vs", *runs("multiplexed-arm64"))
    assert max(abs(row["change_percent"]) for row in rows) < 0.03


def test_intervals_and_cpus_add_up_to_one_run():
    rows = pconv_json("compare", *runs("interval"), "--vs", *runs("interval"))
    assert pick(rows, "base", "base_runs") == [(53969605, 1), (27, 1), (59, 1)]
    rows = pconv_json("compare", *runs("cpu-subset"), "--vs", *runs("cpu-subset"),
                      "-e", "PAGE-faults")
    assert pick(rows, "event", "new") == [("page-faults", 34)]


def test_an_event_that_never_ran_is_not_a_zero():
    done = pconv("compare", *runs("not-counted-arm64"), "--vs", *runs("not-counted-arm64"),
                 "--format", "json")
    assert pick(json.loads(done.stdout), "verdict", "new")[5:] == [
        ("agree", 60394941), ("not counted", None), ("not counted", None)]
    assert "not-counted: " in done.stderr
    assert "so not judged: instructions#7, branches" in done.stderr


def test_a_recording_given_twice_is_one_run():
    done = pconv("compare", *runs("same-1") * 2, "--vs", *runs("same-2"), "--format", "json")
    assert pick(json.loads(done.stdout), "base_runs", "low_percent") == [(1, None)] * 2
    assert "the tolerance alone decides" in done.stderr


def one_run(path, counts):
    """`counts` maps an event to its value and its running time, of 100 enabled."""
    lines = [f"event name={name} ids={n}@-1@1" for n, name in enumerate(counts, 1)]
    lines += ["thread_map tids=1", "cpu_map cpus=-1", "stat_config"]
    lines += [f"stat id={n} value={value} enabled=100 running={running}"
              for n, (value, running) in enumerate(counts.values(), 1)]
    tool("synth", path, input="\n".join([*lines, "stat_round elapsed=100 final\n"]))
    return path


@pytest.mark.parametrize("plain, bpf", [
    ("cycles", "cycles:b"), ("cycles:u", "cycles:ub"), ("cycles:u", "cycles:bu"),
    ("cpu/cycles/", "cpu/cycles/b"),
])
def test_two_ways_of_counting_in_one_run_are_not_two_runs(tmp_path, plain, bpf):
    both = one_run(tmp_path / "a", {plain: (100, 100), bpf: (200, 100)})
    rows = pconv_json("compare", one_run(tmp_path / "b", {plain: (100, 100)}), "--vs", both,
                      status=1)
    assert pick(rows, "event", "new", "new_runs") == [(plain, 100, 1), (f"{plain}#2", 200, 1)]


@pytest.mark.parametrize("core, atom, counts", [
    ((900, 99), (10, 1), [900, 10]), ((900, 100), (0, 0), [900, 0]),
    ((900, 40), (10, 10), [1800, 20]),
])
def test_time_on_the_other_type_of_core_is_not_scaled_for(tmp_path, core, atom, counts):
    hybrid = one_run(tmp_path / "a", {"cpu_core/cycles/": core, "cpu_atom/cycles/": atom})
    assert [row["new"] for row in pconv_json("compare", hybrid, "--vs", hybrid)] == counts


@pytest.mark.parametrize("base, new, flags, verdict", [
    ([100, 101, 99], [104, 105, 103], [], "agree"),
    ([100, 101, 99], [104, 105, 103], ["--tolerance", "2.5%"], "differ"),
    ([100, 101, 99], [108, 110, 109], [], "too noisy"),
    ([100, 101, 99], [80], [], "differ"),
    ([100, 150, 50], [80], [], "too noisy"),
    ([0, 0], [0, 0], [], "agree"),
    ([0, 0], [5, 5], [], "differ"),
])
def test_a_change_must_exceed_the_tolerance_and_the_noise(tmp_path, base, new, flags, verdict):
    rows = pconv_json("compare", counted(tmp_path / "a", base), "--vs",
                      counted(tmp_path / "b", new, "cycles:b"), *flags, status=verdict == "differ")
    assert pick(rows, "verdict", "base_runs", "new_runs") == [(verdict, len(base), len(new))]


def test_the_interval_is_welchs(tmp_path):
    # Both variances are 100, so the error is 8.165, with 4 degrees of freedom and t = 2.776.
    [row] = pconv_json("compare", counted(tmp_path / "a", [990, 1000, 1010]), "--vs",
                       counted(tmp_path / "b", [1040, 1050, 1060]))
    assert pick([row], "change_percent", "low_percent", "high_percent", "base_spread_percent") == [
        pytest.approx((5, 5 - 2.2666, 5 + 2.2666, 1), abs=1e-3)]


def test_the_status_does_not_depend_on_the_rows_shown():
    pconv("compare", *runs("base-run?"), "--vs", *runs("more-run?"), "--limit", 1, status=1)


def test_databases_of_runs_and_the_shown_sql_give_the_same_rows(tmp_path):
    require("sqlite3")
    base, new = tmp_path / "it's.db", tmp_path / "new.db"
    for database, pattern in ((base, "base-run?"), (new, "more-run?")):
        for path in runs(pattern):
            convert(path, database, "--append")
    rows = pconv_json("compare", *runs("base-run?"), "--vs", *runs("more-run?"), status=1)
    assert pconv_json("compare", base, "--vs", new, status=1) == rows
    shell = run("sqlite3", "-json", input=pconv("compare", base, "--vs", new, "--show-sql").stdout)
    assert json.loads(shell.stdout) == [pytest.approx(row) for row in rows]
    script = pconv("compare", base, "--vs", *runs("more-run?"), "--show-sql").stdout
    shell = run("sqlite3", "-bail", "-json", input=script)
    assert json.loads(shell.stdout) == [pytest.approx(row) for row in rows]


@pytest.mark.parametrize("words, complaint", [
    ([*runs("same-?")], "with runs on both sides"),
    ([*runs("same-?"), "--vs"], "with runs on both sides"),
    ([*runs("same-1"), "--vs", *runs("same-2"), "--tolerance", "nan"], "takes a percentage"),
    ([*runs("same-1"), "--vs", SAMPLES / "plain-6.1.data"], "plain-6.1.data: there are no counted"),
    ([*runs("same-1"), "--vs", *runs("multiplexed-arm64")], "no event was counted on both sides"),
])
def test_what_cannot_be_compared_is_refused(words, complaint):
    assert complaint in pconv("compare", *words, status=2).stderr


def test_no_count_falls_by_more_than_all_of_it(tmp_path):
    [row] = pconv_json("compare", counted(tmp_path / "a", [700, 1000, 1300]), "--vs",
                       counted(tmp_path / "b", [10, 11, 12]), status=1)
    assert row["low_percent"] == -100 and -100 < row["high_percent"] < 0


@pytest.mark.parametrize("base, new, verdict", [
    ([3], [2], "too noisy"), ([2, 2, 2], [3, 3, 3], "too noisy"), ([0], [5], "too noisy"),
    ([2, 2, 2], [4], "differ"), ([2, 2], [4, 4], "too noisy"),
    ([0], [6], "differ"), ([100], [130], "too noisy"), ([100], [132], "differ"),
])
def test_small_counts_differ_only_beyond_chance(tmp_path, base, new, verdict):
    done = pconv("compare", counted(tmp_path / "a", base), "--vs", counted(tmp_path / "b", new),
                 "--format", "json", status=int(verdict == "differ"))
    assert pick(json.loads(done.stdout), "verdict") == [(verdict,)]


@pytest.mark.parametrize("way, statuses", [
    ("change", [1, 1]), ("increase", [1, 0]), ("decrease", [0, 1]),
])
def test_a_gate_fails_one_way(way, statuses):
    fast, slow = runs("same-1"), runs("slower")
    for (base, new), status in zip([(fast, slow), (slow, fast)], statuses):
        assert "differ" in pconv("compare", *base, "--vs", *new, "--fail-on", way, "-e", "elapsed",
                                 status=status).stdout


def test_elapsed_time_is_what_perf_reports():
    require("perf")
    [recording] = runs("same-1")
    text = run("perf", "stat", "report", "-i", recording).stderr
    [row] = pconv_json("compare", recording, "--vs", recording, "-e", "duration_time")
    assert f"{row['base'] / 1e9:.9f} seconds time elapsed" in text
