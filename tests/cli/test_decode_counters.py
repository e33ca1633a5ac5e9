"""Group readings, throttles, losses and counts."""

import random

import pytest
from harness import SAMPLES, convert, one, query, synthesize

GROUP = """
event name=a read=group,id,enabled,running ids=1@2,2@5 {0}
event name=b read=group,id,enabled,running ids=3@2,4@5 member {0}
"""


def reading(time, a, b=0, on=1, who="pid=7"):
    return f"sample id={on} {who} time={time} values={a}@{on},{b}@{on + 2}\n"


def test_deltas_are_per_counter_and_keep_zeros(tmp_path):
    db = synthesize(tmp_path, GROUP.format("") + reading(1, 10, 5) + reading(2, 100, 7, on=2) +
                    reading(3, 30, 5, who="pid=8"))
    assert query(db, "SELECT event, value, delta, is_first FROM reading") == [
        ("a", 10, 10, 1), ("b", 5, 5, 1), ("a", 100, 100, 1), ("b", 7, 7, 1),
        ("a", 30, 20, 0), ("b", 5, 0, 0)]
    assert query(db, "SELECT event, sum(samples), sum(period) FROM profile GROUP BY 1") == [
        ("a", 3, 130), ("b", 2, 12)]


def test_inherited_counters_are_per_thread_and_lifetime(tmp_path):
    db = synthesize(tmp_path, GROUP.format("flags=inherit") + reading(1, 50) +
                    reading(2, 10, who="pid=8") + reading(3, 60) + "exit pid=8 time=4\n"
                    "fork pid=8 ppid=7 time=5\n" + reading(6, 4, who="pid=8") +
                    reading(7, 99, who="pid=7 tid=-1"))
    assert query(db, "SELECT delta FROM reading WHERE event = 'a'") == [
        (50,), (10,), (10,), (4,), (None,)]


def test_a_falling_total_has_no_delta(tmp_path):
    db = synthesize(tmp_path, GROUP.format("") + reading(1, 50) + reading(2, 40) + reading(3, 45))
    assert query(db, "SELECT delta FROM reading WHERE event = 'a'") == [(50,), (None,), (5,)]
    assert one(db, "SELECT count FROM diagnostic WHERE code = 'counter_backwards'") == 1


@pytest.mark.parametrize("resumption", ["unthrottle id=1 time=5\n", ""])
def test_the_interval_after_the_throttled_sample_spans_it(tmp_path, resumption):
    db = synthesize(tmp_path, GROUP.format("") + reading(1, 1) + "throttle id=1 time=2\n" +
                    reading(3, 2) + reading(4, 1, on=2) + resumption + reading(6, 3) +
                    reading(7, 4))
    assert query(db, "SELECT DISTINCT ts FROM reading WHERE spans_throttle") == [(6,)]


def test_throttles_pair_by_stream_id(tmp_path):
    db = synthesize(tmp_path, """event
        throttle stream_id=8 time=1
        throttle stream_id=9 time=2
        unthrottle stream_id=8 time=4
        unthrottle stream_id=7 time=5
        throttle stream_id=9 time=6""")
    assert query(db, "SELECT kernel_stream_id, start_ts, end_ts FROM throttle ORDER BY 1, 2") == [
        (7, None, 5), (8, 1, 4), (9, 2, None), (9, 6, None)]


def test_a_loss_flags_its_own_buffer_even_when_stamped_late(tmp_path):
    db = synthesize(tmp_path, GROUP.format("") + reading(1, 1) + reading(2, 1, on=2) +
                    "lost id=1 time=4 count=3\n" + reading(3, 2) + reading(5, 2, on=2) +
                    reading(6, 3))
    assert query(db, "SELECT DISTINCT ts FROM reading WHERE spans_loss") == [(3,)]
    assert query(db, "SELECT kind, ts, count FROM loss") == [("ring", 4, 3)]


