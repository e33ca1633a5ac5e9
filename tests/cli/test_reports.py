"""What each report makes of known recordings, and how events, recordings and names are chosen."""

import json
import shutil
import sqlite3
import struct
from collections import Counter
from contextlib import closing

import pytest

from harness import SAMPLES, convert, pconv, pconv_json, run, tool
from profiles import Kernel, pick
from workloads import build, build_id, file_offsets, functions, perf, record, require

KERNEL = Kernel("main", "parse", "lex", "emit", "__schedule", "schedule_timeout", "pipe_read")
MS = 1_000_000
USER_CONTEXT = 2**64 - 512


def sample(name):
    return SAMPLES / f"{name}.data"


def refusal(*words):
    done = pconv(*words, status=2)
    assert not done.stdout
    return done.stderr


def profile(database, counts, *flags, event="cycles"):
    """`counts` maps a stack, such as "lex parse main", to its number of samples of period 1000."""
    stacks = [stack for stack, count in counts.items() for _ in range(count)]
    records = [f"sample pid=1 time={i + 1} {KERNEL.stack(*stack.split())}"
               for i, stack in enumerate(stacks)]
    return KERNEL.convert(database, [f"event name={event} fields=callchain"], records, *flags)


def group(database, *names):
    """One reading of a group whose nth member counted n * 100."""
    events = [f"event name={name} config={i} fields=callchain read=id,group {'member' * bool(i)}"
              for i, name in enumerate(names)]
    values = ",".join(f"{100 * n}@{n}" for n in range(1, len(names) + 1))
    return KERNEL.convert(database, events,
                          [f"sample pid=1 time=1 {KERNEL.stack('main')} values={values}"])


def test_top_and_callers_agree_with_perf_report(tmp_path):
    program = build("call_shapes.c", tmp_path / "shapes", "-O0", "-g0", "-fno-omit-frame-pointer")
    recording = record(tmp_path / "perf.data", [program], "-g")
    report = ["report", "-i", recording, "--stdio", "-q", "--no-inline", "--dsos", "shapes"]
    ours = {"leaf", "ping", "pong", "descend", "main"}
    top = {row["function"]: row for row in pconv_json("top", recording)}
    # A sample in a prologue has a caller that pconv infers and perf lacks.
    [(inferred, whole)] = pick(pconv_json("sql", recording, """
        SELECT total(period * (SELECT max(is_inferred) FROM stack_frame f
                               WHERE f.stack_id = s.stack_id)) AS inferred, total(period) AS whole
        FROM sample s"""), "inferred", "whole")

    rows = perf(*report, "--children", "-g", "none", "--show-total-period", "--sort", "sym")
    theirs = {row[-1]: row for row in map(str.split, rows.stdout.splitlines()) if row}
    for name in ours:
        children, _, period = theirs[name][:3]
        assert top[name]["self"] == int(period)
        assert top[name]["total_percent"] == pytest.approx(float(children[:-1]),
                                                           abs=0.006 + 100 * inferred / whole)

    folded = perf(*report, "--no-children", "-g", "folded,0,callee,function,period", "-S", "leaf")
    callers = Counter()
    for row in map(str.split, folded.stdout.splitlines()):
        if len(row) == 2 and row[1].startswith("leaf;"):
            callers[row[1].split(";")[1]] += int(row[0])
    assert {"ping", "descend"} <= set(callers)
    found = Counter(dict(pick(pconv_json("callers", recording, "leaf"), "function", "total")))
    assert found.total() == callers.total() and (found - callers).total() <= inferred


@pytest.mark.parametrize("word, weight", [
    ("cpu_core/cycles/", 100), ("CPU_ATOM/cycles/", 200), ("cpu_atom", 200),
    ("instructions", 300), ("Instructions:u", 300), ("instructions#2", 400), ("sched_switch", 500),
])
def test_an_event_is_found_as_users_type_it(tmp_path, word, weight):
    database = group(tmp_path / "g.db", "cpu_core/cycles/", "cpu_atom/cycles/", "instructions:u",
                     "instructions:u", "sched:sched_switch")
    assert pick(pconv_json("top", database, "--event", word), "self") == [(weight,)]


