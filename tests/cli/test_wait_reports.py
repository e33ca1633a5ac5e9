"""sched, path, offcpu --by and --weight."""

import csv
import gzip
import lzma
import re

import pytest

from harness import ROOT, SAMPLES, one, pconv, pconv_json, query, run, synthesize
from profiles import Kernel, pick
from scheduler import (BLOCKS, HARD_IRQ, PREEMPTED, Simulation, events, names, origin, switch,
                       waking)
from workloads import perf, require

KERNEL = Kernel("__schedule", "futex_wait", "read_disk", "compute", "main")
LOCK, DISK = (KERNEL.stack("__schedule", name, "main") for name in ("futex_wait", "read_disk"))
CLIENT, WORKER, HOG = 11, 12, 13
FIXTURES = ROOT / "tests" / "fixtures"


@pytest.fixture(scope="module")
def request_db(tmp_path_factory):
    """The client waits for the worker, which waits for a disk, then for a CPU, and computes."""
    return KERNEL.convert(tmp_path_factory.mktemp("waits") / "a.db", events(), [
        *names(client=CLIENT, worker=WORKER, hog=HOG),
        switch(1000, 0, CLIENT),
        waking(1010, CLIENT, WORKER),
        switch(1020, CLIENT, WORKER, stack=LOCK),
        switch(1030, WORKER, HOG, BLOCKS, stack=DISK),
        waking(1530, HOG, WORKER, HARD_IRQ),
        switch(1630, HOG, WORKER, PREEMPTED),
        f"sample {origin(1700, WORKER, 0, 30)} period=7 {KERNEL.stack('compute', 'main')}",
        waking(1930, WORKER, CLIENT),
        switch(1940, WORKER, CLIENT, stack=LOCK),
        switch(2000, CLIENT, HOG, stack=LOCK)])


def refusal(*words):
    return pconv(*words, status=2).stderr


def test_sched_explains_a_wait_before_the_first_sample(tmp_path, request_db):
    database = synthesize(tmp_path, """event name=cpu-clock flags=context_switch
        switch pid=7 time=100 out preempted
        switch pid=7 time=300
        sample pid=7 time=400
        """)
    assert pick(pconv_json("sched", database), "max_runnable_at_ns") == [(-300,)]
    assert "negative time" in pconv("sched", database).stderr
    assert "negative time" not in pconv("sched", request_db).stderr


def test_sched_splits_each_life_and_names_who_ran_instead(request_db):
    rows = pconv_json("sched", request_db, "--comm", "worker")
    assert pick(rows, "running_ns", "runnable_ns", "sleeping_ns", "blocked_ns", "unknown_ns") == [
        (320, 110, 70, 500, 0)]
    assert pick(rows, "max_runnable_ns", "max_runnable_at_ns", "rival_comm") == [(100, 530, "hog")]
    assert pick(pconv_json("sched", request_db, "--by", "cpu"), "cpu", "running_ns") == [(0, 1000)]
    assert pick(pconv_json("sched", request_db, "--by", "waker"), "comm", "woken_by", "waker_comm",
                "wakeups", "waited_ns") == [
        ("client", "thread", "worker", 1, 910), ("worker", "interrupt", None, 1, 500),
        ("worker", "thread", "client", 1, 10), ("worker", None, None, 0, 60)]


def test_path_goes_through_the_waker(request_db):
    columns = "comm", "state", "function", "duration_ns"
    assert pick(pconv_json("path", request_db, "--comm", "client"), *columns) == [
        ("worker", "blocked", "read_disk", 500), ("worker", "running", "compute", 310),
        ("worker", "runnable", None, 100), ("client", "running", "[unknown]", 80),
        ("client", "runnable", None, 10)]
    window = "--from", "500ns", "--until", "600ns"
    assert pick(pconv_json("path", request_db, "--tid", CLIENT, *window), *columns) == [
        ("worker", "runnable", None, 70), ("worker", "blocked", "read_disk", 30)]


def test_path_says_what_it_needs(request_db):
    assert "3 match (13, 12, 11); --tid picks one" in refusal("path", request_db)
    assert "no such thread" in refusal("path", request_db, "--tid", 99)
    assert "takes no --cpu" in refusal("path", request_db, "--tid", CLIENT, "--cpu", 0)
    assert "--sched" in refusal("path", SAMPLES / "plain-6.1.data")
    assert "waker was not recorded" in pconv("path", SAMPLES / "offcpu-6.1.data").stderr