def test_health_counts_each_loss_once(tmp_path):
    db = synthesize(tmp_path, """
        event name=a ids=1@2,2@5
        event name=b ids=3@2,4@5
        lost id=1 time=1 count=10
        lost id=2 time=2 count=20
        lost_samples id=1 time=3 count=100
        lost_samples id=1 time=4 count=1000 filtered
        lost_samples id=1 count=7
        lost_samples id=3 count=8
        lost_samples id=2 count=5""")
    assert query(db, "SELECT cpu, lost FROM loss_summary ORDER BY 1") == [(2, 115), (5, 20)]
    assert query(db, "SELECT lost_records, lost_in_hardware, lost FROM health") == [(30, 100, 135)]


@pytest.mark.parametrize("name, lost", [("lost", 319), ("lost-group", 347), ("lost-at-end", 694),
                                        ("lost-two-events", 700), ("lost-healthy", 0)])
def test_real_losses(tmp_path, name, lost):
    db = convert(SAMPLES / f"{name}-6.1.data", tmp_path / "a.db", "--no-symbols")
    assert one(db, "SELECT lost FROM health") == lost


def test_cpu_numbers_are_not_indexes(tmp_path):
    db = convert(SAMPLES / "cpu-subset-6.1.data", tmp_path / "a.db", "--no-symbols")
    assert query(db, "SELECT DISTINCT ring, cpu FROM stream") == [(0, 2), (1, 3)]


def test_a_sample_without_a_cpu_has_its_streams_in_the_rollup(tmp_path):
    db = synthesize(tmp_path, "event fields=-cpu ids=1@2,2@5\nsample id=2 time=1")
    assert one(db, "SELECT cpu FROM sample") is None
    assert one(db, "SELECT cpu FROM sample_summary") == 5


@pytest.mark.parametrize("version, recorded", [("5.4.0", 1), ("6.1.0", 3)])
def test_stat_cpus_in_old_and_new_files(tmp_path, version, recorded):
    db = synthesize(tmp_path, f"""machine version={version} counts
        event name=a
        cpu_map cpus=2,3
        stat id=1 cpu={recorded} value=5 enabled=10 running=5
        stat_round elapsed=9 final
        stat id=1 cpu={recorded} value=4 enabled=10 running=10
        stat_round elapsed=9 final""")
    assert query(db, "SELECT run, cpu, delta, scaled_delta FROM counter") == [
        (1, 3, 5, 10), (2, 3, 4, 4)]


def test_groups_of_any_size_and_their_rollup(tmp_path):
    chance = random.Random(3)
    groups, lines, expected, first = [], [], [], 1
    for size in (1, 4, 5, 9):
        lines += [f"event name=e{first + i} read=group,id {'member' * bool(i)}"
                  for i in range(size)]
        groups.append(dict.fromkeys(range(first, first + size), 0))
        first += size
    for time in range(1, 300):
        totals = chance.choice(groups)
        for member in totals:
            delta = chance.choice([0, 1, 1 << 40])
            totals[member] += delta
            expected.append((time, f"e{member}", totals[member], delta))
        values = ",".join(f"{value}@{member}" for member, value in totals.items())
        lines.append(f"sample id={min(totals)} time={time} values={values}")
    db = synthesize(tmp_path, "\n".join(lines))
    assert query(db, "SELECT ts, event, value, delta FROM reading ORDER BY 1, position") == expected
    assert query(db, "SELECT event, sum(readings), sum(delta) FROM reading_summary GROUP BY 1") == (
        query(db, "SELECT event, count(*), sum(delta) FROM reading GROUP BY 1"))


def test_readings_reveal_a_group_that_the_header_omits(tmp_path):
    db = synthesize(tmp_path, "event name=a read=group,id\nevent name=b read=group,id\n"
                    "sample time=1 values=5@1,6@2")
    assert query(db, "SELECT event, leader_id, position, value FROM reading") == [
        ("a", 1, 0, 5), ("b", 1, 1, 6)]