def test_unlike_events_are_never_added(tmp_path):
    database = group(tmp_path / "g.db", "cpu_core/cycles/", "cpu_atom/cycles/", "faults")
    done = pconv("top", database, "--format", "json")
    assert pick(json.loads(done.stdout), "self", "unit") == [(100, "events")]
    assert "showing cpu_core/cycles/; --event can also take cpu_atom/cycles/, faults" in done.stderr
    assert "could be any of cpu_core/cycles/, cpu_atom" in refusal("top", database, "-e", "cycles")
    assert "did you mean 'faults'?" in refusal("top", database, "-e", "fualts")
    assert "no event 'faults#2'" in refusal("top", database, "-e", "faults#2")


def test_the_default_event_is_the_first_with_samples(tmp_path):
    database = KERNEL.convert(tmp_path / "p.db", ["event name=dummy", "event name=cycles"],
                              [f"sample id=2 pid=1 time=1 {KERNEL.stack('main')}"])
    assert pick(pconv_json("top", database), "function", "self") == [("main", 1000)]
    done = pconv("top", database, "-e", "dummy", "--format", "json")
    assert done.stdout == "[]\n" and "dummy has no samples" in done.stderr


def test_recordings_add_up_unless_one_is_picked(tmp_path):
    database = tmp_path / "all.db"
    profile(database, {"main": 1}, "--label", "build=old")
    profile(database, {"main": 2}, "--append", "--label", "build=new")
    profile(database, {"main": 4}, "--append", event="faults")
    convert(sample("plain-6.1"), database, "--append", "--no-symbols")

    def weight(*flags):
        return sum(row["self"] for row in pconv_json("top", database, *flags))
    assert weight() == 3000
    assert "only 2 of 4 recordings counted cycles" in pconv("top", database).stderr
    assert weight("--recording", 2) == weight("--recording", "build=new") == 2000
    assert weight("--recording", 3) == 4000
    assert weight("--recording", "plain-6.1.data") == 135 * MS
    assert "the recordings are 1 (" in refusal("top", database, "--recording", 9)
    changes = pconv_json("diff", database, database, "--before-recording", 1,
                         "--after-recording", "build=new")
    assert pick(changes, "function", "before", "after") == [("main", 1000, 2000)]


@pytest.mark.parametrize("flags, complaint", [
    ("--pid x", "--pid takes numbers"), ("--cpu 3-1", "--cpu takes numbers"),
    ("--tid 1,", "--tid takes numbers"), ("--from soon", "--from takes a time"),
    ("--from .", "--from takes a time"), ("--to 99999999999999s", "--to takes a time"),
    ("--from 2 --until 1s", "--until must be later"), ("--by colour", "--by takes function|"),
])
def test_bad_filters_are_refused(flags, complaint):
    assert complaint in refusal("top", sample("plain-6.1"), *flags.split())


def test_a_window_needs_timestamps():
    for words in (["top", "--from", "1ms"], ["timeline"]):
        assert "no timestamps" in refusal(*words, sample("group-per-thread-6.1"))


def test_command_names_stay_text_and_may_be_typed_in_full(tmp_path):
    names = ["it's ${db} --", "fifteen-letters"]
    records = [line for pid, name in enumerate(names, 1) for line in (
        f'comm pid={pid} name="{name}"', f"sample pid={pid} time={pid} {KERNEL.stack('main')}")]
    database = KERNEL.convert(tmp_path / "p.db", ["event name=cycles"], records)
    for typed, name in zip([names[0], "fifteen-letters-and-more"], names):
        [row] = pconv_json("top", database, "--by", "comm", "--comm", typed)
        assert row["comm"] == name
    assert "did you mean 'fifteen-letters'?" in pconv("top", database, "--comm", "fifteen").stderr


def test_a_function_is_found_or_near_names_are_offered(tmp_path):
    database = profile(tmp_path / "p.db", {"lex parse main": 1})
    assert pick(pconv_json("callers", database, "PARSE"), "function") == [("main",)]
    assert pconv_json("callers", database, "main") == []
    assert "did you mean 'parse'?" in refusal("callees", database, "prase")
    assert "'lex' of libc.so.6" in refusal("lines", database, "lex", "--dso", "libc.so.6")


