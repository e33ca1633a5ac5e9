"""Text in and out. perf printed all of tests/fixtures/text but the folded stacks."""

import lzma
import re

import pytest
from harness import ROOT, SAMPLES, convert, pconv, query, run
from workloads import build, build_id, file_offsets, functions, require, synthesize

TEXTS = ROOT / "tests/fixtures/text"
FACTS = ("SELECT event, ts, comm, tid, cpu, period, function, fields FROM sample",
         "SELECT event, run, ts, cpu, value, enabled_ns FROM counter")


@pytest.fixture
def load(tmp_path):
    def load(content):
        source = tmp_path / str(len(list(tmp_path.iterdir())))
        source.write_bytes(content.encode() if isinstance(content, str) else content)
        convert(source, source.with_suffix(".db"))
        return source.with_suffix(".db")
    return load


def rows(database, sql):
    return [tuple(row) for row in query(database, sql)]


@pytest.mark.parametrize("name, first", [
    ("per-core.csv", 3739.85e6), ("per-cpu.json", 5645371472), ("per-thread.csv", 211.83e6),
    ("per-socket-interval.csv", 4201.26e6), ("multiplexed.csv", 1933282730),
    ("multiplexed-per-core.csv", 8345818397)])
def test_a_count_is_the_sum_of_what_perf_printed(load, name, first):
    database = load((TEXTS / name).read_bytes())
    assert rows(database, "SELECT scaled_value FROM event_count ORDER BY event_id")[0][0] == \
        pytest.approx(first, abs=4)
    verdict = pconv("check", database).stdout
    assert ("WARN" if "multiplexed" in name else "UNKNOWN") in verdict.splitlines()[0]
    assert "Cannot judge" in verdict


@pytest.mark.parametrize("name", ["repeated-7.3.csv", "plain-7.3.json", "stacks-7.3.txt",
                                  "switches-6.1.txt", "stacks.folded"])
def test_saving_it_otherwise_changes_nothing(load, name):
    text = (TEXTS / name).read_text()
    clean = load(text)
    other = load(lzma.compress(("\ufeff# mine\n" + text.replace("\n", "\r\n\r\n")).encode()))
    assert any(rows(clean, sql) for sql in FACTS)
    assert [rows(clean, sql) for sql in FACTS] == [rows(other, sql) for sql in FACTS]
    assert not rows(other, "SELECT code FROM diagnostic")


def test_decimal_commas(load, tmp_path):
    line = "216,09;msec;task-clock;3,61%;210691520;100,00;;\n"
    assert rows(load(line), "SELECT value FROM counter") == [(216090000,)]
    (tmp_path / "commas").write_text(line.replace(";", ","))
    assert "line 1" in pconv("check", tmp_path / "commas", status=2).stderr


def test_compare_says_what_it_assumed():
    repeated = TEXTS / "repeated-7.3.csv"
    assert "assuming 3" in pconv("compare", repeated, "--vs", repeated).stderr


def test_what_is_lacking_is_null_even_in_an_upgraded_file(tmp_path):
    old = tmp_path / "old.db"
    old.write_bytes(lzma.decompress((ROOT / "tests/fixtures/schema1/all.db.xz").read_bytes()))
    pconv("convert", TEXTS / "switches-6.1.txt", "--append", "-o", old)
    assert rows(old, "PRAGMA integrity_check") == [("ok",)]
    assert rows(old, "SELECT name FROM event WHERE sample_type IS NULL") == [
        ("sched:sched_switch",)]
    assert rows(old, "SELECT tid, name FROM thread WHERE pid IS NULL") == [(181, "demo")]


def test_the_first_system_call_is_a_span(load):
    database = load("# arch : x86_64\n"
                    "GC 2 7 [000] 1.000001: raw_syscalls:sys_enter: NR 0 (3, 0, 0, 0, 0, 0)\n"
                    "GC 2 7 [000] 1.000004:  raw_syscalls:sys_exit: NR 0 = 5\n")
    assert rows(database, "SELECT name, duration_ns FROM span") == [("read", 3000)]
    assert rows(database, "SELECT tid, name FROM thread") == [(7, "GC 2")]


@pytest.mark.parametrize("name", ["pipe-tracepoint-6.1", "plain-6.1", "group-healthy-6.1"])
def test_script_prints_what_perf_does_but_for_names(name):
    require("perf")

    def words(result):
        return [re.sub(r" \S+ \((?=[/[])", " (", line).split()
                for line in result.stdout.splitlines()]
    recording = SAMPLES / f"{name}.data"
    assert words(pconv("script", recording)) == words(run("perf", "script", "-i", recording))


def test_script_reads_back_as_the_same_profile(load):
    source = [SAMPLES / "callgraph-fp-6.1.data", "--symfs", SAMPLES / "symfs"]
    again = load(pconv("script", *source).stdout)
    assert sorted(pconv("export", again, "--to", "folded").stdout.splitlines()) == \
        sorted(pconv("export", *source, "--to", "folded").stdout.splitlines())
    assert 0 < pconv("script", again, "--to", "10ms").stdout.count("cpu-clock") < 10


def test_a_weight_as_wide_as_an_address_is_a_weight(load):
    database = load("main;a 1234567890123456\nmain;b 1234567890123457\n")
    assert query(database, "SELECT function, period FROM sample") == [
        ("a", 1234567890123456), ("b", 1234567890123457)]


