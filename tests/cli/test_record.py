"""What pconv record puts in a recording, as pconv and as perf read it."""

import collections
import json
import os
import platform
import re
import shutil
import signal
import subprocess
import tempfile
import time
from pathlib import Path

import pytest

from harness import PCONV, one, pconv, query, run
from recording import PATIENCE, database_of, need, perfs_samples, record, recorder
from workloads import build_id, perf, require

CLOCK = ["-e", "cpu-clock:u", "-c", 500000]
CALLERS_OF_HOT = """
    SELECT DISTINCT f.function FROM sample s JOIN stack_frame f USING (stack_id)
    WHERE s.function = 'hot'"""
FORMS = {
    "plain": [],
    "compressed": ["-z"],
    "wrapping": ["-g", "-m", "2"],
    "wrapping and compressed": ["-z3", "-g", "-m", "2"],
    "threads": ["--threads=cpu", "-g", "-m", "2"],
    "compressed threads": ["--threads=2", "-z"],
    "dwarf": ["--call-graph", "dwarf,1024"],
    "every field": ["-d", "-W", "--switch-events", "-k", "CLOCK_MONOTONIC_RAW"],
}


def kernel_is_at_least(*version):
    return tuple(map(int, re.findall(r"\d+", platform.release())[:2])) >= version


@pytest.mark.parametrize("form", FORMS)
def test_perf_reads_the_same_samples(demo, tmp_path, form):
    db, said = record(tmp_path, *CLOCK, *FORMS[form], "--", demo, "threads", 2, 40)
    ours = query(db, "SELECT tid, cpu, ts, ip FROM sample ORDER BY 1, 2, 3, 4")
    assert len(ours) > 20 and f": {len(ours)} samples" in said
    assert query(db, "SELECT code FROM diagnostic WHERE severity <> 'info'") == []
    assert perfs_samples(tmp_path / "perf.data") == ours


@pytest.mark.parametrize(
    "words, fields",
    [
        (["-e", "cpu-clock:upp", "-F", 99], {"precise_ip: 2", "freq: 1", "sample_freq }: 99"}),
        (["-e", "cpu-clock:uD", "-k", "raw"], {"pinned: 1", "exclude_kernel: 1", "clockid: 4"}),
        (["--call-graph", "dwarf,4096"], {"sample_stack_user: 4096", "exclude_callchain_user: 1"}),
    ],
)
def test_perf_sees_the_flags_in_the_attr(tmp_path, words, fields):
    need()
    require("perf")
    pconv("record", *words, "--", "true", cwd=tmp_path)
    assert fields <= set(re.split(", |\n", perf("evlist", "-v", cwd=tmp_path).stdout))


def test_perf_report_names_the_same_functions(demo, tmp_path):
    require("perf")
    db, _ = record(tmp_path, *CLOCK, "--", demo, "forks", 2, 40)
    report = perf("report", "-i", tmp_path / "perf.data", "--stdio", "-F", "sample,sym").stdout
    theirs = {name: int(count) for count, name in re.findall(r"(\d+) +\[\.\] (hot|cold)", report)}
    counts = """SELECT function, count(*) FROM sample WHERE function IN ('hot', 'cold')
                GROUP BY 1"""
    assert theirs == dict(query(db, counts)) and theirs["hot"] > theirs["cold"]


def test_a_pipe_holds_nothing_but_the_recording(demo, tmp_path):
    script = f"echo noise; exec {demo} spin 30"
    done = pconv("record", *CLOCK, "-o", "-", "--", "sh", "-c", script, text=False)
    (tmp_path / "pipe.data").write_bytes(done.stdout)
    db = database_of(tmp_path / "pipe.data")
    assert b"noise\n" in done.stderr
    assert query(db, "SELECT DISTINCT event FROM sample") == [("cpu-clock:u",)]
    assert len(perfs_samples(tmp_path / "pipe.data")) == one(db, "SELECT count(*) FROM sample")