def test_overloads_are_not_counted_twice(tmp_path):
    source = tmp_path / "overloads.cc"
    source.write_text("""
        namespace ns { int f(long x) { return x; } int f(int x) { return f(1L); } }
        int main() { return ns::f(1); }""")
    program = build(source, tmp_path / "program", "-O0")
    starts = [functions(program)[name][0] + 4 for name in ("_ZN2ns1fEl", "_ZN2ns1fEi", "main")]
    chain = [str(0x400000 + offset) for offset in file_offsets(program, starts)]
    tool("synth", tmp_path / "data", input=f"""event name=cycles fields=callchain
        mmap pid=1 start=0x400000 size=0x100000 path={program} build_id={build_id(program)}
        sample pid=1 time=1 mode=user ip={chain[0]} chain=user,{",".join(chain)}""")
    database = convert(tmp_path / "data", tmp_path / "db")
    assert pick(pconv_json("top", database), "total") == [(1000,)] * 3
    assert pick(pconv_json("diff", database, database), "after") == [(1000,)] * 3
    assert pick(pconv_json("callers", database, "_ZN2ns1fEi"), "function") == [("main",)]
    assert "taking 'ns::f" in pconv("callers", database, "f").stderr


def libraries(database, *paths):
    """One sample whose stack runs through each of the binaries, which cannot be found."""
    starts = [0x10000 * (i + 1) for i in range(len(paths))]
    chain = ",".join(str(start + 8) for start in starts)
    return KERNEL.convert(database, ["event name=cycles fields=callchain"], [
        *(f"mmap pid=1 start={at} size=0x1000 path={path}" for at, path in zip(starts, paths)),
        f"sample pid=1 time=1 mode=user ip={starts[0] + 8} chain=user,{chain}"])


def test_two_binaries_of_one_name_count_a_stack_once(tmp_path):
    require("sqlite3")
    database = libraries(tmp_path / "p.db", "/absent/a/core.so", "/absent/b/core.so")
    for flags in ([], ["--pid", 1], ["--by", "dso"]):
        assert pick(pconv_json("top", database, *flags), "self", "total") == [(1000, 1000)]
    assert pick(pconv_json("diff", database, database), "after") == [(1000,)]
    shell = run("sqlite3", "-json", database, input=pconv("top", database, "--show-sql").stdout)
    assert pick(json.loads(shell.stdout), "self", "total") == [(1000, 1000)]


def test_diff_pairs_only_what_can_be_the_same(tmp_path):
    before = libraries(tmp_path / "a.db", "/absent/old.so")
    after = libraries(tmp_path / "b.db", "/absent/x.so", "/absent/y.so")
    apart = [("old.so", 1000, 0), ("x.so", 0, 1000), ("y.so", 0, 1000)]
    assert sorted(pick(pconv_json("diff", before, after), "dso", "before", "after")) == apart
    for database in (before, after):
        with closing(sqlite3.connect(database)) as db, db:
            db.execute("UPDATE _function SET name = 'init'")
    assert sorted(pick(pconv_json("diff", before, after), "dso", "before", "after")) == apart


def test_diff_says_when_the_filters_empty_a_side():
    done = pconv("diff", sample("plain-6.1"), sample("zstd-6.1"), "--from", "700ms", "--no-symbols")
    assert "BEFORE has no weight under these filters" in done.stderr
    assert "AFTER" not in done.stderr


def test_a_filter_says_what_it_cannot_judge(tmp_path):
    done = pconv("top", sample("plain-6.1"), "--cpu", 0, "--format", "json")
    assert done.stdout == "[]\n" and "samples whose CPU is unknown" in done.stderr
    assert "CPU is unknown" in pconv("export", sample("plain-6.1"), "--cpu", 0, "--to", "pprof",
                                     "-o", tmp_path / "profile").stderr
    assert "is unknown" not in pconv("top", sample("cpu-subset-6.1"), "--cpu", 2).stderr
    assert "waits whose CPU is unknown" in pconv("offcpu", sample("switch-events-6.1"),
                                                 "--cpu", 0).stderr
    database = convert(sample("plain-6.1"), tmp_path / "db", "--no-symbols")
    convert(sample("group-per-thread-6.1"), database, "--append", "--no-symbols")
    assert "samples without timestamps" in pconv("top", database, "--from", "1ms").stderr


@pytest.mark.parametrize("name, check", [
    ("hw-multiplexed-arm64-6.1", "multiplexed"), ("throttled-inherit-6.1", "throttled"),
])
def test_reports_note_that_weight_is_missing(name, check):
    assert f": {check}: " in pconv("top", sample(name)).stderr
    assert "pconv check" not in pconv("top", sample("plain-6.1"), "--no-symbols").stderr


