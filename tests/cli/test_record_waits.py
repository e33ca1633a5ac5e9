"""record --sched, --syscalls, --probe and --off-cpu-thresh."""

import os
import shutil
import tempfile
from pathlib import Path

import pytest

from harness import PCONV, one, pconv, pconv_json, query, run
from recording import PATIENCE, database_of, need, record, recorder, running, wait_until
from workloads import build, perf, require

NOBODY = {"user": 65534, "group": 65534, "extra_groups": []} if os.geteuid() == 0 else {}
THRESHOLD = ["--off-cpu-thresh", 8]
COUNTS = "SELECT event, count(*) FROM sample GROUP BY 1"
FUNCTIONS = """SELECT DISTINCT f.function FROM sample s JOIN stack_frame f USING (stack_id)
               WHERE s.event = ?"""


def need_privilege(*flags):
    done = pconv("record", "-o", os.devnull, *flags, "--", "true", status=None)
    if done.returncode and any(word in done.stderr for word in ("root", "BPF", "UPROBE")):
        pytest.skip(done.stderr.strip())


def perfs_counts(recording):
    require("perf")
    events = perf("script", "-i", recording, "-G", "-F", "event").stdout.split()
    return {event.removesuffix(":"): events.count(event) for event in set(events)}


def test_presets_keep_every_hit_whatever_the_rate(demo, tmp_path):
    need("--sched", "--syscalls")
    db, said = record(tmp_path, "--sched", "--syscalls", "-F", 10, "--", demo, "sleep", 3)
    assert "without -a, --sched" in said and "only some hits" not in said
    assert query(db, "SELECT DISTINCT period FROM sample WHERE event GLOB '*:*_*'") == [(1,)]
    counts = dict(query(db, COUNTS))
    assert counts == perfs_counts(tmp_path / "perf.data")
    assert counts["raw_syscalls:sys_enter"] == counts["raw_syscalls:sys_exit"] > 6
    assert counts["sched:sched_switch"] > 0
    assert one(db, "SELECT count(*) FROM context_switch WHERE NOT is_out") > 0
    assert ("main",) in query(db, FUNCTIONS, "sched:sched_switch")


def test_wakeups_that_a_task_only_counts_are_no_fault(tmp_path):
    need("--sched")
    db, _ = record(tmp_path, "--sched", "--", "sleep", 0.01)
    assert query(db, """SELECT counted > 0, accounted_percent FROM audit
                        WHERE event = 'sched:sched_waking'""") == [(1, None)]