def test_the_header_lets_check_judge(demo, tmp_path):
    before = time.time_ns()
    db, said = record(tmp_path, "--", demo, "spin", 20)
    [[host, kernel, command, start]] = query(
        db, "SELECT host, kernel, command, first_ts + wall_offset_ns FROM recording"
    )
    assert (host, kernel) == (platform.node(), platform.release())
    assert command.endswith("demo spin 20") and before < start < time.time_ns()
    name = one(db, "SELECT DISTINCT event FROM sample")
    assert name.startswith("cpu-clock" if "cannot sample cycles" in said else "cycles")
    if kernel_is_at_least(6, 0):
        assert one(db, "SELECT build_id FROM dso WHERE name = 'demo'") == build_id(demo)
        totals = "SELECT count(lost) FROM stream"
        assert one(db, totals) == os.sysconf("SC_NPROCESSORS_ONLN")


@pytest.mark.parametrize("flags", [["-g"], ["--call-graph", "dwarf"]], ids=["fp", "dwarf"])
def test_call_chains_reach_main(demo, tmp_path, flags):
    db, _ = record(tmp_path, *CLOCK, *flags, "--", demo, "spin", 20)
    assert {("spin",), ("main",)} <= set(query(db, CALLERS_OF_HOT))


@pytest.mark.parametrize(
    "flags",
    [["-g"], ["--call-graph", "dwarf"], ["-g", "--off-cpu", "-e", "{cpu-clock,task-clock}:S"]],
    ids=["fp", "dwarf", "group"],
)
def test_an_ordinary_user_records_call_chains(demo, tmp_path, flags):
    if int(Path("/proc/sys/kernel/perf_event_paranoid").read_text()) != 2:
        pytest.skip("kernel.perf_event_paranoid is not 2")
    nobody = {"user": 65534, "group": 65534, "extra_groups": []} if os.geteuid() == 0 else {}
    with tempfile.TemporaryDirectory() as shared:
        os.chmod(shared, 0o755)
        programs = [shutil.copy(program, shared) for program in (PCONV, demo)]
        words = ["record", *flags, "-o", "-", "--", programs[1], "spin", 20]
        done = run(programs[0], *words, text=False, cwd=shared, **nobody)
        (tmp_path / "perf.data").write_bytes(done.stdout)
        db = database_of(tmp_path / "perf.data")
    assert b"measuring user code only" in done.stderr
    assert {("spin",), ("main",)} <= set(query(db, CALLERS_OF_HOT))


def test_a_group_read_has_times_and_follows_children(demo, tmp_path):
    events = "both{cpu-clock,task-clock}:uS"
    db, said = record(tmp_path, "-e", events, "-c", 500000, "--", demo, "forks", 2, 30)
    assert query(db, "SELECT name, position, group_name FROM event") == [
        ("cpu-clock", 0, "both"),
        ("task-clock", 1, "both"),
    ]
    if "cannot follow" in said:
        assert not kernel_is_at_least(6, 12)
        return
    totals = query(db, """
        SELECT sum(r.delta), sum(r.running_delta_ns), count(r.lost) = count(*)
        FROM reading r JOIN sample s ON s.id = r.sample_id
        WHERE s.pid IN (SELECT pid FROM sample WHERE function = 'hot')
        GROUP BY s.pid, r.position""")
    assert len(totals) == 4
    for counted, running_ns, has_lost_counts in totals:
        assert counted == pytest.approx(running_ns, rel=0.25) and has_lost_counts


def test_a_fixed_period_samples_every_nth_fault(demo, tmp_path):
    # Each CPU counts towards a period of its own.
    command = ["taskset", "-c", min(os.sched_getaffinity(0)), demo, "faults", 2000]
    db, _ = record(tmp_path, "-e", "page-faults:u", "-c", 100, "-d", "--", *command)
    [[samples, events]] = query(db, "SELECT count(*), sum(period) FROM sample")
    assert 19 <= samples <= 24 and events == samples * 100
    assert one(db, "SELECT count(*) FROM sample_detail WHERE addr <> 0") == samples


