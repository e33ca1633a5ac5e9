"""Every path that starts threads, for `make test-tsan`. A race gives an exit status of its own."""

import gzip

import pytest

from harness import SAMPLES, convert, one, pconv, query
from recording import database_of, need
from workloads import build

STACKS = """SELECT s.ts, s.tid, f.depth, f.function, f.dso, f.line
            FROM sample s JOIN stack_frame f USING (stack_id) ORDER BY 1, 2, 3, 4"""
SYMFS = ["--symfs", SAMPLES / "symfs"]


@pytest.fixture(autouse=True)
def stop_at_a_race(monkeypatch):
    monkeypatch.setenv("TSAN_OPTIONS", "exitcode=99:halt_on_error=1")


@pytest.fixture(scope="module")
def demo(tmp_path_factory):
    return build(SAMPLES / "demo.c", tmp_path_factory.mktemp("demo") / "demo", "-pthread")


def require_same_with_threads(recording, directory, *flags):
    alone = convert(recording, directory / "alone.db", "--jobs", 1, *flags)
    helped = convert(recording, directory / "helped.db", "--jobs", 4, *flags)
    assert query(helped, STACKS) == query(alone, STACKS) != []


def test_several_inputs_at_once(tmp_path):
    names = ["callgraph-fp", "callgraph-dwarf", "offcpu", "pipe-tracepoint", "zstd", "threads-dir"]
    inputs = [SAMPLES / f"{name}-6.1.data" for name in names] + [tmp_path / "packed.gz"]
    inputs[-1].write_bytes(gzip.compress((SAMPLES / "offcpu-systemwide-6.1.data").read_bytes()))
    for jobs in (3, 2 * len(inputs)):
        database = tmp_path / f"{jobs}.db"
        pconv("convert", *inputs, "-o", database, "--jobs", jobs, *SYMFS)
        assert one(database, "SELECT count(*) FROM recording") == len(inputs)


def test_one_input_fails_while_others_run(tmp_path):
    (tmp_path / "bad").write_text("not a recording")
    inputs = [SAMPLES / "callgraph-dwarf-6.1.data", tmp_path / "bad", SAMPLES / "lost-6.1.data"]
    done = pconv("convert", *inputs, "-o", tmp_path / "a.db", "--jobs", 6, *SYMFS, status=2)
    assert str(tmp_path / "bad") in done.stderr


def test_symbol_workers(tmp_path):
    require_same_with_threads(SAMPLES / "callgraph-dwarf-6.1.data", tmp_path, *SYMFS)


def test_reading_ahead_while_unwinding(tmp_path, demo):
    flags = ["-e", "cpu-clock:u", "-c", 250000, "--call-graph", "dwarf"]
    need(*flags)
    pconv("record", "-o", tmp_path / "perf.data", *flags, "--", demo, "threads", 2, 200)
    require_same_with_threads(tmp_path / "perf.data", tmp_path)


@pytest.mark.parametrize("form", [[], ["-z"]], ids=["plain", "compressed"])
def test_recording_with_threads(tmp_path, demo, form):
    flags = ["-e", "cpu-clock:u", "-c", 100000, "-g", "-m", 2, "--threads", *form]
    need(*flags)
    pconv("record", "-o", tmp_path / "perf.data", *flags, "--", demo, "threads", 4, 100)
    assert one(database_of(tmp_path / "perf.data"), "SELECT count(DISTINCT tid) FROM sample") > 1