def test_nothing_is_timed_across_a_pause(tmp_path):
    need("--sched", "--syscalls")
    for name in ("in", "ack"):
        os.mkfifo(tmp_path / name)
    # The shell is in one wait4 as the pause begins, and in another as it ends.
    script = "".join(f"(until grep -q ') S' /proc/$$/stat; do :; done; echo {word} > in; "
                     "read a < ack); sleep 0; " for word in ("disable", "enable"))
    db, _ = record(tmp_path, "--sched", "--syscalls", "--control", "fifo:in,ack", "--",
                   "bash", "-c", script, cwd=tmp_path)
    [[off], [on]] = query(db, "SELECT ts FROM run_change ORDER BY ts")
    across = "start_ts < ? AND end_ts > ?"
    assert query(db, f"SELECT DISTINCT duration_ns FROM span WHERE {across}", off, on) == [(None,)]
    assert query(db, f"SELECT DISTINCT state FROM thread_state WHERE {across}",
                 *[(off + on) // 2] * 2) == [("unknown",)]
    assert one(db, "SELECT count(duration_ns) FROM span WHERE start_ts > ?", on) > 0


def test_a_tracepoint_that_was_chosen_too_is_recorded_once(tmp_path):
    need("--sched")
    db, _ = record(tmp_path, "--sched", "--off-cpu", "-e", "sched:sched_switch", "--", "true")
    assert query(db, "SELECT name FROM event") == [
        (f"sched:sched_{name}",) for name in ("switch", "waking", "wakeup_new")]


def probes_in_the_kernel():
    return run("cat", "/sys/kernel/tracing/uprobe_events", status=None).stdout


def test_a_probe_follows_new_processes_and_leaves_nothing_behind(demo, tmp_path):
    program = shutil.copy(demo, tmp_path / "app")
    need_privilege("--probe", f"{program}:unit")
    before = probes_in_the_kernel()
    script = "./app work 3 & ./app work 4; ./app threads 2 0; wait"
    db, _ = record(tmp_path, "-g", "--probe", "app:unit", "--probe", "./app:spin", "-e", "dummy",
                   "--", "sh", "-c", script, cwd=tmp_path)
    assert dict(query(db, COUNTS)) == perfs_counts(tmp_path / "perf.data") == {
        "probe_app:unit": 7, "probe_app:unit__return": 7,
        "probe_app:spin": 2, "probe_app:spin__return": 2}
    assert {("unit",), ("main",)} <= set(query(db, FUNCTIONS, "probe_app:unit"))
    assert probes_in_the_kernel() == before


def test_a_probe_takes_the_name_that_reports_show(tmp_path):
    program = build("inlined.cc", tmp_path / "app")
    need_privilege("--probe", f"{program}:main")
    db, said = record(tmp_path, "-i", "--probe", f"{program}:shapes::draw", "--", program)
    assert "an exception" in said and "other processes" not in said
    assert ("shapes::draw",) in query(db, FUNCTIONS, "probe_app:shapes::draw")


@pytest.mark.parametrize("words, message", [
    (["--probe", "sh"], "write it as BINARY:FUNCTION"),
    (["--probe", "no-such-file:main"], "No such file"),
    (["--probe", "/etc/passwd:main"], "as a program or library"),
    (["--probe", "sh:no_such_function"], "has no symbol no_such_function"),
    (["--off-cpu-thresh", "soon"], "takes milliseconds"),
    (["--off-cpu-thresh", "-1"], "takes milliseconds"),
    (["--off-cpu-thresh", "nan"], "takes milliseconds"),
])
def test_a_refusal_runs_nothing(tmp_path, words, message):
    assert message in pconv("record", *words, "--", "touch", "ran", status=2, cwd=tmp_path).stderr
    assert os.listdir(tmp_path) == []


def test_without_privilege_the_threshold_names_the_other_way():
    with tempfile.TemporaryDirectory() as shared:
        os.chmod(shared, 0o777)
        done = run(shutil.copy(PCONV, shared), "record", *THRESHOLD, "--", "true", status=2,
                   cwd=shared, **NOBODY)
    assert "--off-cpu-thresh needs" in done.stderr and "--off-cpu " in done.stderr


@pytest.mark.parametrize("inside", [[], ["unshare", "--pid", "--fork", "--mount-proc"]],
                         ids=["host", "container"])
def test_long_waits_have_their_stacks(demo, tmp_path, inside):
    need_privilege(*THRESHOLD)
    run(*inside, PCONV, "record", *THRESHOLD, "--call-graph", "dwarf", "--", demo, "sleep", 3,
        cwd=tmp_path)
    db = database_of(tmp_path / "perf.data")
    assert ("nap_long",) in query(db, FUNCTIONS, "offcpu-long")
    assert query(db, "SELECT DISTINCT comm FROM sample WHERE event = 'offcpu-long'") == [("demo",)]
    naps = {row["function"]: row["total"] for row in pconv_json("top", db, "--weight", "off-cpu")}
    # Part of a nap can pass before its task gets to sleep.
    assert one(db, "SELECT sum(duration_ns) FROM off_cpu") >= naps["nap_long"] >= 2 * 9e6
    assert dict(query(db, COUNTS)) == perfs_counts(tmp_path / "perf.data")


def test_short_waits_write_no_samples_of_their_own(demo, tmp_path):
    need_privilege(*THRESHOLD)
    db, _ = record(tmp_path, "--off-cpu-thresh", 1000 * PATIENCE, "-e", "dummy", "--", demo,
                   "sleep", 10)
    [[event, sums]] = query(db, COUNTS)
    assert event == "offcpu-short" and sums <= 3  # one for each state
    [thread] = pconv_json("sched", db)
    assert thread["sleeping_ns"] >= 10 * 6e6


def test_a_thread_that_never_wakes_is_there(tmp_path):
    need_privilege(*THRESHOLD)
    with running("cat") as sleeper:
        wait_until(lambda: "(cat) S" in Path(f"/proc/{sleeper.pid}/stat").read_text())
        db, _ = record(tmp_path, *THRESHOLD, "-p", sleeper.pid, "--", "sleep", 0.05)
    assert query(db, "SELECT event, tid FROM sample") == [("offcpu-long", sleeper.pid)]
    assert query(db, """SELECT duration_ns > 4e7, is_open_start, is_open_end FROM thread_state
                        WHERE state = 'sleeping'""") == [(1, 1, 1)]
    said = [row["name"] for row in pconv_json("report", db)]
    assert said[0].startswith("pconv record ") and "asleep" in said


def test_whole_cpu_events_do_not_keep_the_recorder_after_its_thread(tmp_path):
    need_privilege(*THRESHOLD)
    with running("cat") as sleeper:
        with recorder(tmp_path / "perf.data", *THRESHOLD, "-t", sleeper.pid) as process:
            sleeper.communicate("", PATIENCE)
            assert process.wait(PATIENCE) == 0
