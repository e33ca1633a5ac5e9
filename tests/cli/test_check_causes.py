"""Faults that leave no record, their harmless twins, and the causes that the checks name."""

import os

import pytest

from check_recordings import (CPU_CLOCK, CYCLES, FAULTS, HYBRID, MS, START, audited, change,
                              children, counts, cpus, in_kernel, late_timer, overwritten, run,
                              samples, update)
from findings import check, synthesize
from harness import SAMPLES, convert, one, pconv, query
from recording import need

S = 1000 * MS
SWITCH = "name=sched:sched_switch type=2 config=300"
BOTH_SILENT = [(200, 600), (200, 600)]
THROTTLE = [f"throttle pid=7 time={START + 1}", f"unthrottle pid=7 time={START + 3 * MS}"]
AUX = ["record type=70 body=0100000000000000", f"record type=11 body={'00' * 24}"]
NO_PMU = ["machine counts", "pmu name=software type=1"]


def stat(events, *readings, machine=("machine counts",), tid=7, cpu=-1):
    yield from machine
    yield from (f"event {event} period=0 ids={n}" for n, event in enumerate(events, 1))
    yield from (f"thread_map tids={tid}", f"cpu_map cpus={cpu}", "stat_config")
    for n, ms in enumerate(readings, 1):
        yield f"stat id={n} cpu={cpu} value={ms} enabled={ms * MS} running={ms * MS}"
    yield "stat_round final"


def timed(event, words=""):
    return f"{event} read=enabled,running {words}"


def on_cpus(online, ids):
    return [f"machine cpus={online}", f"event {CPU_CLOCK} period={MS} ids={ids}", *samples(100)]