def test_path_takes_the_thread_that_kept_its_name(tmp_path):
    db = synthesize(tmp_path, "\n".join([
        *events(), *names(shell=11), switch(100, 0, 11),
        "fork id=10 pid=10 tid=12 ppid=10 ptid=11 time=150", switch(200, 11, 12),
        switch(210, 12, 0), switch(220, 0, 12),
        "comm id=10 pid=10 tid=12 name=child time=250", switch(300, 12, 11),
        switch(400, 11, 0)]) + "\n")
    assert query(db, "SELECT DISTINCT tid FROM thread_state WHERE comm = 'shell'") == [(11,), (12,)]
    assert {row["tid"] for row in pconv_json("path", db, "--comm", "shell")} == {11}
    assert "2 match" in refusal("path", db)


def test_a_filter_that_cannot_divide_states_says_so(request_db):
    assert "only waits have stacks" in pconv("sched", request_db, "--focus", "main").stderr
    assert "--mode" in pconv("top", request_db, "--weight", "off-cpu", "--mode", "user").stderr


def path_at(db, tid, time):
    """The same walk, for one nanosecond."""
    seen = []
    while True:
        seen.append(tid)
        rows = query(db, """SELECT state, waker_tid FROM thread_state
                            WHERE tid = ?1 AND start_ts <= ?2 AND end_ts > ?2""", tid, time)
        if not rows:
            [[tid]] = query(db, """SELECT c.tid FROM thread t JOIN thread c ON c.id = t.creator_id
                                   WHERE t.tid = ?""", tid)
        elif rows[0][1] is None:
            return tid, rows[0][0]
        else:
            tid = rows[0][1]
        assert tid not in seen


@pytest.mark.parametrize("seed", range(4))
def test_reports_add_up_to_the_window_of_a_simulated_scheduler(tmp_path, seed):
    simulated = Simulation(seed, steps=120)
    db = synthesize(tmp_path, simulated.script())
    start = simulated.random.randrange(simulated.start, simulated.end - 1500)
    window = "--tid", 11, "--from", f"@{start}ns", "--until", f"@{start + 1500}ns"
    edges = [start] + [time for time, in query(db, """
        SELECT DISTINCT end_ts FROM thread_state WHERE end_ts > ?1 AND end_ts < ?1 + 1500
        ORDER BY 1""", start)] + [start + 1500]
    wanted, got = {}, {}
    for time, end in zip(edges, edges[1:]):
        step = path_at(db, 11, time)
        wanted[step] = wanted.get(step, 0) + end - time
    for row in pconv_json("path", db, *window):
        got[row["tid"], row["state"]] = got.get((row["tid"], row["state"]), 0) + row["duration_ns"]
    assert got == wanted and sum(got.values()) == 1500
    [row] = pconv_json("sched", db, *window)
    assert row["running_ns"] + row["runnable_ns"] + row["sleeping_ns"] + row["blocked_ns"] == 1500
    everything = "--from", "@1ns"  # which the stored sums cannot answer
    for by in "thread", "waker":
        columns = "tid", *({"thread": ["running_ns", "max_runnable_ns"]}.get(by, ["waited_ns"]))
        assert pick(pconv_json("sched", db, "--by", by, *everything), *columns) == pick(
            pconv_json("sched", db, "--by", by), *columns)


def test_sched_agrees_with_perf_sched_latency(tmp_path):
    require("perf")
    recording = tmp_path / "perf.data"
    recording.write_bytes(gzip.decompress((FIXTURES / "sched-hogs.data.gz").read_bytes()))
    theirs = re.findall(r"(hog\d):\d+ *\| *([\d.]+) ms \| *(\d+) \| "
                        r"avg: *([\d.]+) ms \| max: *([\d.]+)",
                        perf("sched", "latency", "-f", "-i", recording).stdout)
    ours = {row["comm"]: row for row in pconv_json("sched", recording, "--no-symbols")}
    assert len(theirs) == 3
    for comm, ran, waits, mean, longest in theirs:
        assert ours[comm]["running_ns"] / 1e6 == pytest.approx(float(ran), rel=0.002)
        assert ours[comm]["runnable_ns"] / 1e6 == pytest.approx(int(waits) * float(mean), rel=0.002)
        assert ours[comm]["max_runnable_ns"] / 1e6 == pytest.approx(float(longest), abs=0.001)


def test_offcpu_adds_up_across_threads(request_db):
    def rows(by, *columns):
        return pick(pconv_json("offcpu", request_db, "--by", by, "--tid", "11,12"), *columns,
                    "off_cpu_ns", "switches", "threads")

    assert rows("stack", "comm", "stack")[:2] == [
        (None, "__schedule < futex_wait < main", 980, 2, 2),
        (None, "__schedule < read_disk < main", 600, 1, 1)]
    assert rows("function", "function", "stack")[0] == ("futex_wait", None, 980, 2, 2)
    assert rows("thread", "tid", "function")[:2] == [(11, None, 920, 1, 1), (12, None, 660, 2, 1)]
    assert rows("comm", "comm", "tid")[0] == ("client", None, 920, 1, 1)


