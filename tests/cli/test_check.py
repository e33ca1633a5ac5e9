"""Each check, on real recordings and on made-up ones, firing and staying quiet."""

from pathlib import Path

import pytest

from check_recordings import (CPU_CLOCK, CYCLES, FAULTS, HYBRID, INSTRUCTIONS, MS, ON_EXEC, START,
                              TASK_CLOCK, counts, group, samples)
from findings import check, raised, synthesize
from harness import ROOT, SAMPLES, convert, pconv, query

DIVERGED = {"error group-divergence", "warning throttled"}

# Every error and warning that a real recording raises. The others raise none.
FAULTY_SAMPLES = {
    "cpu-unplugged-midway-6.1": {"warning cpu-coverage"},
    "group-children-missed-6.1": {"warning children-missed"},
    "group-throttled-6.1": {"error group-divergence", "warning throttled"},
    "group-throttled-7.3": {"warning throttled"},
    "group-throttled-notimes-6.1": {"error group-divergence", "warning throttled"},
    "group-throttled-s390x-6.1": {"error group-divergence", "warning throttled"},
    "group-throttled-taskclock-7.3": {"error impossible-value", "warning throttled"},
    "hw-group-throttled-arm64-6.1": {"error group-divergence", "warning throttled"},
    "hw-ipc-throttled-arm64-6.1": {"error group-divergence", "warning throttled"},
    "hw-ipc-throttled-arm64-7.3": {"warning throttled"},
    "hw-multiplexed-arm64-6.1": {"warning multiplexed"},
    "hw-never-scheduled-arm64-6.1": {"warning not-counted"},
    "killed-6.1": {"error incomplete"},
    "lost-6.1": {"error lost"},
    "lost-at-end-6.1": {"error lost"},
    "lost-group-6.1": {"error lost"},
    "lost-two-events-6.1": {"error lost"},
    "read-at-exit-7.3": {"error impossible-value"},
    "stat-multiplexed-arm64-6.1": {"warning multiplexed"},
    "stat-not-counted-arm64-6.1": {"error not-counted"},
    "throttled-inherit-6.1": {"warning throttled"},
    "throttled-sleepy-6.1": {"error group-divergence", "warning throttled"},
    "timer-overrun-7.3": {"warning low-coverage"},
}


@pytest.fixture(scope="module")
def real(tmp_path_factory):
    """The findings of each sample, by its name."""
    database = tmp_path_factory.mktemp("check") / "all.db"
    pconv("convert", *SAMPLES.glob("*.data"), "-o", database, "--no-symbols")
    rows = check(database)
    return {
        Path(path).stem: [row for row in rows if row["recording_id"] == recording]
        for recording, path in query(database, "SELECT id, path FROM recording")
    }


def test_real_recordings_get_their_verdicts(real):
    assert {name: raised(rows) for name, rows in real.items() if raised(rows)} == FAULTY_SAMPLES