# A recording, a check, and its severity and words, or None where it must stay quiet.
CASES = {
    "all accounted": (audited(0.99 * S, S), "unaccounted", "info", "99.0% of the CPU time"),
    "timer skipped": (audited(S / 2, S), "unaccounted", "warning", "stopped this virtual CPU"),
    "counters taken": (audited(S, S, S, S / 2, CYCLES), "unaccounted", "warning", "another perf"),
    "pinned out": (audited(S, S, event=CYCLES, flags=",pinned", cpu_ns=4 * S),
                   "unaccounted", "warning", "pinned event lost its counter"),
    "not inherited": (audited(S, S, flags=",-inherit", cpu_ns=4 * S),
                      "unaccounted", "warning", "the workload's children"),
    "lost": ([*audited(S / 2, S), "lost count=100"], "unaccounted", "warning", "were lost"),
    "throttled": ([*audited(S / 2, S), *THROTTLE], "unaccounted", "warning", "throttled"),
    "too heavy": (audited(S, S / 2, event=FAULTS), "unaccounted", "warning", "too high"),
    "many tasks": ([*children(200, MS, 100), run(200 * MS), update(2, 1, *[200 * MS] * 3)],
                   "unaccounted", "warning", "each task ends"),
    "paused": ([*audited(S, S, cpu_ns=4 * S), change("disabled")], "unaccounted", "info", "100.0%"),
    "whole CPUs": (audited(S, S, cpu_ns=4 * S, target=2), "unaccounted", "info", "100.0%"),
    "other core type": (
        [*(f"event {event} period={MS} ids={n}@0@7" for n, event in enumerate(HYBRID, 1)),
         *samples(100), run(S), update(2, 1, 100 * MS, S, S / 4), update(2, 2, 0, S, S * 3 / 4)],
        "unaccounted", "info", "100.0%"),
    "BPF's counts": (audited(S, 9 * S, event="name=offcpu-long type=1 config=10"),
                     "unaccounted", None, ""),
    "short tasks": (children(200, MS, 100), "short-tasks", "warning", "100 ms of their work, 50%"),
    "a pool that sleeps": (children(200, 2 * MS, 100, overlap=True), "short-tasks", None, ""),
    "short tasks, whole CPUs": (children(200, MS, 100, opened="1@0@-1"), "short-tasks", None, ""),
    "short tasks, all sampled": ([*children(200, MS, 100), run(), update(2, 1, *[101 * MS] * 3)],
                                 "short-tasks", None, ""),
    "hole": (cpus(900, 4, BOTH_SILENT, pid=7), "stalled", "warning", "no sample for 400 ms"),
    "a cgroup moves": (cpus(900, 4, [(100, 300), (500, 700)], pid=7), "stalled", None, ""),
    "recorded pause": ([*cpus(900, 4, BOTH_SILENT), run(target=2), change("disabled")],
                       "stalled", None, ""),
    "tasks ran in the hole": ([*cpus(900, 4, BOTH_SILENT), f"exit pid=9 time={START + 400 * MS}"],
                              "stalled", None, ""),
    "hole of a loss": ([*cpus(900, 4, BOTH_SILENT), "lost count=200"], "stalled", None, ""),
    "hole in user time": (cpus(900, 4, BOTH_SILENT, event=f"{CPU_CLOCK} flags=exclude_kernel"),
                          "stalled", None, ""),
    "period took the stop": ([f"event {CPU_CLOCK} freq=1000", *samples(1, f"period={600 * MS}")],
                             "stalled", "warning", "weighs 600 ms"),
    "busy kernel": (in_kernel("copy_page", 90, 100), "overhead", None, ""),
    "fast hardware": ([f"event {HYBRID[0]}", *samples(5000, step=100)], "overhead", None, ""),
    "no map": (overwritten(0, has_map=False), "overwritten", "warning", "Nothing shows"),
    "no map, no names": (overwritten(0, has_map=False), "symbols", "warning", "were overwritten"),
    "thinned": ([f"event {SWITCH} freq=499", *samples(7, "period=9")],
                "sampled-tracepoint", "warning", "7 samples stand for 63 hits"),
    "thinned to nothing": ([f"event {SWITCH} period=9999"],
                           "sampled-tracepoint", "warning", "no samples"),
    "rare enough": ([f"event {SWITCH} freq=499", *samples(7, "period=1")],
                    "sampled-tracepoint", None, ""),
    "weighs its own field": ([f"event {SWITCH} period=1", *samples(7, "period=9000")],
                             "sampled-tracepoint", None, ""),
    "failed": (audited(S, S, status=3), "workload-failed", "warning", "status 3"),
    "crashed": (audited(S, S, status=139, signal=11), "workload-failed", "warning", "signal 11"),
    "Ctrl-C": (audited(S, S, status=130, signal=2, interrupted=1), "workload-failed", None, ""),
    "nothing fired": ([f"event {SWITCH} period=1"], "few-samples", "warning", "no samples"),
    "only switches": ([f"event {SWITCH} period=1", "switch pid=7 out"], "few-samples", None, ""),
    "trace missing": ([f"event {CYCLES}", *AUX], "incomplete", "warning", "holds none of it"),
    "huge period": ([f"event {CYCLES}", *samples(1, "period=-1")],
                    "impossible-value", "warning", "1.84e+19"),
    "came online": ([*audited(S, S), change("online", 3)], "cpu-coverage", "warning", "CPU 3 came"),
    "went offline": ([*audited(S, S), change("offline", 3)], "cpu-coverage", "warning", "offline"),
    "more CPUs at the end": (on_cpus(2, "1@0@7"), "cpu-coverage", "warning", "1 of the 2 CPUs"),
    "chosen CPUs": (on_cpus(2, "1@0@-1"), "cpu-coverage", None, ""),
    "BPF follows children": (
        ["event name=offcpu-time type=1 config=10 period=1 ids=1@0@7", "fork pid=8 ppid=7 time=9"],
        "children-missed", None, ""),
    "made up for": (late_timer(100, 100, 2 * MS, "freq=1000", 2 * MS), "lost", "info", "adds to"),
    "late": (late_timer(100, 100), "lost", "warning", "fired late"),
    "no end seen": (late_timer(100, 100, exits=False), "lost", "error", "or the buffer stayed"),
    "no room": (late_timer(100, 100, MS), "lost", "error", "was full when"),
    "many CPUs lose": (
        [f"event {CYCLES} ids=" + ",".join(f"{n}@{n}@7" for n in range(1, 6)), *samples(9),
         *(f"lost id={n} count={n}" for n in range(1, 6))],
        "lost", "error", "2 lost 2 (100.0%) and"),
    "member throttles": (
        [f"event {CYCLES}", "event name=fast type=0 config=1 member", *THROTTLE,
         *samples(50, "id=2")], "throttled", "warning", "fast was throttled once in 50 samples"),
    "unsupported": (stat([timed(CPU_CLOCK), timed(CYCLES)], 9), "not-counted", "info", "support"),
    "unsupported group": (
        stat([timed(CPU_CLOCK), timed(CYCLES), timed(CYCLES, "member")], 9, machine=NO_PMU),
        "not-counted", "info", "support"),
    "counted by BPF": (stat([timed(CPU_CLOCK), FAULTS], 9), "not-counted", "error", "BPF"),
    "one empty cgroup": (stat([timed(CPU_CLOCK)] * 2, 9, 0, tid=-1, cpu=0),
                         "not-counted", "info", "cgroup"),
    "only an empty cgroup": (stat([timed(CPU_CLOCK)], 0, tid=-1, cpu=0),
                             "not-counted", "warning", "cgroup"),
    "asleep": (counts([CPU_CLOCK], [(0, 0, 0)]), "not-counted", None, ""),
}