def test_weights_reach_reports_and_exports(request_db, tmp_path):
    def ask(command, *words, weight="off-cpu"):
        return pconv_json(command, request_db, *words, "--comm", "worker", "--weight", weight)

    assert pick(ask("top"), "function", "self", "total", "unit") == [
        ("read_disk", 600, 600, "ns"), ("futex_wait", 60, 60, "ns"), ("main", 0, 660, "ns")]
    assert pick(ask("top", weight="cpu"), "function", "self")[0] == ("compute", 7)
    assert pick(ask("top", "--by", "comm", weight="wall"), "self") == [(1000,)]
    assert pick(ask("top", "--from", "500ns", "--focus", "disk"), "self")[0] == (130,)
    assert pick(ask("callees", "main", weight="wall"), "function", "total") == [
        ("read_disk", 600), ("compute", 320), ("futex_wait", 60)]
    assert pick(ask("callers", "read_disk"), "function", "total") == [("main", 600)]
    assert pick(ask("lines"), "function", "self")[0] == ("read_disk", 600)
    assert ("read_disk", 600, 600) in pick(ask("diff", request_db), "function", "before", "after")
    assert pick(ask("timeline", "--bucket", "250ns"), "weight") == [(240,), (250,), (130,), (60,)]
    folded = pconv("export", request_db, "--to", "folded", "--comm", "worker", "--weight", "wall")
    assert {"worker;main;read_disk 600", "worker;main;compute 320"} <= set(
        folded.stdout.splitlines())
    for kind, read in ("pprof", gzip.decompress), ("html", bytes):
        pconv("export", request_db, "--to", kind, "--weight", "off-cpu", "-o", tmp_path / kind)
        exported = read((tmp_path / kind).read_bytes())
        assert b"off-cpu" in exported and b"read_disk" in exported


def test_wall_time_is_a_threads_life_even_before_its_first_sample(tmp_path):
    db = synthesize(tmp_path, "\n".join([
        "event name=cycles type=0 config=0 flags=context_switch ids=10",
        f"switch {origin(850, 11, 0)} out", f"switch {origin(950, 11, 0)}",
        f"sample {origin(1000, 11, 0)} period=123456", f"switch {origin(1050, 11, 0)} out",
        f"switch {origin(1150, 11, 0)}", ""]))
    assert pick(pconv_json("timeline", db, "--weight", "wall", "--bucket", "100ns"), "start_ns",
                "weight") == [(-200, 50), (-100, 50), (0, 150), (100, 50)]


def test_weights_say_what_they_need(request_db):
    assert "--off-cpu" in refusal("top", SAMPLES / "plain-6.1.data", "--weight", "wall")
    assert "no --event" in refusal("top", request_db, "--weight", "off-cpu", "-e", "cpu-clock")
    assert "have no stack" in pconv("top", SAMPLES / "switch-events-6.1.data", "--weight",
                                    "off-cpu").stderr


def test_a_thinned_tracepoint_is_named_as_the_cause(tmp_path):
    db = synthesize(tmp_path, "\n".join([*events(switch="freq=499"), switch(100, 11, 0),
                                         switch(200, 0, 11), ""]))
    for command in "offcpu", "sched", "path":
        assert "sampled-tracepoint" in refusal(command, db)


@pytest.mark.parametrize("words", [["offcpu"], ["sched"], ["path", "--tid", CLIENT],
                                   ["sched", "--from", "500ns"], ["top", "--weight", "wall"]],
                         ids=lambda words: words[0])
def test_the_shown_sql_gives_the_same_rows(request_db, words):
    require("sqlite3")
    command = words[0], request_db, *words[1:]
    script = pconv(*command, "--show-sql").stdout
    shell = run("sqlite3", "-csv", "-header", request_db, input=script)
    ours = pconv(*command, "--format", "csv").stdout

    def exact(text):
        return [{key: value for key, value in row.items() if "percent" not in key}
                for row in csv.DictReader(text.splitlines())]

    assert exact(shell.stdout) == exact(ours) != []


def test_an_older_database_keeps_offcpu_and_asks_to_be_converted_again(tmp_path):
    old = tmp_path / "old.db"
    old.write_bytes(lzma.decompress((FIXTURES / "schema1" / "all.db.xz").read_bytes()))
    assert sum(row["off_cpu_ns"] for row in pconv_json("offcpu", old)) == one(
        old, "SELECT sum(duration_ns) FROM off_cpu")
    for words in ["sched"], ["path"], ["top", "--weight", "wall"]:
        assert "convert it again" in refusal(words[0], old, *words[1:])


def test_stacks_without_names_keep_their_own_user_part():
    rows = pconv_json("offcpu", SAMPLES / "offcpu-systemwide-6.1.data", "--no-symbols")
    longest = next(row for row in rows if row["comm"] == "perf")
    assert [longest[part].count("[unknown]") for part in ("user_stack", "stack")] == [5, 12]