@pytest.mark.parametrize(
    "name, check_id, field, words",
    [
        ("hw-ipc-throttled-arm64-6.1", "group-divergence", "message", "a ratio of 2.46."),
        ("hw-ipc-throttled-arm64-6.1", "group-divergence", "message", "corrected ratio is 0.500"),
        ("hw-ipc-throttled-arm64-6.1", "group-divergence", "cause", "fixed in Linux 6.16"),
        ("group-throttled-taskclock-7.3", "impossible-value", "message", "20.4 times"),
        ("group-throttled-6.1", "throttled", "message", "76 times in 304 samples. Up to 237.2"),
        ("lost-group-6.1", "lost", "message", "347 of 1,257 records were lost (27.6%)"),
        ("lost-two-events-6.1", "lost", "message", "page-faults:u lost 350 (27.8%), syscalls:"),
        ("lost-two-events-6.1", "lost", "message", "CPU 0 lost 700"),
        ("lost-at-end-6.1", "lost", "cause", "full when the recording ended"),
        ("hw-multiplexed-arm64-6.1", "multiplexed", "message", "ran for 33.3%"),
        ("stat-not-counted-arm64-6.1", "not-counted", "message", "#7 was enabled for 120.9 ms and"),
        ("stat-not-counted-arm64-6.1", "not-counted", "message", "branches was never enabled"),
        ("timer-overrun-7.3", "low-coverage", "message", "cover 3.0%"),
        ("cpu-unplugged-midway-6.1", "cpu-coverage", "message", "CPU 1 after 0.319 s of 0.925 s"),
        ("group-children-missed-6.1", "children-missed", "message", "follow 2 processes that"),
        ("read-at-exit-6.1", "children-missed", "message", "no READ record"),
        ("killed-6.1", "incomplete", "message", "802 samples"),
        ("group-no-read-6.1", "group-divergence", "advice", "add :S"),
        ("group-throttled-notimes-6.1", "impossible-value", "advice", "--running-time"),
        ("switch-events-6.1", "few-samples", "message", "25 samples, a share can be off by 20 "),
    ],
)
def test_finding_gives_the_evidence(real, name, check_id, field, words):
    rows = real[name]
    assert any(words in row[field] for row in rows if row["check"] == check_id), rows


@pytest.mark.parametrize("name", ["group-healthy-6.1", "hw-ipc-healthy-arm64-6.1", "plain-6.1"])
def test_healthy_recording_gets_not_even_a_note(real, name):
    assert real[name] == []


@pytest.mark.parametrize(
    "name, expected, words",
    [
        ("ipc-mildly-throttled", DIVERGED, "corrected ratio is 0.500"),
        ("ipc-briefly-throttled", DIVERGED, "corrected ratio is 0.500"),
        ("ipc-always-throttled", DIVERGED, "corrected ratio is 0.500"),
        ("throttled-while-asleep", {"warning throttled"}, "25 times in 115 samples"),
        ("cycles-unplugged", {"warning cpu-coverage"}, "cycles stops on CPU 2"),
        ("cycles-on-all-cpus", set(), ""),
        ("stat-unsupported", {"error not-counted"}, "does not support it"),
        ("stat-group-too-large", {"error not-counted"}, "its group is too large"),
        ("stat-pinned-out", {"error not-counted"}, "pinned and found no free counter"),
    ],
)
def test_borderline_recordings(name, expected, words):
    rows = check(ROOT / "tests" / "fixtures" / "checks" / f"{name}.data.gz")
    assert raised(rows) == expected
    assert words in " ".join(f"{row['message']} {row['cause']}" for row in rows)


def test_findings_say_when_and_where(real):
    for name, check_id in [
        ("group-throttled-taskclock-7.3", "impossible-value"),
        ("timer-overrun-7.3", "low-coverage"),
        ("lost-6.1", "lost"),
    ]:
        row = next(row for row in real[name] if row["check"] == check_id)
        assert row["cpu"] is not None and row["start_ts"] <= row["end_ts"], row


@pytest.fixture
def judge(tmp_path):
    return lambda lines, *flags: check(synthesize(tmp_path / "made.data", lines), *flags)


def notes(rows):
    return {row["check"] for row in rows if row["severity"] == "info"}


