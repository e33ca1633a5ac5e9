"""What jobs/waits.sh recorded with BPF."""

import pytest


@pytest.mark.parametrize("name, cpus", [("subset", [1]), ("offline", [0, 2]),
                                        ("offline-task", [0, 2])])
def test_long_waits_come_from_every_chosen_cpu(waits, name, cpus):
    attempt = waits(name)
    assert attempt.status == 0, attempt.said
    assert attempt.ask("""
        SELECT DISTINCT comm, cpu FROM sample JOIN stack_frame f USING (stack_id)
        WHERE event = 'offcpu-long' AND comm GLOB 'on?' AND f.function = 'main'
        ORDER BY 1""") == [(f"on{cpu}", cpu) for cpu in cpus]
