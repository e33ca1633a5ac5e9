"""What jobs/cpus.sh recorded on four CPUs, some of them offline."""

import pytest


@pytest.mark.parametrize(
    "name, busy",
    [
        ("subset", [2, 3]),
        ("offline", [0, 2, 3]),
        ("offline-task", [0, 2, 3]),
        ("offline-listed", [2, 3]),
        ("unplugged", [0, 1, 2, 3]),
    ],
)
def test_every_sample_has_the_right_cpu(cpus, name, busy):
    attempt = cpus(name)
    assert attempt.status == 0
    assert attempt.ask(
        "SELECT DISTINCT comm, cpu FROM sample WHERE comm GLOB 'on?' ORDER BY 1"
    ) == [(f"on{cpu}", cpu) for cpu in busy]
    assert attempt.ask(
        """SELECT DISTINCT s.cpu, t.cpu FROM sample s JOIN stream t ON t.id = s.stream_id
           ORDER BY 1"""
    ) == [(cpu, cpu) for cpu in busy]


def test_stat_keeps_the_numbers_of_a_subset(cpus):
    assert cpus("subset-stat").ask("SELECT cpu FROM counter WHERE value > 0") == [(2,), (3,)]


def test_missing_cpus_are_named(cpus):
    assert "those online are 0,2-3" in cpus("offline-listed").said
    assert "CPUs went offline" in cpus("unplugged").said
    assert cpus("unplugged").ask("SELECT kind, cpu FROM run_change") == [("cpu_offline", 1)]
    assert cpus("offline-only").status == 2
    assert "choose from 0,2-3" in cpus("offline-only").said


@pytest.mark.parametrize("round", [1, 2, 3])
@pytest.mark.parametrize("end", ["exit", "INT", "TERM"])
def test_a_threaded_system_wide_session_ends_whole(cpus, end, round):
    attempt = cpus(f"{end}-{round}")
    assert attempt.status == (0 if end == "exit" else 9)
    [[samples, is_complete]] = attempt.ask("SELECT samples, is_complete FROM recording")
    assert is_complete and f": {samples} samples" in attempt.said


@pytest.mark.parametrize("round", [1, 2, 3])
@pytest.mark.parametrize("end", ["INT", "TERM"])
def test_teardown_releases_every_descriptor_and_ring(cpus, end, round):
    before, after = cpus(f"{end}-{round}").printed.split("after\n")
    assert before.count("[perf_event]") == 4 * 3  # on each CPU, two events and a ring
    assert "[signalfd]" in after
    assert "[perf_event]" not in after and "[eventfd]" not in after


def test_no_process_outlives_the_sessions(cpus):
    assert cpus("survivors").printed.split() == []
