"""A recording on each side of every threshold, and proof that moving it changes a verdict."""

import re
import sqlite3
from contextlib import closing
from math import sqrt

import pytest

from check_recordings import (CPU_CLOCK, CYCLES, FAULTS, HYBRID, INSTRUCTIONS, MS, ON_EXEC, START,
                              TASK_CLOCK, audited, children, counts, cpus, group, in_kernel,
                              late_timer, overwritten, samples)
from findings import synthesize
from harness import ROOT, pconv

S = 1000 * MS
USER = ",exclude_kernel"
OK, NOTE, WARN, FAIL = None, "info", "warning", "error"


def across_throttles(leader, member, ratio, release):
    return group(leader, member, [(MS, MS, 0), (MS, round(ratio * MS), 1)] * 20, release)


def bursts(crossings, faults, clean, stopped=3):
    steps = [(MS, round(faults), stopped)] * crossings + [(MS, 10_000, 0)] * round(clean)
    return group(CPU_CLOCK, FAULTS, steps)


def twins_apart(deviations):
    extra = deviations * (deviations + sqrt(deviations**2 + 40_000)) / 2
    return group(FAULTS, FAULTS, [(10_000, 10_000 + round(extra), 0)])


def task_clock_jumps(ms, value):
    return group(TASK_CLOCK, TASK_CLOCK, [(0, 0, 0), (round(value), round(value), ms - 2)], "7.3.0")


def counted(events, *readings):
    return counts(events, readings)


def ran(share, verb):
    times = f"time={START} enabled={S} running={round(share * S)}"
    return [f"event {CYCLES} read=enabled,running,id ids=1@0@7", f"{verb} pid=7 values=5@1 {times}"]


def throttles(count, ns, span_ns=S):
    yield f"event {CYCLES}"
    yield from samples(1000, step=span_ns / 999)
    for start in range(START + 1, START + count * 20 * MS, 20 * MS):
        yield from (f"throttle pid=7 time={start}", f"unthrottle pid=7 time={start + round(ns)}")


def rare_event_loses(count):
    return [f"event {CYCLES}", f"event {FAULTS}", *samples(600), *samples(20, "id=2"),
            f"lost_samples id=2 count={count}"]


def read_clock(deltas, period=MS, flags="inherit"):
    yield f"event {CPU_CLOCK} period={round(period)} read=id ids=1@0@7 flags={flags}"
    now = 0
    for delta in deltas:
        now += round(delta)
        yield f"sample pid=7 time={START + now} values={now}@1"


def unplugged(span_ms, period_ms, gap_ms):
    return cpus(span_ms, period_ms, [(), (span_ms - gap_ms, span_ms + 1)])


def cycles_unplugged(rate, idle_share):
    yield f"event {CYCLES} period={MS} read=enabled,running,id ids=1@0@-1,2@1@-1"
    for ms in range(1, 301):
        for cpu in range(1 + (ms <= 100)):
            pid = 0 if not cpu and ms <= round(400 * idle_share) else 7
            yield (f"sample id={cpu + 1} cpu={cpu} pid={pid} time={START + ms * MS} "
                   f"enabled={ms * MS} running={ms * MS} "
                   f"values={round(ms * MS * rate**cpu)}@{cpu + 1}")


def counted_cpus(elapsed_ms, *enabled_ms):
    numbers, ids = (",".join(str(first + n) for n in range(len(enabled_ms))) for first in (0, 1))
    yield from ("machine counts", f"event {CYCLES} period=0 read=enabled,running ids={ids}")
    yield from ("thread_map tids=-1", f"cpu_map cpus={numbers}")
    for cpu, ms in enumerate(enabled_ms):
        times = f"enabled={round(ms * MS)} running={round(ms * MS)}"
        yield f"stat id={cpu + 1} cpu={cpu} value=5 {times}"
    yield f"stat_round final elapsed={round(elapsed_ms * MS)}"


