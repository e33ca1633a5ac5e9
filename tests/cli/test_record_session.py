"""How pconv record starts and ends, and what it leaves behind."""

import os
import re
import resource
import select
import signal
import struct
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

import pytest

from harness import PCONV, convert, one, pconv, query, run
from recording import (
    PATIENCE,
    database_of,
    need,
    perfs_samples,
    record,
    recorder,
    running,
    wait_until,
)
from workloads import build, build_id

CLOCK = ["-e", "cpu-clock:u", "-c", 500000]
FINISHED_INIT = struct.pack("IHH", 82, 0, 8)
CPUS = os.sysconf("SC_NPROCESSORS_ONLN")


@pytest.fixture(scope="module")
def puppet_program(tmp_path_factory):
    need()
    return build("puppet.c", tmp_path_factory.mktemp("puppet") / "puppet", "-pthread")


@pytest.fixture
def puppet(puppet_program):
    with running(puppet_program, stdout=subprocess.PIPE) as process:
        assert process.stdout.readline() == "ready\n"
        yield process


def threads_of(process):
    return sorted(map(int, os.listdir(f"/proc/{process.pid}/task")))


def end_a_thread(puppet):
    before = len(threads_of(puppet))
    os.write(puppet.stdin.fileno(), b"x")
    wait_until(lambda: puppet.poll() is not None or len(threads_of(puppet)) < before)


def open_events(process):
    links = run("ls", "-l", f"/proc/{process.pid}/fd", status=None).stdout
    return links.count("[perf_event]")


def times_slept(process):
    statuses = (path.read_text() for path in Path(f"/proc/{process.pid}/task").glob("*/status"))
    return sum(int(re.search(r"\nvoluntary_ctxt_switches:\s*(\d+)", s)[1]) for s in statuses)


def test_the_exit_status_is_the_commands(tmp_path):
    need()
    record(tmp_path, "--", "sh", "-c", "exit 7", status=7)
    record(tmp_path, "--", "sh", "-c", "kill -USR1 $$", status=128 + signal.SIGUSR1)


def test_the_command_inherits_nothing_of_the_recorders(tmp_path):
    need()
    script = "ls /proc/$$/fd; ulimit -n; grep -E '^Sig(Blk|Ign)' /proc/self/status"

    def lower_limit():
        resource.setrlimit(resource.RLIMIT_NOFILE, (64, 1024))

    recorded = pconv("record", "--", "sh", "-c", script, cwd=tmp_path, preexec_fn=lower_limit)
    assert recorded.stdout == run("sh", "-c", script, preexec_fn=lower_limit).stdout


def test_a_recording_is_private_and_the_last_one_is_kept(tmp_path):
    need()
    (tmp_path / "perf.data").write_text("earlier")
    pconv("record", "--", "true", cwd=tmp_path, umask=0)
    assert sorted(os.listdir(tmp_path)) == ["perf.data", "perf.data.old"]
    assert (tmp_path / "perf.data.old").read_text() == "earlier"
    assert (tmp_path / "perf.data").stat().st_mode & 0o777 == 0o600


@pytest.mark.parametrize("verb", ["record", "stat"])
@pytest.mark.parametrize(
    "command, cause",
    [("no-such-program", "no such command in PATH"), ("./perf.data", "Permission denied")],
)
def test_a_command_that_cannot_start_replaces_nothing(tmp_path, verb, command, cause):
    need()
    (tmp_path / "perf.data").write_text("earlier")
    done = pconv(verb, "-o", "perf.data", "--", command, cwd=tmp_path, status=2)
    assert f"cannot run {command}: " in done.stderr and cause in done.stderr
    assert os.listdir(tmp_path) == ["perf.data"]
    assert (tmp_path / "perf.data").read_text() == "earlier"


