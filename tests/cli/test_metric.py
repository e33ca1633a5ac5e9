"""The metric view, and what pconv stat shows of it."""

import json

import pytest

from harness import SAMPLES, convert, one, pconv, query, synthesize
from recording import database_of, need

USER_ONLY = "flags=exclude_kernel"


def metrics(directory, *counts, thread=7, cpu=-1, sql="SELECT name, round(value, 3) FROM metric"):
    """Each count is the words of an event, its value, and optionally its running share."""
    lines = [f"event {count[0]} ids={id}" for id, count in enumerate(counts, 1)]
    lines += [f"thread_map tids={thread}", f"cpu_map cpus={cpu}"]
    lines += [f"stat id={id} cpu={cpu} value={value} enabled=100 running={100 * (*rest, 1)[0]:.0f}"
              for id, (_, value, *rest) in enumerate(counts, 1)]
    return dict(query(synthesize(directory, "\n".join([*lines, "stat_round elapsed=1000 final"])),
                      sql))


def hardware(config, name, more=""):
    return f"type=0 config={config} name={name} {more}"


CYCLES, INSTRUCTIONS = hardware(0, "cycles"), hardware(1, "instructions")


def test_ratios_use_scaled_counts_and_carry_each_share(tmp_path):
    counts = [(CYCLES, 1000, 0.5), (INSTRUCTIONS, 3000), ("type=1 config=1 name=task-clock", 1500),
              (hardware(4, "branch-instructions"), 400), (hardware(5, "branch-misses"), 10),
              ("type=3 config=0 name=L1-dcache-loads", 200),
              ("type=3 config=65536 name=L1-dcache-load-misses", 10)]
    assert metrics(tmp_path, *counts) == {"ipc": 1.5, "cpus_utilized": 1.5,
                                          "branch_miss_rate": 2.5, "l1d_miss_rate": 5}
    [(share, inputs)] = query(tmp_path / "made.db",
                              "SELECT running_share, inputs FROM metric WHERE name = 'ipc'")
    assert (share, json.loads(inputs)) == (0.5, {"cycles": 0.5, "instructions": 1})


@pytest.mark.parametrize("counts", [
    [(INSTRUCTIONS, 10)],
    [(CYCLES, 0), (INSTRUCTIONS, 10)],
    [(CYCLES, 10), (INSTRUCTIONS, 0, 0)],
    [(CYCLES, 10), (hardware(1, "instructions:u", USER_ONLY), 10)],
    [(hardware(8 << 32, "cpu_atom/cycles/"), 10),
     (hardware(4 << 32 | 1, "cpu_core/instructions/"), 9)],
])
def test_no_figure_comes_from_missing_or_unlike_inputs(tmp_path, counts):
    assert metrics(tmp_path, *counts) == {}


def test_the_clock_of_a_whole_cpu_says_nothing_of_its_use(tmp_path):
    assert metrics(tmp_path, ("type=1 config=0 name=cpu-clock", 1000), thread=-1, cpu=0) == {}


@pytest.mark.parametrize("counts", [
    {"retiring": 40, "bad-spec": 10, "fe-bound": 20, "be-bound": 30},
    {"total-slots": 100, "slots-retired": 40, "slots-issued": 45, "recovery-bubbles": 5,
     "fetch-bubbles": 20},
])
@pytest.mark.parametrize("form", ["topdown-{}", "cpu/topdown-{}/u"])
def test_top_down_level_1(tmp_path, counts, form):
    events = [(f"type=4 config={n} name={form.format(name)}", n) for name, n in counts.items()]
    assert metrics(tmp_path, *events) == {"retiring": 40, "bad_speculation": 10,
                                          "frontend_bound": 20, "backend_bound": 30}


def test_a_file_of_perf_stat_has_metrics_too(tmp_path):
    database = convert(SAMPLES / "stat-perf7.3.data", tmp_path / "a.db")
    assert one(database, "SELECT value FROM metric WHERE name = 'cpus_utilized'") == pytest.approx(
        one(database, "SELECT 1.0 * value / ts FROM counter WHERE event = 'task-clock'"))


def test_stat_shows_what_its_recording_holds(tmp_path):
    need()
    words = ["stat", "-e", "task-clock:u", "-o", tmp_path / "a.data"]
    clock, elapsed = json.loads(pconv(*words, "--format", "json", "--", "ls").stdout)
    database = database_of(tmp_path / "a.data")
    assert [(clock["metric"], pytest.approx(clock["metric_value"]))] == query(
        database, "SELECT name, value FROM metric")
    assert [(elapsed["user_ns"], elapsed["system_ns"])] == query(
        database, "SELECT user_ns, system_ns FROM run")
    said = pconv(*words, "--", "true").stderr.splitlines()
    assert "CPUs utilized" in said[-1]
    assert [line.split()[-1] for line in said[2:-1]] == ["elapsed", "user", "system"]
