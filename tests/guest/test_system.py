"""What jobs/system.sh recorded on two whole CPUs."""

import pytest


def test_a_cpus_group_counts_across_tasks(system):
    group = system("group")
    assert group.ask("SELECT count(DISTINCT pid) >= 4 FROM sample") == [(1,)]
    totals = "SELECT sum(delta) = max(value) FROM reading WHERE position = 0 GROUP BY cpu"
    assert set(group.ask(totals)) == {(1,)}


def test_a_cpu_subset_still_sees_maps_made_elsewhere(system):
    elsewhere = system("elsewhere")
    assert elsewhere.ask("SELECT DISTINCT cpu FROM sample") == [(1,)]
    assert ("hot",) in elsewhere.ask("SELECT function FROM sample")


def test_counting_whole_cpus_gives_a_row_for_each(system):
    assert system("stat").ask("SELECT cpu FROM counter WHERE value > 0") == [(0,), (1,)]


@pytest.mark.parametrize("signal", ["TERM", "HUP"])
def test_a_signal_ends_a_session_without_a_command(system, signal):
    assert system(f"{signal}-end").status == 0
    assert system(signal).ask("SELECT is_complete FROM recording") == [(1,)]
    assert (int(system("bystander").printed),) in system(signal).ask("SELECT pid FROM process")


def test_a_cgroup_leaves_out_other_tasks(system):
    assert "lacks the perf_event controller" in system("no-controller").said
    cgroup = system("cgroup")
    comms = cgroup.ask("SELECT DISTINCT comm FROM sample")
    assert ("inside",) in comms and ("demo",) not in comms
    assert cgroup.ask("SELECT target, target_user_ns > 0 FROM run") == [("cgroup", 1)]
    assert system("cgroup-stat").ask("SELECT value FROM event_count") == [(0,)]


def test_the_busy_time_of_whole_cpus_is_stored(system):
    assert system("group").ask("SELECT target, target_user_ns > 0 FROM run") == [("cpus", 1)]


@pytest.mark.parametrize("flag", ["-N", "--buildid-mmap"])
def test_another_recorder_spoils_no_build_id(system, flag):
    beside = system(f"beside{flag}")
    assert ("hot",) in beside.ask("SELECT function FROM sample")
    assert beside.ask("SELECT length(build_id) > 0 FROM dso WHERE name = 'demo'") == [(1,)]