def test_attaching_names_what_existed_and_ends_with_the_process(puppet_program, puppet, tmp_path):
    output, threads = tmp_path / "perf.data", threads_of(puppet)
    with recorder(output, *CLOCK, "-p", puppet.pid) as process:
        for left in (3, 2, 1):
            wait_until(lambda: open_events(process) == left * CPUS)
            end_a_thread(puppet)
        assert process.wait(PATIENCE) == 0
    db = database_of(output)
    spinners = "SELECT DISTINCT tid, comm FROM sample WHERE function = 'spin_on_cue' ORDER BY 1"
    assert query(db, spinners) == [
        (tid, "puppet" if tid == puppet.pid else "odd) name (") for tid in threads
    ]
    assert one(db, "SELECT build_id FROM dso WHERE name = 'puppet'") == build_id(puppet_program)


def test_a_repeated_list_of_tasks_adds_to_the_earlier(puppet, tmp_path):
    output, threads = tmp_path / "perf.data", threads_of(puppet)
    with recorder(output, *CLOCK, *(f"-t{tid}" for tid in threads)) as process:
        puppet.communicate("xxx", PATIENCE)
        assert process.wait(PATIENCE) == 0
    sampled = query(database_of(output), "SELECT DISTINCT tid FROM sample ORDER BY 1")
    assert [tid for [tid] in sampled] == threads


def test_a_thread_that_starts_during_the_attach_is_recorded(tmp_path):
    need()
    script = """if True:
        import threading
        def work():
            print(threading.get_native_id(), flush=True)
            input()
            sum(range(3000000))
        input()
        threading.Thread(target=work).start()"""
    os.mkfifo(tmp_path / "fifo")
    with running(sys.executable, "-Sc", script, stdout=subprocess.PIPE) as target:
        words = ["-o", tmp_path / "fifo", "-e", "cpu-clock:u,cs:u", "-p", target.pid]
        with running(PCONV, "record", *words) as process:
            # This comes once the target has been looked up. Then the FIFO holds pconv back.
            assert "cs:u will show nothing" in process.stderr.readline()
            os.write(target.stdin.fileno(), b"\n")
            late = int(target.stdout.readline())
            with open(tmp_path / "fifo", "rb") as fifo:
                data = b""
                while FINISHED_INIT not in data:
                    data += (more := fifo.read1())
                    assert more
                os.write(target.stdin.fileno(), b"\n")
                (tmp_path / "perf.data").write_bytes(data + fifo.read())
    assert (late,) in query(database_of(tmp_path / "perf.data"), "SELECT tid FROM sample")


def test_a_group_attaches_while_threads_come_and_go(tmp_path):
    need()
    churn = build("churn.c", tmp_path / "churn", "-pthread")
    with running(churn) as target:
        for _ in range(10):
            words = ["-e", "{cpu-clock,task-clock,page-faults}:u", "-p", target.pid, "true"]
            assert "wrote perf.data" in pconv("record", *words, cwd=tmp_path).stderr


def test_the_loop_goes_back_to_sleep_after_a_thread_exits(puppet, tmp_path):
    with recorder(tmp_path / "perf.data", *CLOCK, "-p", puppet.pid) as process:
        end_a_thread(puppet)
        wait_until(lambda: open_events(process) == 2 * CPUS)
        before = times_slept(process)
        wait_until(lambda: times_slept(process) >= before + 2)  # one that spins never does


def test_recording_threads_ends_with_them_though_the_process_lives(puppet, tmp_path):
    output, workers = tmp_path / "perf.data", set(threads_of(puppet)) - {puppet.pid}
    os.mkfifo(tmp_path / "control")
    words = ["--threads", f"--control=fifo:{tmp_path}/control", "-t", ",".join(map(str, workers))]
    with recorder(output, *CLOCK, *words) as process:
        end_a_thread(puppet)
        end_a_thread(puppet)
        assert process.wait(PATIENCE) == 0 and puppet.poll() is None
    assert {tid for [tid] in query(database_of(output), "SELECT tid FROM sample")} == workers