def cut_stacks(share):
    deep = "chain=user," + ",".join(["0x1000"] * 127)
    return [f"event {CYCLES} fields=callchain", *samples(100 * share, f"ip=0x1000 {deep}"),
            *samples(100 - 100 * share, "ip=0x1000 chain=user,0x1000", start=2 * START)]


def cut_side_stacks(count):
    deep = "chain=user," + ",".join(["0x1000"] * 127)
    return [f"event {CYCLES} fields=callchain", f"event {FAULTS} fields=callchain",
            *samples(500, "id=1 ip=0x1000 chain=user,0x1000"),
            *samples(count, f"id=2 ip=0x1000 {deep}", start=2 * START)]


def paced(count, ns):
    return [f"event {FAULTS} period=1", *samples(count, step=ns)]


def sparse_with_hole(share):
    yield f"event {CPU_CLOCK} period={MS} ids=1@0@-1"
    yield from samples(100, step=MS / share) + samples(100, step=MS / share, start=2 * START)


# For each check: a threshold, a value below and one above it, the worst severity at each,
# and a recording that measures that value.
CASES = {
    "cpu-coverage": [
        ("gap_share", 0.19, 0.21, OK, WARN, lambda x: unplugged(1000, 10, 1000 * x)),
        ("long_gap_ns", 0.95e9, 1.05e9, OK, WARN, lambda x: unplugged(8000, 50, x / MS)),
        ("least_gap_ns", 48e6, 52e6, OK, WARN, lambda x: unplugged(200, 2, x / MS)),
        ("least_periods", 9.5, 10.5, OK, WARN, lambda x: unplugged(500, 20, 20 * x)),
        ("steady_factor", 1.019, 1.021, WARN, OK, lambda x: cycles_unplugged(x, 0.5)),
        ("idle_share", 0.095, 0.105, OK, WARN, lambda x: cycles_unplugged(1, x)),
        ("gap_share", 0.19, 0.21, OK, WARN, lambda x: counted_cpus(1000, 1000, 1000 - 1000 * x)),
        ("least_gap_ns", 48e6, 52e6, WARN, OK, lambda x: counted_cpus(1000 + x / MS, 1000, 300)),
        ("lost_share", 0.48, 0.52, WARN, OK,
         lambda x: [*unplugged(1000, 10, 500), f"lost id=2 count={round(50 * x)}"]),
        ("whole_share", 0.45, 0.55, OK, WARN,
         lambda x: counted_cpus(1000, *(1000 if n < round(20 * x) else 300 for n in range(20)))),
    ],
    "few-samples": [
        ("least_samples", 99, 100, NOTE, OK, lambda x: [f"event {CYCLES}", *samples(x)]),
    ],
    "group-divergence": [
        ("like_factor", 1.14, 1.16, OK, FAIL,
         lambda x: across_throttles(CPU_CLOCK, CPU_CLOCK, 2 * x, "7.3.0")),
        ("unlike_factor", 1.48, 1.52, OK, FAIL,
         lambda x: across_throttles(CYCLES, INSTRUCTIONS, 2 * x, "7.3.0")),
        ("prone_factor", 1.045, 1.055, OK, FAIL,
         lambda x: across_throttles(CYCLES, INSTRUCTIONS, x, "6.15.0")),
        ("fixed_kernel", 1.95, 2.05, OK, FAIL,
         lambda x: across_throttles(CYCLES, INSTRUCTIONS, 1.5 * x, "6.16.0")),
        ("unlike_intervals", 7, 8, OK, FAIL, lambda x: bursts(x, 90_000, 50)),
        ("stopped_share", 0.019, 0.021, OK, FAIL, lambda x: bursts(8, 90_000, 8 / x - 14, 1)),
        ("like_error", 0.019, 0.021, OK, FAIL,
         lambda x: group(CYCLES, CYCLES, [(MS, round(MS + MS * x), 0)] * 20)),
        ("unlike_error", 0.048, 0.052, OK, FAIL, lambda x: bursts(10, 10_000 * (1 + 20 * x), 190)),
        ("deviations", 5.8, 6.2, OK, FAIL, twins_apart),
    ],
    "impossible-value": [
        ("clock_factor", 1.48, 1.52, OK, FAIL,
         lambda x: counted([CPU_CLOCK], (x * S + 20 * MS, 1000, 1000))),
        ("clock_slack_ns", 19e6, 21e6, OK, FAIL,
         lambda x: counted([CPU_CLOCK], (3 * MS + x, 2, 2))),
        ("jump_factor", 1.09, 1.11, OK, FAIL, lambda x: task_clock_jumps(1000, x * S + 2 * MS)),
        ("jump_slack_ns", 1.9e6, 2.1e6, OK, FAIL, lambda x: task_clock_jumps(10, 11 * MS + x)),
        ("least_ns_per_event", 9.5, 10.5, FAIL, OK,
         lambda x: counted([FAULTS], (S / x + 1000, 1000, 1000))),
        ("least_events", 950, 1050, OK, FAIL, lambda x: counted([FAULTS], (100_000 + x, 1, 1))),
        ("most_per_second", 0.95e12, 1.05e12, OK, WARN,
         lambda x: [f"event {CYCLES} freq=4000", *samples(1, f"period={round(x / 4000)}")]),
    ],
    "lost": [
        ("error_share", 0.048, 0.052, WARN, FAIL,
         lambda x: [f"event {CYCLES}", *samples(500 - 500 * x), f"lost count={round(500 * x)}"]),
        ("least_of_event", 19, 20, WARN, FAIL, rare_event_loses),
        ("late_share", 0.008, 0.012, NOTE, WARN, lambda x: late_timer(500 - 500 * x, 500 * x)),
        ("explained_share", 0.78, 0.82, WARN, NOTE,
         lambda x: late_timer(100, 100, 3 * MS, "freq=1000", MS + MS * x)),
        ("explained_share", 0.78, 0.82, FAIL, WARN, lambda x: late_timer(100, 100, MS + MS * x)),
    ],
    "low-coverage": [
        ("info_share", 0.49, 0.51, NOTE, OK, lambda x: read_clock([MS / x] * 20)),
        ("warning_share", 0.29, 0.31, WARN, NOTE, lambda x: read_clock([MS / x] * 20)),
        ("least_readings", 9, 10, OK, WARN, lambda x: read_clock([10 * MS] * (x + 1))),
        ("short_period_ns", 48e3, 52e3, WARN, NOTE, lambda x: read_clock([2.5 * x] * 20, x)),
        ("timer_floor_ns", 9999, 10000, WARN, NOTE,
         lambda x: [f"event {CPU_CLOCK} period={x}", *samples(5)]),
    ],
    "multiplexed": [
        ("stat_share", 0.945, 0.955, WARN, OK, lambda x: counted([CYCLES], (5, 1000, 1000 * x))),
        ("reading_share", 0.89, 0.91, WARN, OK, lambda x: ran(x, "sample")),
        ("read_share", 0.59, 0.61, WARN, OK, lambda x: ran(x, "read")),
        ("always_fit", 2, 3, OK, NOTE, lambda x: [f"event {CYCLES}"] * x + samples(1)),
    ],
    "not-counted": [
        ("twin_samples", 19, 20, OK, WARN,
         lambda x: [f"event {CYCLES} flags=pinned", f"event {CYCLES}", *samples(x)]),
    ],
    "overhead": [
        ("warning_share", 0.24, 0.26, NOTE, WARN,
         lambda x: in_kernel("perf_tp_event", 100 * x, 100)),
        ("info_share", 0.048, 0.052, OK, NOTE, lambda x: in_kernel("perf_tp_event", 500 * x, 500)),
        ("least_samples", 19, 20, OK, WARN, lambda x: in_kernel("perf_tp_event", x, 30)),
        ("warning_ns", 1900, 2100, WARN, NOTE, lambda x: paced(5000, x)),
        ("info_ns", 9500, 10500, NOTE, OK, lambda x: paced(5000, x)),
        ("least_paced", 4999, 5000, OK, WARN, lambda x: paced(x, 1000)),
    ],
    "overwritten": [
        ("late_share", 0.095, 0.105, NOTE, WARN, lambda x: overwritten(1000 * x)),
        ("least_samples", 19, 20, NOTE, WARN, lambda x: overwritten(500, x)),
    ],
    "short-tasks": [
        ("least_tasks", 19, 20, OK, WARN, lambda x: children(x, MS, 10)),
        ("warning_share", 0.14, 0.16, NOTE, WARN, lambda x: children(40, MS, 20 / x - 20)),
        ("info_share", 0.028, 0.032, OK, NOTE, lambda x: children(20, MS, 10 / x - 10)),
        ("brief_periods", 19, 21, WARN, OK, lambda x: children(20, x * MS, 10, are_threads=True)),
        # 30 processes that cost x are 15% of the whole, beside 17 samples that weigh 10 x.
        ("process_ns", 0.47e6, 0.53e6, WARN, NOTE,
         lambda x: children(30, S, 17, period=round(10 * x))),
    ],
    "stacks": [
        ("info_share", 0.04, 0.06, OK, NOTE, cut_stacks),
        ("warning_share", 0.24, 0.26, NOTE, WARN, cut_stacks),
        ("few_samples", 18, 22, NOTE, WARN, cut_side_stacks),
    ],
    "stalled": [
        ("least_ns", 95e6, 105e6, OK, WARN, lambda x: read_clock([MS, x, MS])),
        ("least_ns", 95e6, 105e6, OK, WARN, lambda x: cpus(500, 5, [(), (100, 100 + x / MS)])),
        ("least_periods", 9.5, 10.5, OK, WARN, lambda x: read_clock([MS, x * 20 * MS], 20 * MS)),
        ("warning_share", 0.048, 0.052, NOTE, WARN,
         lambda x: read_clock([200 * MS / x - 200 * MS, 200 * MS])),
        ("unseen_periods", 1.9, 2.1, WARN, OK,
         lambda x: [*cpus(900, 4, [(200, 600)] * 2),
                    f"exit pid=9 time={START + round((200 + 4 * x) * MS)}"]),
        ("busy_share", 0.48, 0.52, OK, WARN, sparse_with_hole),
    ],
    "symbols": [
        ("info_share", 0.04, 0.06, OK, NOTE, lambda x: in_kernel("work", 100 - 100 * x, 100)),
        ("warning_share", 0.24, 0.26, NOTE, WARN, lambda x: in_kernel("work", 100 - 100 * x, 100)),
    ],
    "throttled": [
        ("negligible_share", 0.0095, 0.0105, NOTE, WARN, lambda x: throttles(2, x * S / 2)),
        ("negligible_share", 0.009, 0.011, NOTE, WARN, lambda x: throttles(round(1000 * x), 100)),
        ("tick_ns", 9.5e6, 10.5e6, WARN, NOTE, lambda x: throttles(1, 500 * MS, 100 * x)),
    ],
    "time-accounting": [
        ("exec_share", 0.0095, 0.0105, OK, FAIL,
         lambda x: counted(ON_EXEC, (5, 1000, 500), (5, 1000 - 1000 * x, 500))),
        ("exec_slack_ns", 95e3, 105e3, OK, FAIL,
         lambda x: counted(ON_EXEC, (5, 1, 0.5), (5, 1 - x / MS, 0.5))),
        ("ioctl_share", 0.048, 0.052, OK, FAIL,
         lambda x: counted([CYCLES, FAULTS], (5, 9000, 500), (5, 9000 - 9000 * x, 500))),
        ("ioctl_slack_ns", 48e6, 52e6, OK, FAIL,
         lambda x: counted([CYCLES, FAULTS], (5, 200, 50), (5, 200 - x / MS, 50))),
        ("most_shares", 1.04, 1.06, OK, FAIL,
         lambda x: counted(HYBRID, (5, 1000, 600), (5, 1000, 1000 * x - 600))),
    ],
    "unaccounted": [
        ("sampled_share", 0.84, 0.86, WARN, NOTE, lambda x: audited(x * S, S)),
        ("running_share", 0.89, 0.91, WARN, NOTE, lambda x: audited(S, S, S, x * S, CYCLES)),
        ("enabled_share", 0.49, 0.51, WARN, NOTE, lambda x: audited(S, S, cpu_ns=S / x)),
        ("least_ns", 19e6, 21e6, NOTE, WARN, lambda x: audited(10 * MS, 10 * MS + x)),
        ("least_events", 95, 105, NOTE, WARN, lambda x: audited(100, 102 + x, S, event=FAULTS)),
        ("spare_periods", 1.9, 2.1, NOTE, WARN,
         lambda x: audited(2 * S, (2 + x) * S + 20 * MS, count=2)),
        ("split_noise_ns", 38e6, 42e6, NOTE, WARN,
         lambda x: audited(S - sqrt(x * S), S, flags=USER)),
    ],
    "user-only": [
        ("warning_share", 0.49, 0.51, NOTE, WARN,
         lambda x: audited(S, S, flags=USER, system_ns=x * S)),
        ("negligible_share", 0.048, 0.052, OK, NOTE,
         lambda x: audited(S, S, flags=USER, system_ns=x * S)),
        ("least_ns", 48e6, 52e6, NOTE, WARN, lambda x: audited(x, x, flags=USER, system_ns=x)),
        ("read_share", 0.69, 0.71, NOTE, WARN,
         lambda x: read_clock([MS / (1 - x)] * 50, flags="exclude_kernel")),
    ],
}
ALL = [(check, *case) for check, cases in CASES.items() for case in cases]
NUMBER = r"(?<![\w.])\d[\d.e]*"


