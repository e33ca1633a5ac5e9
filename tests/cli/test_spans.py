"""The span view, and pconv spans."""

import lzma
import math
import random
import re
import sqlite3
from collections import Counter, defaultdict
from contextlib import closing

import pytest

from harness import ROOT, SAMPLES, one, pconv, pconv_json, query, synthesize
from recording import database_of, need
from tracing import Trace
from workloads import perf, require

ENTER, EXIT = "raw_syscalls:sys_enter", "raw_syscalls:sys_exit"
RAW = {ENTER: ["long id", "unsigned long args[6]"], EXIT: ["long id", "long ret"]}
NAMED = {"syscalls:sys_enter_newfstat": ["int __syscall_nr"],
         "syscalls:sys_exit_newfstat": ["int __syscall_nr", "long ret"]}
PROBE, RETURN = "probe_app:walk", "probe_app:walk__return"
READ, WRITE, EXECVE, FUTEX = 0, 1, 59, 202
TIMES = "SELECT name, start_ts, end_ts, duration_ns FROM span ORDER BY coalesce(start_ts, end_ts)"


def enter(trace, time, number, *args, **where):
    trace.hit(ENTER, time, number, [*args, *[0] * (6 - len(args))], **where)


def call(trace, start, end, number, *args, result=0, **where):
    enter(trace, start, number, *args, **where)
    trace.hit(EXIT, end, number, result, **where)


@pytest.mark.parametrize("arch, vdso, number, name, error", [
    ("x86_64", 0x7fff00000000, 257, "openat", "ENOSYS"),
    ("x86_64", 0xf7f00000, 295, "openat", "ENOSYS"),
    ("x86_64", 0xf7f00000, 0x40000000 + 257, "openat", "ENOSYS"),
    ("i686", 0xb7f00000, 359, "socket", "ENOSYS"),
    ("aarch64", 0xffff80000000, 56, "openat", "ENOSYS"),
    ("aarch64", 0xf7f00000, 322, "openat", "ENOSYS"),
    ("armv7l", 0xb6f00000, 322, "openat", "ENOSYS"),
    ("ppc64le", 0x7fff00000000, 286, "openat", "ENOSYS"),
    ("s390x", 0x3ff00000000, 288, "openat", "ENOSYS"),
    ("riscv64", 0x3f00000000, 56, "openat", "ENOSYS"),
    ("mips64", 0xff00000000, 5247, "openat", "errno_38"),
    ("x86_64", 0x7fff00000000, 9999, "syscall_9999", "ENOSYS"),
    ("sparc64", 0x7fff00000000, 284, "syscall_284", "errno_38"),
])
def test_names_are_those_of_the_recorded_task(tmp_path, arch, vdso, number, name, error):
    trace = Trace(RAW, arch)
    trace.add("mmap pid=7 time=1 start=0x7fffffffe000 size=4096 path=//anon")  # exec's first stack
    trace.add("mmap pid=7 time=1 start=0x400000 size=4096 path=/app")
    trace.add(f"mmap pid=7 time=1 start={vdso} size=4096 path=[vdso]")
    trace.add("fork pid=8 ppid=7 time=2")
    call(trace, 10, 20, number, result=-38)
    call(trace, 30, 40, number, result=-38, pid=8)
    assert query(trace.convert(tmp_path), "SELECT name, error FROM span") == [(name, error)] * 2


def test_calls_that_end_oddly(tmp_path):
    trace = Trace(RAW)
    trace.hit(EXIT, 5, READ, 0)
    call(trace, 10, 20, READ, result=-512)
    call(trace, 30, 40, 9, result=-4096)  # a high address, and no error
    enter(trace, 50, 15)
    trace.hit(EXIT, 55, -1, -4)  # sigreturn gives the interrupted call's result
    enter(trace, 60, 322)
    trace.hit(EXIT, 70, EXECVE, 0)
    enter(trace, 80, READ)
    trace.hit(EXIT, 85, WRITE, 0)
    enter(trace, 90, 231)
    trace.add("exit pid=7 time=91")
    trace.add("fork pid=7 ppid=1 time=95")
    trace.hit(EXIT, 99, 231, 0)
    db = trace.convert(tmp_path)
    assert query(db, TIMES) == [
        ("read", None, 5, None), ("read", 10, 20, 10), ("mmap", 30, 40, 10),
        ("rt_sigreturn", 50, 55, 5), ("execveat", 60, 70, 10), ("read", 80, None, None),
        ("write", None, 85, None), ("exit_group", 90, None, None), ("exit_group", None, 99, None)]
    assert query(db, "SELECT error FROM span WHERE error NOT NULL") == [("ERESTARTSYS",)]
    assert "5 unmatched" in pconv("spans", db).stderr


