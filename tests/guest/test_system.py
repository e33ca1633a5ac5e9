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
