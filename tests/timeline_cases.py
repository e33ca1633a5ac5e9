"""Recordings for the timeline exports, which both the quick tests and the real viewers read."""

import random

from harness import ROOT, SAMPLES, convert, pconv, query, synthesize
from scheduler import Simulation
from tracing import Trace

CALLS = SAMPLES / "callgraph-fp-6.1.data"
HOGS = ROOT / "tests" / "fixtures" / "sched-hogs.data.gz"
THROTTLED = SAMPLES / "group-throttled-6.1.data"
LOSSY = SAMPLES / "lost-6.1.data"
KNOWN_STATES = """SELECT tid, state, start_ts, end_ts FROM thread_state
                  WHERE tid > 0 AND state <> 'unknown'"""
WHOLE_SPANS = "SELECT tid, name, start_ts, end_ts FROM span WHERE duration_ns IS NOT NULL"


def exported(database, form, *flags):
    path = database.with_suffix("." + form)
    pconv("export", database, "--to", form, "-o", path, *flags)
    return path


def converted(recording, directory):
    return convert(recording, directory / "made.db", "--symfs", SAMPLES / "symfs")


def scheduled(directory, seed, has_loss=False):
    simulation = Simulation(seed)
    script = simulation.with_a_loss() if has_loss else simulation.script()
    return synthesize(directory, script, "--no-symbols")


def with_spans(directory, seed=1):
    """Two threads in which a probed function recurs and makes system calls; one has no end."""
    enter, leave = "raw_syscalls:sys_enter", "raw_syscalls:sys_exit"
    probe, back = "probe_app:walk", "probe_app:walk__return"
    trace = Trace({enter: ["long id", "unsigned long args[6]"], leave: ["long id", "long ret"],
                   probe: ["unsigned long __probe_ip"],
                   back: ["unsigned long __probe_func", "unsigned long __probe_ret_ip"]})
    chance, depths = random.Random(seed), {7: 0, 8: 0}
    for time in range(100, 4000, 20):
        tid = chance.choice([7, 8])
        step = chance.choice(["call", "in", "out"] if depths[tid] else ["call", "in"])
        if step == "call":
            trace.hit(enter, time, 0, [0] * 6, tid=tid)
            trace.hit(leave, time + chance.randint(1, 19), 0, chance.choice([5, -2]), tid=tid)
        elif step == "in":
            trace.hit(probe, time, 0x1000, tid=tid)
        else:
            trace.hit(back, time, 0x1000, 0x2000, tid=tid)
        depths[tid] += {"call": 0, "in": 1, "out": -1}[step]
    trace.hit(enter, 5000, 1, [0] * 6)
    return trace.convert(directory)


def joined(states):
    """(tid, state, start, end) in order, without empty rows, and with equal neighbours as one."""
    rows = []
    for tid, state, start, end in sorted(states, key=lambda row: (row[0], row[2], row[3])):
        if end <= start:
            continue
        if rows and rows[-1][:2] == (tid, state) and rows[-1][3] == start:
            start = rows.pop()[2]
        rows.append((tid, state, start, end))
    return rows


def wakeups(database):
    """(time, woken, waker): an interrupt is the waker 0."""
    return sorted(query(database, """
        SELECT s.end_ts, s.tid, coalesce(s.waker_tid, 0) FROM thread_state s
        WHERE s.woken_by IS NOT NULL AND s.tid > 0 AND EXISTS (
          SELECT 1 FROM thread_state WHERE thread_id = s.thread_id AND start_ts = s.end_ts
                                       AND state IN ('runnable', 'running'))"""))


def folded(database, *flags):
    """The weight of each stack, without the thread's name."""
    stacks = {}
    for line in pconv("export", database, "--to", "folded", *flags).stdout.splitlines():
        names, _, weight = line.rpartition(" ")
        stack = tuple(names.split(";")[1:]) or ("[unknown]",)
        stacks[stack] = stacks.get(stack, 0) + int(weight)
    return stacks