def test_no_span_reaches_across_a_loss(tmp_path):
    trace = Trace(RAW)
    enter(trace, 10, READ)
    trace.add("lost time=15 count=2")
    trace.hit(EXIT, 20, READ, 0)
    enter(trace, 30, READ, cpu=0)
    trace.hit(EXIT, 40, READ, 0, cpu=1)
    trace.add("lost time=45 count=2 cpu=0")  # reported only after the end on another CPU
    enter(trace, 50, READ, cpu=0)
    trace.hit(EXIT, 60, READ, 0, cpu=1)
    call(trace, 70, 80, WRITE, cpu=0)
    trace.add("lost time=90 count=2 cpu=0")
    assert query(trace.convert(tmp_path), TIMES) == [
        ("read", 10, None, None), ("read", None, 20, None), ("read", 30, None, None),
        ("read", None, 40, None), ("read", 50, 60, 10), ("write", 70, 80, 10)]


@pytest.mark.parametrize("online, is_doubtful", [(1, False), (2, True)])
def test_a_recording_of_some_cpus_draws_a_warning(tmp_path, online, is_doubtful):
    trace = Trace(RAW)
    trace.lines[0] += f" cpus={online}"
    for number in 1, 2:
        trace.lines[number] += f" ids={number}@0@-1"
    call(trace, 10, 20, READ)
    assert ("only some CPUs" in pconv("spans", trace.convert(tmp_path)).stderr) == is_doubtful


def test_a_loss_that_only_the_closing_total_shows(tmp_path):
    trace = Trace(RAW)
    enter(trace, 30, READ, cpu=0)
    trace.hit(EXIT, 40, READ, 0, cpu=1)
    trace.add("lost_samples count=2")
    assert query(trace.convert(tmp_path), "SELECT duration_ns FROM span") == [(None,), (None,)]


@pytest.mark.parametrize("form", [(), ("--pipe",)])
@pytest.mark.parametrize("formats", [NAMED, {**NAMED, **RAW}])
def test_a_call_counts_once_whichever_events_saw_it(tmp_path, formats, form):
    trace = Trace(formats)
    if ENTER in formats:
        enter(trace, 10, 5)
    trace.hit("syscalls:sys_enter_newfstat", 10, 5)
    trace.hit("syscalls:sys_exit_newfstat", 30, 5, -9)
    if ENTER in formats:
        trace.hit(EXIT, 30, 5, -9)
    assert query(trace.convert(tmp_path, form=form),
                 "SELECT name, duration_ns, error FROM span") == [("fstat", 20, "EBADF")]


def test_futex_waits_are_told_from_wakes(tmp_path):
    trace = Trace(RAW)
    call(trace, 10, 20, FUTEX, 0x1000, 128, result=-110)
    call(trace, 30, 35, FUTEX, 0x1000, 129)
    call(trace, 40, 70, FUTEX, 0x2000, 393)
    call(trace, 80, 90, READ, 0x1000, 0)
    db = trace.convert(tmp_path)
    assert query(db, "SELECT name, object, duration_ns, error FROM span WHERE kind = 'futex'") == [
        ("FUTEX_WAIT", 0x1000, 10, "ETIMEDOUT"), ("FUTEX_WAIT_BITSET", 0x2000, 30, None)]
    assert one(db, "SELECT count(*) FROM span WHERE name = 'futex'") == 3