def test_ratio_does_not_call_its_figures_spoiled_by_what_it_left_out():
    messages = pconv("ratio", sample("hw-ipc-throttled-arm64-6.1"), "instructions/cycles").stderr
    assert "group-divergence" in messages and "can spoil" not in messages
    assert "leave out whatever a throttle or a loss spoiled" in messages


def test_ratio_without_a_clean_interval_says_so(tmp_path):
    database = KERNEL.convert(tmp_path / "p.db", [
        "event name=cycles read=id,group", "event name=instructions config=1 read=id,group member",
    ], ["lost time=1 count=1", f"sample pid=1 time=2 {KERNEL.stack('lex')} values=1@1,2@2"])
    done = pconv("ratio", database, "instructions/cycles", "--format", "json")
    assert done.stdout == "[]\n" and "no ratio to trust" in done.stderr


def test_shown_sql_of_a_recording_runs_in_the_shell(tmp_path):
    require("sqlite3")
    symfs, stacks = ["--symfs", SAMPLES / "symfs"], sample("callgraph-fp-6.1")
    database = convert(sample("plain-6.1"), tmp_path / "db", *symfs)
    own = convert(stacks, tmp_path / "own.db", *symfs)
    for line in (["callers", stacks, "hot"], ["lines", stacks, "hot", "--dso", "demo"],
                 ["diff", database, stacks, "--comm", "demo"]):
        shell = run("sqlite3", "-bail", "-json", own,
                    input=pconv(*line, *symfs, "--show-sql").stdout)
        assert json.loads(shell.stdout) == [pytest.approx(row) for row in pconv_json(*line, *symfs)]


def test_timeline_marks_throttles_and_losses(tmp_path):
    samples = [f"sample pid=1 time={time} {KERNEL.stack('main')}" for time in (1000, 1599)]
    database = KERNEL.convert(tmp_path / "p.db", ["event name=cycles"], [
        samples[0], "throttle time=1150", "unthrottle time=1350", "lost time=1450 count=7",
        "throttle time=1500", samples[1], "lost_samples pid=-1 count=7"])
    columns = "start_ns", "weight", "throttles", "lost"
    expected = [(0, 1000, 0, 0), (100, 0, 1, 0), (200, 0, 1, 0), (300, 0, 1, 0), (400, 0, 0, 7),
                (500, 1000, 1, 0)]
    assert pick(pconv_json("timeline", database, "--bucket", "100ns"), *columns) == expected
    assert pick(pconv_json("timeline", database, "--bucket", "100ns", "--from", "200ns",
                           "--to", "500ns"), *columns) == expected[2:5]
    assert pconv_json("timeline", database, "--from", "1s") == []
    assert "widen --bucket" in refusal("timeline", sample("plain-6.1"), "--bucket", "1ns")


@pytest.mark.parametrize("name, samples", [
    ("hw-ipc-throttled-arm64-6.1", 488 - 121), ("hw-ipc-healthy-arm64-6.1", 482),
    ("hw-multiplexed-arm64-6.1", 158),
])
def test_ratio_gives_the_true_ipc(name, samples):
    rows = pconv_json("ratio", sample(name), "instructions/cycles", "--no-symbols")
    assert [row["ratio"] for row in rows] == [pytest.approx(0.5, abs=1e-4)] * len(rows)
    assert sum(row["samples"] for row in rows) == samples


def test_ratio_leaves_out_an_interval_with_a_loss(tmp_path):
    def reading(time, stack, cycles, instructions):
        return f"sample pid=1 time={time} {KERNEL.stack(stack)} values={cycles}@1,{instructions}@2"
    database = KERNEL.convert(tmp_path / "p.db", [
        "event name=cycles read=id,group", "event name=instructions config=1 read=id,group member",
    ], [reading(1, "lex", 10, 20), "lost time=2 count=1", reading(3, "lex", 20, 900),
        reading(4, "emit", 50, 900)])
    assert pick(pconv_json("ratio", database, "instructions/cycles"), "function", "ratio",
                "samples") == [("emit", 0, 1), ("lex", 2, 1)]
    assert pick(pconv_json("ratio", database, "cycles/instructions", "--from", "3ns"),
                "function", "ratio") == [("emit", None)]