@pytest.mark.parametrize(
    "leader, member, steps, release, expected",
    [
        (CYCLES, CYCLES, [(MS, MS * 11 // 10, 0)] * 200, "7.3.0", {"error group-divergence"}),
        (CYCLES, CYCLES, [(MS, MS + 1000, 0)] * 200, "7.3.0", set()),
        (CYCLES, CYCLES + " flags=exclude_kernel", [(MS, MS // 2, 0)] * 200, "6.1.0", set()),
        (CPU_CLOCK, CPU_CLOCK, [(MS, MS * 94 // 100, 0)] * 200, "6.1.0", set()),
        # Every interval crosses a throttle, so there is no baseline.
        (CYCLES, CYCLES, [(MS, 4 * MS, 3)] * 200, "6.1.0", DIVERGED),
        (CPU_CLOCK, FAULTS, [(MS, 50, 0), (MS, 200, 3)] * 100, "6.1.0", DIVERGED),
        (CPU_CLOCK, FAULTS, [(MS, 50, 0), (MS, 50, 3)] * 100, "6.1.0", {"warning throttled"}),
        # Bursts that happen to meet throttles: on a fixed kernel, few of them, or tiny.
        (CPU_CLOCK, FAULTS, [(MS, 5, 0), (MS, 200, 3)] * 100, "6.16.0", {"warning throttled"}),
        (CPU_CLOCK, FAULTS, [(MS, 900, 3)] * 3 + [(MS, 1, 0)] * 200, "6.1.0",
         {"warning throttled"}),
        (CPU_CLOCK, FAULTS, [(MS, 3, 0)] + [(MS, 1, 3)] * 9 + [(MS, 0, 0)] * 200, "6.1.0",
         {"warning throttled"}),
        # A slight change across throttles convicts only a kernel that has the fault.
        (CYCLES, INSTRUCTIONS, [(MS, MS, 0), (MS, 1300_000, 1)] * 100, "6.1.0", DIVERGED),
        (CYCLES, INSTRUCTIONS, [(MS, MS, 0), (MS, 1300_000, 1)] * 100, "6.16.0",
         {"warning throttled"}),
        # Drift in the other intervals cancels the fault in the totals.
        (CPU_CLOCK, CPU_CLOCK, ([(MS, 950_000, 0)] * 9 + [(MS, 1450_000, 1)]) * 20, "6.1.0",
         DIVERGED),
        # The evidence outweighs a kernel's number.
        (CYCLES, INSTRUCTIONS, [(MS, MS, 0), (MS, 9 * MS, 8)] * 100, "7.3.0", DIVERGED),
    ],
)
def test_group_divergence(judge, leader, member, steps, release, expected):
    assert raised(judge(group(leader, member, steps, release))) == expected


@pytest.mark.parametrize("jump, expected", [(40, {"error impossible-value"}), (1, set())])
def test_clock_without_times_is_held_to_the_timestamps(judge, jump, expected):
    steps = [(MS, MS, 0), (jump * MS, jump * MS, 3)] * 100
    rows = judge(group(TASK_CLOCK, TASK_CLOCK, steps, "7.3.0", read="id,group"))
    assert raised(rows) == expected | {"warning throttled"}


@pytest.mark.parametrize("fall, expected", [(-90 * MS, {"error counter-backwards"}), (0, set())])
def test_reading_that_falls(judge, fall, expected):
    steps = [(MS, MS, 0)] * 100 + [(MS, fall, 0), (MS, 2 * MS - fall, 0)] + [(MS, MS, 0)] * 100
    rows = judge(group(CPU_CLOCK, CPU_CLOCK, steps))
    assert raised(rows) == expected
    if expected:
        assert "fell from 100,000,000 to 10,000,000" in rows[0]["message"]
        assert rows[0]["start_ts"] == START + 101 * MS


UNNAMED_HYBRID = [f"name=instructions type=0 config={pmu << 32 | 1}" for pmu in (8, 4)]


@pytest.mark.parametrize(
    "events, rounds, expected",
    [
        ([CYCLES], [[(900, 90, 90)], [(800, 190, 190)]], {"error counter-backwards"}),
        ([CYCLES], [[(900, 90, 90)], "final", [(800, 80, 80)], "final"], set()),
        ([CYCLES], [[(900, 90, 91)]], {"error impossible-value"}),
        (HYBRID, [[(5, 1000, 900), (5, 1000, 480)]], {"error time-accounting"}),
        (UNNAMED_HYBRID, [[(5, 1000, 900), (5, 1000, 480)]], {"error time-accounting"}),
        (HYBRID, [[(5, 666, 600), (5, 833, 400)]], {"error time-accounting"}),
        (HYBRID, [[(5, 1000, 600), (5, 1000, 400)]], set()),
        (HYBRID * 2, [[(5, 1000, 600), (5, 1000, 400)] * 2], set()),
        (HYBRID, [[(0, 1000, 0), (5, 1000, 1000)]], set()),
        (HYBRID, [[(5, 1000, 300), (5, 1000, 200)]], {"warning multiplexed"}),
        (HYBRID, [[(0, 1000, 0), (0, 1000, 0)]], {"error not-counted"}),
        (ON_EXEC, [[(5, 1000, 1000), (5, 970, 970)]], {"error time-accounting"}),
        # Attached to a running task, events are enabled one after the other.
        ([CYCLES, INSTRUCTIONS], [[(5, 1000, 1000), (5, 970, 970)]], set()),
        ([CYCLES, INSTRUCTIONS], [[(5, 1000, 1000), (5, 700, 700)]], {"error time-accounting"}),
        # The task slept throughout.
        ([CYCLES, INSTRUCTIONS], [[(0, 0, 0), (0, 0, 0)]], set()),
    ],
)
def test_counts(judge, events, rounds, expected):
    assert raised(judge(counts(events, *rounds))) == expected


@pytest.mark.parametrize("core_ms, expected", [(780, {"error time-accounting"}), (400, set())])
def test_core_types_are_known_by_their_pmus(judge, core_ms, expected):
    events = ["name=stalls type=8 config=0x71", "name=stalls type=4 config=0xa3"]
    machine, *rest = counts(events, [(5, 1000, 600), (5, 1000, core_ms)])
    pmus = ["pmu name=cpu_atom type=8", "pmu name=cpu_core type=4"]
    assert raised(judge([machine, *pmus, *rest])) == expected


@pytest.mark.parametrize("share, expected", [(0.69, {"error time-accounting"}), (0.5, set())])
def test_core_types_in_samples(judge, share, expected):
    lines = [
        f"event {event} period={MS} read=enabled,running,id ids={cpu + 1}@{cpu}@7"
        for cpu, event in enumerate(HYBRID)
    ]
    for step in range(1, 200):
        cpu = step % 2
        times = f"time={START + step * MS} enabled={step * MS} running={int(step * MS * share)}"
        values = f"values={step * MS // 2}@{cpu + 1}"
        lines.append(f"sample id={cpu + 1} cpu={cpu} pid=7 {times} {values}")
    assert raised(judge(lines)) == expected


@pytest.mark.parametrize("core_ms, expected", [(780, {"error time-accounting"}), (400, set())])
class TestCoreTypes:
    @pytest.mark.parametrize(
        "names",
        [
            ("cpu_atom/cycles:u/", "cpu_core/cycles/u"),
            ("armv7_cortex_a7/cpu_cycles/", "armv7_cortex_a15/cpu_cycles/"),
        ],
    )
    def test_known_by_name(self, judge, names, core_ms, expected):
        events = [f"name={name} type={pmu} config=17" for pmu, name in enumerate(names, 8)]
        assert raised(judge(counts(events, [(5, 1000, 600), (5, 1000, core_ms)]))) == expected

    def test_task_counted_on_each_cpu(self, judge, core_ms, expected):
        lines = ["machine counts", *(f"event {e} period=0 read=enabled,running" for e in HYBRID)]
        lines += ["thread_map tids=7", "cpu_map cpus=0,1"]
        for cpu, ms in enumerate([600, core_ms]):
            lines.append(f"stat id={cpu + 1} cpu={cpu} enabled={1000 * MS} running={ms * MS}")
        assert raised(judge([*lines, "stat_round final"])) == expected

    def test_read_at_exit(self, judge, core_ms, expected):
        lines = [f"event {e} period=0 read=enabled,running,id flags=inherit" for e in HYBRID]
        for event, ms in enumerate([600, core_ms], 1):
            times = f"time={START} enabled={1000 * MS} running={ms * MS}"
            lines.append(f"read id={event} pid=7 values=5@{event} {times}")
        assert raised(judge(lines)) == expected


@pytest.mark.parametrize("period, expected", [(20_000, {"warning low-coverage"}), (MS, set())])
def test_two_fifths_covered_blames_only_a_fast_timer(judge, period, expected):
    lines = [f"event {CPU_CLOCK} period={period} read=id"]
    for now in range(0, 500 * period, period * 5 // 2):
        lines.append(f"sample pid=7 time={START + now} values={now}@1")
    assert raised(judge(lines)) == expected


def test_hybrid_shares_are_reported(judge):
    [row] = judge(counts(HYBRID, [(5, 1000, 900), (5, 1000, 480)]))
    assert "138%: 90% for cpu_atom/instructions/, 48% for" in row["message"]
    assert "6.15" in row["cause"]


@pytest.mark.parametrize("share, expected", [(1, set()), (0.5, {"warning multiplexed"})])
def test_task_that_moves_between_cpus(judge, share, expected):
    ids = ",".join(f"{cpu + 1}@{cpu}@7" for cpu in range(4))
    lines = [f"event {CYCLES} period={MS} read=enabled,running,id ids={ids}"]
    for step in range(400):
        cpu, own = step % 4, (step // 4 + 1) * MS
        times = f"time={START + step * MS} enabled={(step + 1) * MS} running={int(own * share)}"
        lines.append(f"sample id={cpu + 1} cpu={cpu} pid=7 {times} values={own}@{cpu + 1}")
    assert raised(judge(lines)) == expected


@pytest.mark.parametrize(
    "record, expected",
    [
        ("lost count=9", {"warning lost"}),
        ("lost count=12", {"error lost"}),
        ("lost_samples count=9", {"warning lost"}),
        ("lost_samples count=900 filtered", set()),
    ],
)
def test_lost_share(judge, record, expected):
    lines = [f"event {CYCLES}", *samples(200), f"{record} time={2 * START}"]
    assert raised(judge(lines)) == expected


def test_closing_total_of_zero_is_no_loss(tmp_path):
    lines = [f"event {CYCLES}", *samples(200), "lost_samples count=0"]
    database = convert(synthesize(tmp_path / "a.data", lines), tmp_path / "a.db", "--no-symbols")
    assert query(database, "SELECT lost FROM stream") == [(0,)]
    assert query(database, "SELECT * FROM loss") == check(database) == []


def whole_cpus(event, last_ms, listed_cpu=5, pid=0):
    yield f"event {event} period={4 * MS} ids=1@0@-1,2@{listed_cpu}@-1"
    for ms in range(0, 1000, 4):
        yield f"sample id=1 cpu=0 pid={pid} time={START + ms * MS}"
        if ms < last_ms:
            yield f"sample id=2 cpu=5 pid=8 time={START + ms * MS}"


@pytest.mark.parametrize(
    "lines, severity, words",
    [
        (list(whole_cpus(CPU_CLOCK, 0)), "warning", "CPU 5 has no samples"),
        (list(whole_cpus(CPU_CLOCK, 500)), "warning", "CPU 5 after 0.496 s"),
        (list(whole_cpus(CPU_CLOCK, 1000, listed_cpu=1)), "warning", "CPU 1 were taken on CPU 5"),
        (list(whole_cpus(CYCLES, 0)), "info", "idle or offline"),
        (list(whole_cpus(CPU_CLOCK, 0, pid=7)), "info", "cgroup"),
    ],
    ids=["never starts", "stops", "mixed up", "may be idle", "may be a cgroup"],
)
def test_cpu_coverage(judge, lines, severity, words):
    [row] = judge(lines)
    assert (row["check"], row["severity"]) == ("cpu-coverage", severity)
    assert words in row["message"]


@pytest.mark.parametrize("event, last_ms", [(CPU_CLOCK, 960), (CYCLES, 500)])
def test_cpu_that_ends_with_the_rest_or_idles(judge, event, last_ms):
    assert judge(whole_cpus(event, last_ms)) == []


def test_cpu_that_stops_without_an_id_index(judge):
    lines = [f"event {CPU_CLOCK} period={MS}", *samples(900), *samples(300, "cpu=1")]
    assert judge(lines) == []  # one task, which left that CPU
    idle = f"sample pid=0 time={START + 900 * MS}"
    assert raised(judge([*lines, idle])) == {"warning cpu-coverage"}


def test_cpu_silenced_by_a_full_buffer_is_only_a_loss(judge):
    assert raised(judge([*whole_cpus(CPU_CLOCK, 500), "lost_samples id=2 count=125"])) == {
        "error lost"
    }


@pytest.mark.parametrize("enabled_ms, expected", [(300, {"warning cpu-coverage"}), (990, set())])
def test_counted_cpu_that_stops(judge, enabled_ms, expected):
    lines = ["machine counts", f"event {CYCLES} period=0 read=enabled,running ids=1,2"]
    lines += ["thread_map tids=-1", "cpu_map cpus=0,1"]
    for cpu, ms in enumerate([1000, enabled_ms]):
        lines.append(f"stat id={cpu + 1} cpu={cpu} value=5 enabled={ms * MS} running={ms * MS}")
    assert raised(judge([*lines, "stat_round final"])) == expected


@pytest.mark.parametrize(
    "opened, expected",
    [
        ("ids=1@0@7", {"warning children-missed"}),
        ("flags=enable_on_exec", {"warning children-missed"}),
        ("ids=1@0@7 flags=inherit", set()),
        ("ids=1@0@-1", set()),
        ("ids=1@0@7,2@0@8", set()),
    ],
)
def test_children_missed(judge, opened, expected):
    lines = [f"event {CYCLES} {opened}", f"fork pid=7 tid=8 ppid=7 time={START}", *samples(200)]
    assert raised(judge(lines)) == expected


def test_truncated_file_is_incomplete(tmp_path):
    whole = (SAMPLES / "pipe-s390x-6.1.data").read_bytes()
    (tmp_path / "cut.data").write_bytes(whole[:-101])
    assert raised(check(tmp_path / "cut.data")) == {"error incomplete"}


def test_checks_that_cannot_judge_name_the_flag(judge):
    [row] = judge([f"event {CPU_CLOCK} period=20000", *samples(200)])
    assert (row["check"], row["severity"]) == ("low-coverage", "info") and ":S" in row["advice"]
    [row] = judge(group(CYCLES, INSTRUCTIONS, [(MS, MS, 0)] * 200, read="id,group"))
    assert (row["check"], row["severity"]) == ("multiplexed", "info")
    assert "--running-time" in row["advice"]


def test_symbols(tmp_path):
    recording = SAMPLES / "callgraph-dwarf-6.1.data"
    assert "warning symbols" in raised(check(recording, "--symfs", tmp_path))
    named = check(recording, "--symfs", SAMPLES / "symfs")
    assert "symbols" not in {row["check"] for row in named}


def test_stacks(tmp_path):
    rows = check(SAMPLES / "callgraph-dwarf-6.1.data", "--symfs", tmp_path)
    [row] = [row for row in rows if row["check"] == "stacks"]
    assert row["severity"] == "warning" and "--symfs" in row["advice"]
    assert check(SAMPLES / "callgraph-fp-6.1.data") == []


def test_few_samples(judge):
    assert raised(judge([f"event {CYCLES}", "comm pid=7 name=idle"])) == {"warning few-samples"}
    assert notes(judge([f"event {CYCLES}", *samples(99)])) == {"few-samples"}
    assert judge([f"event {CYCLES}", *samples(100)]) == []
    assert judge([f"event {FAULTS} period=1", *samples(3)]) == []