def test_kernel_locks(tmp_path):
    begin, end = "lock:contention_begin", "lock:contention_end"
    trace = Trace({begin: ["unsigned long lock_addr", "unsigned int flags"],
                   end: ["unsigned long lock_addr", "int ret"]})
    trace.hit(begin, 10, 0xa, 33)  # a mutex spins, takes its inner lock, and then sleeps
    trace.hit(begin, 12, 0xb, 1)
    trace.hit(end, 13, 0xb, 0)
    trace.hit(begin, 15, 0xa, 32)
    trace.hit(end, 50, 0xa, 0)
    for event, time, cpu in (begin, 60, 0), (begin, 61, 1), (end, 62, 0), (end, 69, 1):
        trace.hit(event, time, 0xc, 3 * (event == begin), pid=0, cpu=cpu)
    assert query(trace.convert(tmp_path), TIMES) == [
        ("mutex", 10, 50, 40), ("spinlock", 12, 13, 1), ("rwlock:R", 60, 62, 2),
        ("rwlock:R", 61, 69, 8)]


def test_block_requests_end_in_any_thread(tmp_path):
    issue, complete = "block:block_rq_issue", "block:block_rq_complete"
    fields = ["unsigned int dev", "long sector", "char rwbs[8]"]
    trace, disk = Trace({issue: fields, complete: [*fields, "int error"]}), 259 << 20 | 1
    trace.hit(issue, 10, disk, 8, b"RA")
    trace.hit(issue, 11, disk + 1, 8, b"WS")
    trace.hit(issue, 12, disk, 0, b"FF")
    trace.hit(complete, 20, disk + 1, 8, b"WS", -5, pid=0, cpu=1)
    trace.hit(complete, 21, disk, -1, b"FF", 0, pid=0)
    trace.hit(complete, 30, disk, 8, b"RA", 0, pid=9)
    for event, time in (issue, 40), (issue, 41), (complete, 42), (complete, 43):
        trace.hit(event, time, disk, 16, b"R", 0)  # either may have ended first
    assert query(trace.convert(tmp_path), """SELECT name, pid, duration_ns, error FROM span
                                             WHERE duration_ns ORDER BY start_ts""") == [
        ("read:259,1", 7, 20, None), ("write:259,2", 7, 9, "EIO"), ("flush:259,1", 7, 9, None)]


def test_recursion_counts_once_in_the_total(tmp_path):
    trace = Trace({PROBE: [], RETURN: []})
    trace.hit(PROBE, 5)  # left by longjmp()
    for time, event in enumerate([PROBE, PROBE, RETURN, PROBE, PROBE, RETURN, RETURN, RETURN], 1):
        trace.hit(event, time * 10)
    assert pconv_json("spans", trace.convert(tmp_path)) == [
        {"kind": "function", "name": "walk", "calls": 4, "errors": None, "total_ns": 70,
         "p50_ns": 10, "p99_ns": 70, "max_ns": 70, "unmatched": 1}]


def test_recursion_deeper_than_the_kernel_follows(tmp_path):
    trace = Trace({PROBE: [], RETURN: []})
    for depth in range(70):
        trace.hit(PROBE, 1 + depth)
    for depth in reversed(range(64)):
        trace.hit(RETURN, 999 - depth)
    spans = query(trace.convert(tmp_path), "SELECT start_ts, end_ts FROM span WHERE duration_ns")
    assert (1, 999) in spans and all(start + end == 1000 for start, end in spans)


def test_uprobes_pair_across_copies_and_leave_out_strangers(tmp_path):
    name = "probe_app:ns::f"
    db = synthesize(tmp_path, "pmu name=uprobe type=8\n" + "".join(
        f"event name={event} type=8 period=1\n" for event in [name, name + "__return"] * 2) + """
        comm pid=7 time=1 name=app
        sample id=1 pid=7 time=10
        sample id=3 pid=7 time=20
        sample id=1 pid=8 time=25
        sample id=4 pid=7 time=30
        sample id=2 pid=7 time=40
        exit pid=7 time=50
        sample id=1 pid=7 time=60
        """)
    assert query(db, TIMES) == [("ns::f", 10, 40, 30), ("ns::f", 20, 30, 10)]
    assert one(db, "SELECT count(*) FROM sample") == 4
    assert one(db, "SELECT count FROM diagnostic WHERE code = 'probe_in_other_process'") == 2


def test_a_thinned_tracepoint_gives_no_duration(tmp_path):
    trace = Trace(RAW, rate="freq=100")
    call(trace, 10, 20, READ)
    db = trace.convert(tmp_path)
    assert one(db, "SELECT count(*) FROM span") == 0
    assert "-c 1" in pconv("spans", db, status=2).stderr