@pytest.mark.parametrize("words, ratio", [
    ("cpu/instructions/u/cpu/cycles/u", 2), ("instructions/cpu/cycles/u", 2),
    ("cycles#2/instructions", 1.5), ("cycles/cycles", 3),
])
def test_ratio_splits_at_the_right_slash(tmp_path, words, ratio):
    database = group(tmp_path / "g.db", "cpu/cycles/u", "cpu/instructions/u", "cpu/cycles/u")
    assert pick(pconv_json("ratio", database, words), "ratio") == [(ratio,)]


@pytest.mark.parametrize("words, complaint", [
    ("task-clock", "is not EVENT/EVENT"), ("task-clock/cpu-clok", "did you mean 'cpu-clock'"),
    ("task-clock/cpu-clock", "-e '{cpu-clock,task-clock}:S'"),
])
def test_ratio_says_what_it_needs(words, complaint):
    assert complaint in refusal("ratio", sample("group-no-read-6.1"), words)


def test_offcpu_adds_up_on_real_recordings():
    rows = pconv_json("offcpu", sample("offcpu-6.1"), "--no-symbols")
    assert sum(row["off_cpu_ns"] for row in rows) / MS == pytest.approx(255.5, abs=0.05)
    assert sum(row["switches"] for row in rows) == 40
    assert pick(pconv_json("offcpu", sample("switch-events-6.1")), "reason", "switches") == [
        ("sleep", 40), ("preempted", 1)]
    assert "--switch-events" in refusal("offcpu", sample("plain-6.1"))
    assert "--switch-events or -a" in refusal("offcpu", sample("pipe-tracepoint-6.1"))
    assert "leaving out" not in pconv("offcpu", sample("offcpu-6.1")).stderr


def test_offcpu_names_the_waiter_and_clips_to_the_window(tmp_path):
    stack = ["__schedule", "schedule_timeout", "pipe_read", "main"]
    database = KERNEL.convert(
        tmp_path / "p.db",
        ["event name=context-switches type=1 config=3 fields=callchain flags=context_switch"],
        [f"sample pid=1 time=1000 {KERNEL.stack(*stack)}", "switch pid=1 time=1000 out",
         "switch pid=1 time=1500", "switch pid=1 time=1600 out preempted", "switch pid=1 time=1700",
         "switch pid=1 time=1800 out"])
    assert pick(pconv_json("offcpu", database), "function", "off_cpu_ns", "reason", "stack") == [
        ("pipe_read", 500, "sleep", " < ".join(stack)), ("[unknown]", 100, "preempted", None)]
    clipped = pconv_json("offcpu", database, "--from", "100ns", "--to", "630ns")
    assert pick(clipped, "off_cpu_ns") == [(400,), (30,)]


def test_offcpu_reads_both_bpf_forms(tmp_path):
    event, at_exit = "event name=offcpu-time type=1 config=10", 0xFFFFFFFF00000000
    raw = struct.pack("=IIQQQQQ", 7, 7, 600 * MS, 2, USER_CONTEXT, 0x1000, 1).hex() + "00" * 4
    old = KERNEL.convert(tmp_path / "old.db", [f"{event} fields=callchain"], [
        "comm pid=7 name=sleeper",
        f"sample pid=7 time={at_exit} period={3 * MS} mode=user ip=0x1000 chain=user,0x1000"])
    new = KERNEL.convert(tmp_path / "new.db", [f"{event} fields=raw"], [
        "comm pid=7 name=sleeper", f"sample pid=9 time={900 * MS} raw={raw}"])
    columns = "comm", "off_cpu_ns", "switches", "reason"
    assert pick(pconv_json("offcpu", old), *columns) == [("sleeper", 3 * MS, None, "sleep")]
    assert pick(pconv_json("offcpu", new), *columns) == [("sleeper", 600 * MS, 1, "sleep")]


