"""What record and stat store about each run, and how a pipeline ends."""

import os
import resource
import signal
import subprocess

import pytest

from harness import AUDITED, PCONV, ROOT, SAMPLES, convert, one, pconv, query, run
from recording import PATIENCE, database_of, need, record, recorder, running, wait_until
from workloads import perf, require

FAULTS = ["-e", "page-faults:u", "-c", "1"]
LOOP = "i=0; while [ $i -lt 20000 ]; do i=$((i + 1)); done"
ENDING = "SELECT target, was_interrupted, exit_status, signal FROM run"


@pytest.fixture(autouse=True)
def may_record():
    need()


def test_a_run_encloses_its_samples_and_the_closing_count_equals_them(tmp_path):
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    pconv("record", *FAULTS, "-o", tmp_path / "a.data", "--", "sh", "-c", f"({LOOP}); true")
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    database = database_of(tmp_path / "a.data")
    assert query(database, ENDING) == [("command", 0, 0, None)]
    assert one(database, "SELECT start_ts < first_ts AND last_ts < end_ts FROM run, recording")
    assert one(database, "SELECT value FROM event_total") == one(
        database, "SELECT count(*) FROM sample")
    assert one(database, "SELECT 0 < running_ns AND running_ns <= enabled_ns FROM event_total")
    charged = one(database, "SELECT target_user_ns + target_system_ns FROM run") / 1e9
    assert 0.005 < charged < sum(after[:2]) - sum(before[:2])  # the subshell's time is in it


@pytest.mark.parametrize("script, status, number", [("exit 3", 3, None), ("kill -9 $$", 137, 9)])
@pytest.mark.parametrize("command", ["record", "stat"])
def test_how_the_command_ended(tmp_path, command, script, status, number):
    pconv(command, "-e", "page-faults:u", "-o", tmp_path / "a.data", "--", "sh", "-c", script,
          status=status)
    assert query(database_of(tmp_path / "a.data"), ENDING) == [("command", 0, status, number)]


def test_an_interrupted_run_has_no_exit_status(tmp_path):
    with recorder(tmp_path / "a.data", *FAULTS, "--", "sleep", PATIENCE) as process:
        process.send_signal(signal.SIGTERM)
        process.wait(PATIENCE)
    assert query(database_of(tmp_path / "a.data"), ENDING) == [("command", 1, None, None)]


def test_the_time_of_attached_tasks_is_not_the_commands(tmp_path):
    with running("sh", "-c", f"read go; {LOOP}; {LOOP}; echo; read end",
                 stdout=subprocess.PIPE) as task:
        with recorder(tmp_path / "a.data", *FAULTS, "-p", task.pid, "--", "head", "-1") as process:
            print(file=task.stdin, flush=True)
            task.stdout.readline()
            process.communicate("\n", PATIENCE)
    assert query(database_of(tmp_path / "a.data"), """SELECT target, exit_status,
        target_user_ns + target_system_ns >= 1e7 FROM run""") == [("tasks", 0, 1)]


def test_pauses_are_stored(tmp_path):
    for name in ("in", "ack"):
        os.mkfifo(tmp_path / name)
    script = "for c in enable 'disable page-faults:u'; do echo $c > in; read a < ack; done"
    database, _ = record(tmp_path, *FAULTS, "-D", "-1", "--control", "fifo:in,ack", "--",
                         "sh", "-c", script, cwd=tmp_path)
    assert query(database, "SELECT kind, event_id FROM run_change ORDER BY ts") == [
        ("disabled", None), ("enabled", None), ("disabled", 1)]


def test_the_default_rate_is_far_from_round(tmp_path):
    database, _ = record(tmp_path, "-e", "cpu-clock:u", "--", "true")
    assert one(database, "SELECT sample_freq FROM event") == 3881


@pytest.mark.parametrize("rate, is_thinned", [([], False), (["-c", 1], False), (["-c", 2], True),
                                              (["-F", 99], True)])
def test_a_rate_that_thins_out_a_tracepoint_draws_a_warning(tmp_path, rate, is_thinned):
    need("-e", "sched:sched_switch")
    _, said = record(tmp_path, "-e", "sched:sched_switch", *rate, "--", "true")
    assert ("only some hits of sched:sched_switch" in said) == is_thinned


def test_fixtures_of_each_release_are_read(tmp_path):
    def runs(path):
        database = convert(path, tmp_path / "a.db", "--force")
        return query(database, "SELECT run, exit_status FROM run")

    assert runs(AUDITED / "stat.data.gz") == [(1, 0), (2, 0)]
    assert runs(AUDITED / "record.data.gz") == [(1, 3)]
    assert runs(ROOT / "tests/fixtures/schema1/record.data.gz") == []


@pytest.mark.parametrize("form", ["file", "pipe"])
@pytest.mark.parametrize("words, readers", [
    (["record", *FAULTS, "-D", 1], [["report", "--stdio"], ["script"], ["report", "-D"]]),
    (["record", *FAULTS, "-z"], [["report", "--stdio"], ["script"]]),
    (["stat", "-e", "page-faults:u", "-r", 2], [["stat", "report"]]),
])
def test_perf_reads_past_the_records_of_a_run(tmp_path, form, words, readers):
    require("perf")
    made = tmp_path / "a.data"
    piped = pconv(*words, "-o", made if form == "file" else "-", "--", "sh", "-c", "sleep 0.1; ls",
                  text=False).stdout
    for reader in readers:
        done = (perf(*reader, "-i", made) if form == "file" else
                run("perf", *reader, "-i", "-", input=piped, text=False))
        assert "page-faults" in str(done.stdout + done.stderr) and "fail" not in str(done.stderr)


def is_converting(directory):
    return any(directory.glob(".pconv-*.part"))


def test_ctrl_c_on_a_pipeline_leaves_a_database(tmp_path):
    script = "touch started; exec sleep 30"
    with running(PCONV, "record", *FAULTS, "-o", "-", "--", "sh", "-c", script, cwd=tmp_path,
                 stdout=subprocess.PIPE) as writer, \
         running(PCONV, "convert", "-", "-o", tmp_path / "a.db", stdin=writer.stdout) as reader:
        wait_until(lambda: (tmp_path / "started").exists() and is_converting(tmp_path))
        for process in (reader, writer):
            process.send_signal(signal.SIGINT)
        assert reader.wait(PATIENCE) == 0
    assert query(tmp_path / "a.db", "SELECT is_complete, samples > 0 FROM recording") == [(1, 1)]


def test_ctrl_c_still_ends_a_reader_whose_writer_stays(tmp_path):
    with running(PCONV, "convert", "-", "-o", tmp_path / "a.db") as reader:
        reader.stdin.buffer.write((SAMPLES / "pipe-tracepoint-6.1.data").read_bytes())
        reader.stdin.flush()
        wait_until(lambda: is_converting(tmp_path))
        reader.send_signal(signal.SIGINT)
        assert reader.wait(PATIENCE) == -signal.SIGINT
    assert os.listdir(tmp_path) == []