def test_what_it_says_when_it_cannot_answer(tmp_path):
    assert "--syscalls" in pconv("spans", SAMPLES / "plain-6.1.data", status=2).stderr
    old = tmp_path / "old.db"
    old.write_bytes(lzma.decompress((ROOT / "tests/fixtures/schema1/all.db.xz").read_bytes()))
    assert "convert it again" in pconv("spans", old, status=2).stderr
    trace = Trace(RAW)
    call(trace, 10, 20, READ)
    assert "did you mean 'read'" in pconv("spans", trace.convert(tmp_path), "raed", status=2).stderr


def shells_rows(db, *words):
    """What the printed SQL gives, which takes none of pconv's short cuts."""
    statements = [""]
    for line in pconv("spans", db, *words, "--show-sql", "--limit", 0).stdout.splitlines(True):
        statements += [""] * sqlite3.complete_statement(statements[-1])
        statements[-1] += line
    with closing(sqlite3.connect(db)) as connection:
        connection.row_factory = sqlite3.Row
        return [dict(row) for sql in statements for row in connection.execute(sql)]


@pytest.mark.parametrize("seed", range(3))
def test_reports_give_the_figures_of_random_calls(tmp_path, seed):
    rng, trace = random.Random(seed), Trace(RAW)
    pending, calls, time = {}, defaultdict(list), 1
    for _ in range(1000):
        tid, cpu = rng.randrange(7, 12), rng.randrange(3)
        time += rng.randrange(1 << rng.randrange(20))
        if tid in pending:
            (start, number), result = pending.pop(tid), rng.choice([0, 5, -11])
            trace.hit(EXIT, time, number, result, tid=tid, cpu=cpu)
            calls[["read", "write"][number]].append((time - start, result < 0, tid))
        else:
            pending[tid] = time, rng.choice([READ, WRITE])
            enter(trace, *pending[tid], tid=tid, cpu=cpu)
    db = trace.convert(tmp_path)
    rows = pconv_json("spans", db)
    assert rows == shells_rows(db) and sum(row["unmatched"] for row in rows) == len(pending)
    for row in rows:
        times = sorted(duration for duration, _, _ in calls[row["name"]])
        assert [row[key] for key in ("calls", "errors", "total_ns", "p50_ns", "p99_ns", "max_ns")
                ] == [len(times), sum(failed for _, failed, _ in calls[row["name"]]), sum(times),
                      *(times[math.ceil(len(times) * part / 100) - 1] for part in (50, 99, 100))]
    times = sorted((duration for duration, _, tid in calls["read"] if tid == 8), reverse=True)
    histogram = pconv_json("spans", db, "read", "--histogram", "--tid", 8)
    assert histogram == shells_rows(db, "read", "--histogram", "--tid", 8)
    assert [row["calls"] for row in histogram] == [
        sum(row["from_ns"] <= time < row["to_ns"] for time in times) for row in histogram]
    assert sum(row["calls"] for row in histogram) == len(times)
    slowest = pconv_json("spans", db, "read", "--slowest", "--tid", 8)
    assert [row["duration_ns"] for row in slowest] == times[:10]


def test_it_agrees_with_perf_trace(demo, tmp_path):
    need("--syscalls")
    require("perf")
    recording = tmp_path / "perf.data"
    perf("record", "-g", "-e", f"{ENTER},{EXIT}", "-o", recording, "--", demo, "sleep", 3)
    done, perfs = perf("trace", "-s", "-i", recording), defaultdict(Counter)
    for name, calls, errors, ms in re.findall(r"^ +(\w+) +(\d+) +(\d+) +(\d+\.\d+) ",
                                              done.stdout + done.stderr, re.M):
        perfs[name].update(calls=int(calls), errors=int(errors), ms=float(ms))
    db = database_of(recording)
    ours = {r["name"]: r for r in pconv_json("spans", db, "--kind", "syscall") if r["calls"]}
    assert "clock_nanosleep" in ours and set(ours) == set(perfs)
    for name, row in ours.items():
        assert (row["calls"], row["errors"]) == (perfs[name]["calls"], perfs[name]["errors"])
        assert (row["total_ns"] or 0) / 1e6 == pytest.approx(perfs[name]["ms"], abs=0.005)
    tables = pconv("spans", db, "clock_nanosleep").stdout.split("\n\n")
    assert len(tables) == 3 and "#" in tables[1] and "nanosleep <" in tables[2]