def test_a_child_that_is_left_behind_does_not_keep_the_recorder(tmp_path):
    need()
    with running("sh", "-c", "read line; exec 3<&0; cat <&3 &") as parent:
        with recorder(tmp_path / "perf.data", "-p", parent.pid) as process:
            os.write(parent.stdin.fileno(), b"\n")
            assert process.wait(PATIENCE) == 0


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP])
def test_a_signal_ends_a_threaded_session_without_a_command(puppet, tmp_path, number):
    output = tmp_path / "perf.data"
    default = {"preexec_fn": lambda: signal.signal(signal.SIGHUP, signal.SIG_DFL)}
    with recorder(output, *CLOCK, "-p", puppet.pid, "--threads", **default) as process:
        process.send_signal(number)
        assert process.wait(PATIENCE) == 0
    db = convert(output, tmp_path / "perf.db", "--no-symbols")
    assert one(db, "SELECT is_complete FROM recording")
    assert one(db, "SELECT count(*) FROM process WHERE pid = ?", puppet.pid) == 1


def test_a_signal_ends_the_command_too(demo, tmp_path):
    with recorder(tmp_path / "perf.data", "--", demo, "spin", 60000) as process:
        process.terminate()
        assert process.wait(PATIENCE) == 128 + signal.SIGTERM


@pytest.mark.parametrize("flags", [[], ["-z", "--threads"]], ids=["plain", "compressed"])
def test_a_killed_recorder_leaves_samples_names_and_build_ids(
    puppet_program, puppet, tmp_path, flags
):
    output = tmp_path / "perf.data"
    events = ["-e", "{cpu-clock/name=tick/,task-clock}:u", "-c", 500000]
    with recorder(output, *events, *flags, "-p", puppet.pid):
        end_a_thread(puppet)
        wait_until(lambda: "tick" in pconv("sql", output, "SELECT event FROM sample").stdout)
    db = database_of(output)
    assert query(db, "SELECT name, position FROM event") == [("tick", 0), ("task-clock", 1)]
    assert query(db, "SELECT is_complete, host FROM recording") == [(0, os.uname().nodename)]
    assert one(db, "SELECT build_id FROM dso WHERE name = 'puppet'") == build_id(puppet_program)


@pytest.mark.parametrize("flags", [[], ["-z", "--threads"]], ids=["plain", "compressed"])
def test_perf_reads_what_a_killed_recorder_leaves(puppet, tmp_path, flags):
    output = tmp_path / "perf.data"
    with recorder(output, *CLOCK, *flags, "-p", puppet.pid):
        end_a_thread(puppet)
        wait_until(lambda: perfs_samples(output))
    db = database_of(output)
    assert set(perfs_samples(output)) <= set(query(db, "SELECT tid, cpu, ts, ip FROM sample"))
    assert not one(db, "SELECT is_complete FROM recording")


def test_samples_reach_the_file_long_before_the_ring_fills(demo, tmp_path):
    output = tmp_path / "perf.data"
    with recorder(output, *CLOCK, "--", "sh", "-c", f"{demo} spin 10; read line"):
        wait_until(lambda: "hot" in pconv("sql", output, "SELECT function FROM sample").stdout)


def test_a_failed_write_stops_everything_and_keeps_what_was_written(demo, tmp_path):
    def limit_size():
        resource.setrlimit(resource.RLIMIT_FSIZE, (50000, 50000))

    words = [*CLOCK, "--call-graph", "dwarf,1024", "--", demo, "spin", 60000]
    db, said = record(tmp_path, *words, status=2, preexec_fn=limit_size, timeout=PATIENCE)
    [[samples, is_complete]] = query(db, "SELECT samples, is_complete FROM recording")
    assert "File too large; recording stopped there" in said
    assert samples > 20 and not is_complete
    assert len(perfs_samples(tmp_path / "perf.data")) <= samples