def sql_of(check):
    return (ROOT / "analyze" / "checks" / f"{check}.sql").read_text()


def thresholds_of(sql):
    found = re.search(r"threshold AS \(\s*SELECT (.*?)\)", re.sub("--.*", "", sql), re.S)
    return {name: float(value)
            for value, name in re.findall(rf"({NUMBER}) AS (\w+)", found[1] if found else "")}


@pytest.fixture(scope="module")
def database(tmp_path_factory):
    """The nth case has the recordings 2n + 1 and 2n + 2."""
    folder = tmp_path_factory.mktemp("thresholds")
    paths = []
    for *_, low, high, _, _, lines in ALL:
        for value in (low, high):
            own = f"comm pid=1 name=case{len(paths)}"  # or equal files would become one recording
            paths.append(synthesize(folder / f"{len(paths)}.data", [*lines(value), own]))
    pconv("convert", *paths, "-o", folder / "all.db", "--symfs", folder)
    with closing(sqlite3.connect(folder / "all.db")) as db:
        yield db


def worst(rows, number):
    order = [OK, NOTE, WARN, FAIL]
    return [max((row[1] for row in rows if row[0] == recording), key=order.index, default=OK)
            for recording in (2 * number + 1, 2 * number + 2)]


def test_every_threshold_has_a_case():
    assert {(check, name) for check, name, *_ in ALL} == {
        (path.stem, name) for path in (ROOT / "analyze" / "checks").glob("*.sql")
        for name in thresholds_of(path.read_text())}


@pytest.mark.parametrize("number", range(len(ALL)), ids=[f"{case[0]}:{case[1]}" for case in ALL])
def test_threshold(database, number):
    check, name, low, high, below, above, _ = ALL[number]
    stored = 'SELECT recording_id, severity FROM finding WHERE "check" = ?'
    assert worst(database.execute(stored, [check]).fetchall(), number) == [below, above]
    sql = sql_of(check)
    assert low <= thresholds_of(sql)[name] <= high
    for moved in (2 * low - high, 2 * high - low):
        changed = re.sub(rf"{NUMBER} AS {name}\b", f"{moved} AS {name}", sql)
        assert worst(database.execute(changed).fetchall(), number) != [below, above], moved