@pytest.mark.parametrize("faults_after", [0, 5000], ids=["at the end", "midway"])
def test_every_fault_is_sampled_or_counted_as_lost(demo, tmp_path, faults_after):
    if not kernel_is_at_least(6, 0):
        pytest.skip("loss totals need Linux 6.0")
    output = tmp_path / "perf.data"
    script = f"read line; {demo} faults 5000; echo done"
    if faults_after:
        script += f"; read line; {demo} faults {faults_after}"
    words = ["-e", "page-faults:u", "-c", 1, "-m", 1, "--", "sh", "-c", script]
    with recorder(output, *words, stdout=subprocess.PIPE) as process:
        process.send_signal(signal.SIGSTOP)
        os.waitpid(process.pid, os.WUNTRACED)
        os.write(process.stdin.fileno(), b"\n")
        assert process.stdout.readline() == "done\n"
        process.send_signal(signal.SIGCONT)
        said = process.communicate("\n", PATIENCE)[1]
    samples, lost = map(int, re.search(r"(\d+) samples, (\d+) lost", said).groups())
    of_starting_up = samples + lost - 5000 - faults_after
    assert lost >= 2500 and 0 <= of_starting_up <= 1000
    assert "use a larger -m" in said
    assert one(database_of(output), "SELECT sum(lost) FROM loss_summary") == lost


def test_tracepoints_carry_their_formats(demo, tmp_path):
    need("-e", "sched:sched_switch")
    db, _ = record(tmp_path, "-e", "sched:sched_sw*ch,cpu-clock", "--", demo, "sleep", 2)
    fields = query(db, "SELECT fields FROM sample WHERE event = 'sched:sched_switch'")
    assert [json.loads(text)["prev_comm"] for [text] in fields].count("demo") >= 2
    require("perf")
    script = perf("script", "-i", tmp_path / "perf.data").stdout
    assert script.count("sched:sched_switch: ") == len(fields) and "demo" in script


def test_off_cpu_time_has_the_stack_that_slept(demo, tmp_path):
    need("-e", "context-switches:k")
    db, _ = record(tmp_path, "--off-cpu", "--call-graph", "dwarf", "--", demo, "sleep", 3)
    naps = collections.defaultdict(list)
    for function, duration in query(db, """
            SELECT f.function, o.duration_ns FROM off_cpu o JOIN stack_frame f USING (stack_id)
            WHERE f.function GLOB 'nap_*' AND NOT o.is_preempted"""):
        naps[function].append(duration)
    # A nap can be over before a task that was preempted on its way gets to sleep.
    assert 1 <= len(naps["nap_long"]) <= 3 and max(naps["nap_long"]) > 9e6


@pytest.mark.parametrize(
    "words, message",
    [
        (["-e", "cycels"], "unknown event 'cycels'; did you mean 'cycles'?"),
        (["-e", "{cycles,instructions"], "lacks its closing '}'"),
        (["-F", "2147483647"], "sysctl kernel.perf_event_max_sample_rate=2147483647"),
        (["-F", "0"], "-F takes a number"),
        (["-F", "99", "-c", "9"], "one or the other"),
        (["-C", "9999"], "no CPU of -C 9999 is online"),
        (["-C", "1-0"], "-C takes CPUs such as"),
        (["-p", "2147483647"], "there is no process 2147483647"),
        (["-a", "-p", "1"], "one or the other"),
        (["-m", "9G"], "up to 1G"),
        (["-k", "sundial"], "-k takes monotonic"),
        (["--call-graph", "dwarf,99999"], "at most 65528 bytes"),
        (["-b", "-e", "cpu-clock:u"], "leave out -b"),
        (["-D", "-1"], "needs --control"),
        (["--control", "fifo:nothing"], "make it with mkfifo"),
        (["--control", "fd:99"], "not an open descriptor"),
        (["-o", "."], "is a directory"),
        (["-o", "nowhere/perf.data"], "No such file or directory"),
    ],
)
def test_a_refusal_runs_nothing_and_writes_nothing(tmp_path, words, message):
    need()
    done = pconv("record", *words, "--", "touch", "ran", status=2, cwd=tmp_path)
    assert message in done.stderr
    assert os.listdir(tmp_path) == []


def test_a_hardware_event_opens_or_the_refusal_says_there_is_no_pmu(tmp_path):
    need()
    done = pconv("record", "-e", "cycles:u", "--", "true", status=None, cwd=tmp_path)
    if done.returncode == 0:
        pytest.skip("this machine has a PMU")
    assert "no hardware PMU" in done.stderr and "cpu-clock" in done.stderr