@pytest.mark.parametrize("name", CASES)
def test_finding(tmp_path, name):
    lines, check_id, severity, words = CASES[name]
    rows = check(synthesize(tmp_path / "a.data", lines), "--symfs", tmp_path)
    rows = [row for row in rows if row["check"] == check_id]
    assert {row["severity"] for row in rows} == {severity} - {None}, rows
    for row in rows:
        assert words in f"{row['message']} {row['cause']} {row['advice']}"
        assert row["spoils"] or severity == "info"


def test_health_has_the_figure_only_where_it_is_known(tmp_path):
    made = convert(synthesize(tmp_path / "a.data", audited(0.9 * S, S)), tmp_path / "a.db")
    assert one(made, "SELECT accounted_percent FROM health") == pytest.approx(90)
    by_perf = convert(SAMPLES / "plain-6.1.data", tmp_path / "b.db", "--no-symbols")
    assert query(by_perf, "SELECT accounted_percent FROM health") == [(None,)]


@pytest.mark.parametrize("age_s, forked, entries, expected", [
    (0, True, ["a", "a"], []),
    (60, True, ["a"], [("warning", "before the recording began")]),
    (60, False, ["a"], [("info", "before the recording began")]),
    (0, True, ["a", "b"], [("warning", "1 of the 1 sampled addresses")]),
])
def test_doubtful_perf_map(tmp_path, age_s, forked, entries, expected):
    began = 1_700_000_000
    path = tmp_path / "perf-7.map"
    path.write_text("".join(f"1000 100 {name}\n" for name in entries))
    os.utime(path, (began - age_s, began - age_s))
    lines = [f"machine wall={began * S} clock={START}", f"event {CYCLES}",
             *[f"fork pid=7 ppid=1 time={START - 1}"] * forked,
             "mmap pid=7 start=0x1000 size=0x1000 path=//anon " + forked * f"time={START}",
             *samples(100, "ip=0x1010", start=START + 1)]
    rows = check(synthesize(tmp_path / "a.data", lines), "--symfs", tmp_path)
    assert [row["severity"] for row in rows] == [severity for severity, _ in expected]
    assert all(words in row["message"] for row, (_, words) in zip(rows, expected))


def test_a_real_script_that_fails_and_is_missed(tmp_path):
    need()
    script = "i=0; while [ $i -lt 150 ]; do /bin/true; i=$((i + 1)); done; exit 3"
    # The period outlasts the script, so no timer lands anywhere.
    pconv("record", "-e", "cpu-clock", "-c", 100 * S, "-o", tmp_path / "a.data", "--", "sh", "-c",
          script, status=3)
    rows = {row["check"]: row for row in check(tmp_path / "a.data")}
    assert rows["workload-failed"]["severity"] == "warning"
    assert "account for 0.0% of the CPU time" in rows["unaccounted"]["message"]
    assert rows["short-tasks"]["message"].startswith("150 tasks began and ended")