def test_a_closed_pipe_ends_the_recording(demo):
    words = [*CLOCK, "-o", "-", "--", demo, "spin", 60000]
    with running(PCONV, "record", *words, stdout=subprocess.PIPE, text=False) as process:
        assert process.stdout.read(8) == b"PERFILE2"
        process.stdout.close()
        assert process.wait(PATIENCE) == 2 and b"Broken pipe" in process.stderr.read()


@contextmanager
def controller(directory):
    """Gives the --control option, and a function that sends a command and awaits its answer."""
    paths = [directory / "control", directory / "ack"]
    for path in paths:
        os.mkfifo(path)
    with open(paths[0], "r+b", 0) as commands, open(paths[1], "r+b", 0) as answers:

        def send(command):
            commands.write(command)
            assert select.select([answers], [], [], PATIENCE)[0] and answers.read(16) == b"ack\n"

        yield f"--control=fifo:{paths[0]},{paths[1]}", send


def test_control_enables_disables_and_stops(puppet, tmp_path):
    output = tmp_path / "perf.data"
    with controller(tmp_path) as (option, send):
        with recorder(output, *CLOCK, option, "-D", -1, "-p", puppet.pid) as process:
            end_a_thread(puppet)
            [second] = set(threads_of(puppet)) - {puppet.pid}
            send(b"enable\r\n")
            end_a_thread(puppet)
            send(b"disable cpu-clock:u")
            send(b"dance\n")
            send(b"stop\n")
            assert process.wait(PATIENCE) == 0
            assert "not 'dance'" in process.stderr.read()
    sampled = "SELECT DISTINCT tid FROM sample WHERE function = 'spin_on_cue'"
    assert query(database_of(output), sampled) == [(second,)]


def test_a_paused_recording_still_follows_maps(demo, tmp_path):
    output = tmp_path / "perf.data"
    script = f"read line; {demo} spin 20; echo paused; read line; {demo} forks 1 20"
    with controller(tmp_path) as (option, send):
        words = [*CLOCK, option, "--", "sh", "-c", script]
        with recorder(output, *words, stdout=subprocess.PIPE) as process:
            send(b"disable\n")
            os.write(process.stdin.fileno(), b"\n")
            assert process.stdout.readline() == "paused\n"
            send(b"enable\n")
            process.communicate("\n", PATIENCE)
    db = database_of(output)
    assert one(db, "SELECT count(*) FROM process WHERE name = 'demo'") == 3
    assert one(db, "SELECT count(DISTINCT pid) FROM sample WHERE function = 'hot'") == 1


def test_a_control_descriptor_may_close_early(demo, tmp_path):
    db, _ = record(tmp_path, *CLOCK, "--control=fd:0", "--", demo, "spin", 20, input="ping\n")
    assert one(db, "SELECT count(*) FROM sample") > 10


def rounds_of(recording):
    """The times of the samples before each round marker, of a file that may be growing."""
    data = recording.read_bytes()
    at, size = struct.unpack_from("QQ", data, 40)
    end, rounds = min(at + size, len(data)), [[]]
    while at < end:
        kind, _, length = struct.unpack_from("IHH", data, at)
        if kind == 9:  # a sample: identifier, ip, pid and tid, then time
            rounds[-1] += struct.unpack_from("Q", data, at + 32)
        elif kind == 68:
            rounds.append([])
        at += length
    return rounds


def test_round_markers_are_truthful_with_threads(demo, tmp_path):
    output = tmp_path / "perf.data"
    words = [*CLOCK, "-m", 1, "--threads", "--", demo, "threads", 4, 60000]
    with recorder(output, *words) as process:
        wait_until(lambda: sum(map(bool, rounds_of(output))) >= 6)
        process.terminate()
        process.wait(PATIENCE)
    rounds = [times for times in rounds_of(output) if times]
    for released, earlier in enumerate(rounds, start=2):
        assert all(max(earlier) <= min(later) for later in rounds[released:])