def test_diff_names_the_caller_whose_work_tripled(tmp_path):
    before = profile(tmp_path / "a.db", {"lex parse main": 100, "lex emit main": 100})
    after = profile(tmp_path / "b.db", {"lex parse main": 300, "lex emit main": 95, "pipe_read": 1})
    assert pick(pconv_json("diff", before, after), "function", "before", "after", "change",
                "self_change", "is_noise") == [
        ("parse", 100_000, 300_000, 200_000, 0, 0), ("lex", 200_000, 395_000, 195_000, 195_000, 0),
        ("main", 200_000, 395_000, 195_000, 0, 0), ("emit", 100_000, 95_000, -5000, 0, 1),
        ("pipe_read", 0, 1000, 1000, 1000, 1)]
    shares = {row["function"]: row for row in pconv_json("diff", before, after, "--normalize")}
    assert pick([shares["emit"]], "before", "after", "is_noise", "unit") == [
        (50, pytest.approx(100 * 95 / 396), 0, "percent")]
    assert shares["main"]["is_noise"]


def test_what_a_short_profile_could_miss_is_noise(tmp_path):
    long = profile(tmp_path / "a.db", {"lex": 480, "emit": 20})
    for samples, is_noise in ((25, 1), (500, 0)):
        short = profile(tmp_path / f"{samples}.db", {"lex": samples})
        assert pick(pconv_json("diff", long, short, "--normalize"), "is_noise") == [(is_noise,)] * 2


def test_diff_refuses_unlike_events(tmp_path):
    cycles = profile(tmp_path / "a.db", {"main": 1})
    faults = profile(tmp_path / "b.db", {"main": 1}, event="faults")
    user = profile(tmp_path / "c.db", {"main": 1}, event="cycles:u")
    assert "no event 'cycles' among faults" in refusal("diff", cycles, faults)
    assert "comparing cycles with cycles:u" in pconv("diff", cycles, user).stderr
    assert "pconv compare" in refusal("diff", sample("stat-same-1-6.1"), sample("stat-same-2-6.1"))


def test_diff_follows_a_renamed_binary(tmp_path):
    before = convert(sample("plain-6.1"), tmp_path / "a.db", "--symfs", SAMPLES / "symfs")
    after = shutil.copy(before, tmp_path / "b.db")
    with closing(sqlite3.connect(after)) as db, db:
        db.execute("UPDATE _dso SET name = 'demo-v2' WHERE name = 'demo'")
    changes = pconv_json("diff", before, after)
    assert ("hot", "demo-v2", 0) in pick(changes, "function", "dso", "change")


@pytest.mark.parametrize("words", [
    ["top"], ["lines"], ["timeline"], ["callers", "[unknown]"], ["callees", "[unknown]"],
    ["diff", sample("lost-healthy-6.1")],
], ids=lambda words: words[0])
def test_reports_warn_of_errors_that_spoil_them(words):
    def messages(name):
        return pconv(words[0], sample(name), *words[1:], "--no-symbols").stderr
    assert "lost-6.1.data: lost: " in messages("lost-6.1")
    assert "warning" not in messages("lost-healthy-6.1")


def test_an_error_of_another_group_spoils_nothing(tmp_path):
    database = convert(sample("hw-multiplexed-arm64-6.1"), tmp_path / "db", "--no-symbols")
    with closing(sqlite3.connect(database)) as db, db:
        db.execute("INSERT INTO _finding (recording_id, check_id, severity, event_id, message) "
                   "VALUES (1, 'impossible-value', 'error', 6, 'too high')")
    assert "too high" not in pconv("top", database).stderr
    assert "impossible-value: too high" in pconv("top", database, "-e", "cycles#2").stderr
    assert "too high" in pconv("ratio", database, "instructions/cycles#2").stderr


@pytest.mark.parametrize("name, words", [
    ("hw-ipc-throttled-arm64-6.1", ["ratio", "instructions/cycles"]),
    ("offcpu-systemwide-6.1", ["offcpu", "--from", "10ms"]),
])
def test_shown_sql_runs_in_the_shell(tmp_path, name, words):
    require("sqlite3")
    database = convert(sample(name), tmp_path / "db", "--symfs", SAMPLES / "symfs")
    line = [words[0], database, *words[1:]]
    shell = run("sqlite3", "-json", database, input=pconv(*line, "--show-sql").stdout)
    assert json.loads(shell.stdout) == [pytest.approx(row) for row in pconv_json(*line)] != []


def test_a_stack_that_loops_is_reported(tmp_path):
    database = profile(tmp_path / "p.db", {"lex parse main": 1})
    with closing(sqlite3.connect(database)) as db, db:
        db.execute("UPDATE _stack SET parent_id = (SELECT max(id) FROM _stack) WHERE depth = 0")
    assert "damaged" in refusal("top", database, "--pid", 1)