@pytest.mark.parametrize("name, counts", [
    ("repeated-de-6.1.csv", [550000, 48, 0]), ("repeated-de-6.1.json", [814645, 50]),
    ("interval-de-6.1.csv", [1080000, 74])])
def test_what_perf_prints_in_a_german_locale(load, name, counts):
    database = load((TEXTS / name).read_bytes())
    assert rows(database, "SELECT value FROM event_count ORDER BY event_id") == list(zip(counts))
    assert not rows(database, "SELECT code FROM diagnostic")


@pytest.mark.parametrize("count", ["216.09,", "216.090000,", "216090000,", "216.09,msec"])
def test_a_clock_is_in_nanoseconds_with_or_without_its_unit(load, count):
    database = load(f"{count},task-clock,216091520,100.00,,\n")
    assert rows(database, "SELECT value FROM counter") == [(216090000,)]


@pytest.mark.parametrize("line, cause", [
    ("1,234,,cycles,5000,100.00,,", "thousands"), ("1,234,567,,cycles,5000,100.00,,", "thousands"),
    ("CPU0,1,234,,cycles,5000,100.00,,", "thousands"),
    ("S0,2,1,234,,cycles,5000,100.00,,", "thousands"),
    ("1,234.56,msec,task-clock,5000,100.00,,", "thousands"),
    ('"1,234,567",,cycles,5000,100.00,,', "thousands"),
    ("1.234.567;;cycles;5000;100,00;;", "thousands"),
    ("1\u202f234;;cycles;5000;100,00;;", "thousands"),
    ("1.23E+10,,cycles,5000,100,,", "exponent"), ("12,,cycles,2.1E+11,100,,", "exponent"),
    ('{"counter-value":"1","event":"cs","event-runtime":4e+07,"pcnt-running":100}', "exponent"),
    ("0.42,,power/energy-pkg/,5000,100.00,,", "unit is missing")])
def test_a_number_that_was_respelt_is_refused_with_its_line(tmp_path, line, cause):
    (tmp_path / "counts").write_text(f"S0,2,345,,cs,5000,100.00,,\n{line}\n")
    said = pconv("check", tmp_path / "counts", status=2).stderr
    assert "line 2" in said and cause in said


def test_locks_and_block_requests_are_spans(load):
    issue, complete = "block:block_rq_issue: 254,0 WS 4096", "block:block_rq_complete: 254,0 WS"
    database = load(f"dd 7 [001] 1.000001: {issue} () 8 + 8 0x2,0,4 [dd]\n"
                    f"dd 7 [001] 1.000002: {issue} () 16 + 8 [dd]\n"
                    f"swapper 0 [000] 1.000011: {complete} () 8 + 8 0x2,0,4 [0]\n"
                    f"swapper 0 [000] 1.000022: {complete} () 16 + 8 [-5]\n"
                    "dd 7 [001] 1.000030: lock:contention_begin: 0xffff8cf9808fb7dc (flags=SPIN)\n"
                    "dd 7 [001] 1.000033:   lock:contention_end: 0xffff8cf9808fb7dc (ret=0)\n")
    assert rows(database, "SELECT name, duration_ns, error FROM span ORDER BY start_ts") == [
        ("write:254,0", 10000, None), ("write:254,0", 20000, "EIO"), ("spinlock", 3000, None)]


def test_the_scheduler_as_its_plugin_prints_it(load):
    database = load("a 7 [000] 1.000001: sched:sched_switch: a:7 [120] D ==> k/u8:1:9 [120]\n"
                    "k/u8:1 9 [000] 1.000003: sched:sched_wakeup: a:7 [120] success=1 CPU:000\n"
                    "k/u8:1 9 [000] 1.000004: sched:sched_switch: k/u8:1:9 [120] S ==> a:7 [120]\n")
    assert rows(database, "SELECT state, duration_ns, waker_tid FROM thread_state WHERE tid = 7 "
                "ORDER BY start_ts") == [("blocked", 2000, 9), ("runnable", 1000, None)]


def test_a_lost_line_fails_the_check(load):
    database = load("demo 97 5.621100: 1 page-faults:u: 4016ad main (/demo)\n"
                    "demo 97 5.621105: PERF_RECORD_LOST lost 319\n")
    assert rows(database, "SELECT count FROM loss") == [(319,)]
    assert "error: lost" in pconv("check", database, status=1).stdout


def test_script_has_offsets_and_can_leave_inlined_calls_out(tmp_path):
    binary = build("inlined.c", tmp_path / "inlined")
    start, size = functions(binary)["main"]
    synthesize(tmp_path / "a.data", binary, file_offsets(binary, [start, start + size - 1]),
               f"build_id={build_id(binary)}")
    done = pconv("script", convert(tmp_path / "a.data", tmp_path / "a.db"), "--no-inline")
    assert re.findall(r" (main\S*) \(", done.stdout) == ["main+0x0", f"main+{size - 1:#x}"]
    assert "ignoring" not in done.stderr


def test_script_help_describes_no_inline_once():
    usage = pconv("script", "--help").stdout
    lines = [line for line in usage.splitlines() if "--no-inline" in line]
    assert len(lines) == 1 and "out of stacks" in lines[0]
