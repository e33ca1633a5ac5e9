"""The thread_state view: every moment of a thread's life, once, and never a guess."""

import struct

import pytest

from harness import SAMPLES, convert, one, query, synthesize
from profiles import Kernel
from scheduler import (BLOCKS, PREEMPTED, SOFT_IRQ, Simulation, events, names, origin, switch,
                       waking)

STATES = "SELECT tid, state, start_ts, end_ts FROM thread_state ORDER BY tid, id"
SWITCHES = "event name=cpu-clock type=1 config=0 flags=context_switch ids=10@0@11,11@1@11"


def made(tmp_path, *lines):
    return synthesize(tmp_path, "\n".join(lines) + "\n", "--no-symbols")


def states_of(db, tid, columns="state, start_ts, end_ts"):
    return query(db, f"SELECT {columns} FROM thread_state WHERE tid = ? ORDER BY id", tid)


def assert_lives_are_tiled(db):
    [[start, end]] = query(db, "SELECT min(start_ts), max(end_ts) FROM thread_state")
    assert query(db, """
        SELECT * FROM (
          SELECT s.start_ts, s.end_ts, s.duration_ns,
                 lag(s.end_ts, 1, max(coalesce(t.start_ts, 0), ?1)) OVER life AS before,
                 lead(s.start_ts, 1, coalesce(t.end_ts, ?2)) OVER life AS after
          FROM thread_state s JOIN thread t ON t.id = s.thread_id
          WINDOW life AS (PARTITION BY t.id ORDER BY s.id))
        WHERE before <> start_ts OR after <> end_ts OR duration_ns <= 0""", start, end) == []
    sums = "SELECT thread_id, state, sum(duration_ns) FROM {} GROUP BY 1, 2"
    assert query(db, sums.format("state_profile WHERE NOT is_summed")) == query(
        db, sums.format("thread_state"))


@pytest.mark.parametrize("seed", range(12))
def test_states_are_those_of_a_simulated_scheduler(tmp_path, seed):
    run = Simulation(seed, has_records=seed & 1, shift=seed & 2 and 5000)
    db = made(tmp_path, run.script())
    assert query(db, STATES) == run.truth()
    assert {(tid, waker): count for tid, waker, count in query(db, """
        SELECT tid, waker_tid, count(*) FROM thread_state WHERE woken_by IS NOT NULL
        GROUP BY 1, 2""")} == run.wakeups
    assert_lives_are_tiled(db)


@pytest.mark.parametrize("seed", range(12))
def test_across_a_loss_a_state_is_right_or_unknown(tmp_path, seed):
    run = Simulation(seed, has_records=seed & 1)
    db = made(tmp_path, run.with_a_loss())
    assert_lives_are_tiled(db)
    rows = query(db, "SELECT tid, state, start_ts, end_ts, is_open_start FROM thread_state")
    assert 0 < sum(state == "unknown" for _, state, *_ in rows) < len(rows) / 3
    for tid, state, start, end, is_open in rows:
        true = {s for t, s, a, b in run.truth() if t == tid and a < end and b > start}
        # Without all wakeups, a first wait can only be said to be off the CPU.
        assert state == "unknown" or true == {state} or is_open and true == {"runnable"}


def test_a_journal_too_long_for_memory_gives_the_same_states(tmp_path):
    lines = [f"switch {origin(time, 11, 0)} {'out' * (time % 2)}" for time in range(1, 70001)]
    assert query(made(tmp_path, SWITCHES, *lines), """
        SELECT state, count(*), sum(duration_ns) FROM thread_state GROUP BY 1""") == [
        ("running", 34999, 34999), ("sleeping", 35000, 35000)]


@pytest.mark.parametrize("name", ["offcpu-6.1", "offcpu-systemwide-6.1", "switch-events-6.1"])
def test_states_tile_the_lives_in_perfs_recordings(tmp_path, name):
    db = convert(SAMPLES / f"{name}.data", tmp_path / "a.db", "--no-symbols")
    assert_lives_are_tiled(db)
    # perf itself goes on running as it switches each CPU's events off.
    assert query(db, "SELECT 1 FROM thread_state WHERE state = 'unknown' AND comm <> 'perf'") == []


def test_a_wait_that_is_open_counts_up_to_that_end(tmp_path):
    db = made(tmp_path, SWITCHES, f"sample {origin(100, 12, 1)}", f"switch {origin(400, 11, 0)}",
              f"switch {origin(450, 11, 0)} out", f"sample {origin(900, 12, 1)}")
    assert states_of(db, 11, "state, duration_ns, is_open_start, is_open_end") == [
        ("sleeping", 300, 1, 0), ("running", 50, 0, 0), ("sleeping", 450, 0, 1)]
    assert states_of(db, 12) == []  # nobody asked for its switches


@pytest.mark.parametrize("samples, state", [([], "sleeping"), ([500], "running")])
def test_a_target_that_never_switches(tmp_path, samples, state):
    db = made(tmp_path, SWITCHES, *names(stuck=11), f"sample {origin(100, 12, 1)}",
              *(f"sample {origin(time, 11, 0)}" for time in samples),
              f"sample {origin(900, 12, 1)}")
    assert states_of(db, 11) == [(state, 100, 900)]


def test_a_loss_that_only_the_closing_total_reports(tmp_path):
    db = made(tmp_path, *events(), switch(100, 11, 0), waking(200, 0, 12),
              switch(900, 0, 12, cpu=1), "lost_samples id=10 count=4")
    assert states_of(db, 11, "state, end_ts, is_open_end") == [
        ("sleeping", 200, 1), ("unknown", 900, 0)]


def test_a_wakeup_that_overtakes_its_sleep(tmp_path):
    db = made(tmp_path, *events(), switch(100, 0, 11), waking(200, 12, 11, cpu=1),
              switch(201, 11, 0), switch(300, 0, 11), switch(400, 11, 0, BLOCKS),
              waking(450, 12, 11, cpu=1), switch(500, 0, 11))
    assert states_of(db, 11, "state, end_ts, waker_tid, rival_tid") == [
        ("running", 201, None, None), ("runnable", 300, None, 0), ("running", 400, None, None),
        ("blocked", 450, 12, None), ("runnable", 500, None, 0)]


def test_the_rival_is_who_had_the_cpu_for_longest_meanwhile(tmp_path):
    db = made(tmp_path, *events(), switch(100, 11, 12), waking(890, 12, 11), switch(900, 12, 13),
              switch(950, 13, 14), switch(955, 14, 11))
    assert states_of(db, 11, "state, rival_tid")[-1] == ("runnable", 13)


def test_a_reused_tid_is_another_thread(tmp_path):
    db = made(tmp_path, *events(), switch(100, 12, 11), f"exit {origin(200, 11, 0)}",
              switch(201, 11, 12), f"fork {origin(300, 11, 0)} ppid=10 ptid=12",
              switch(400, 12, 11, PREEMPTED), switch(500, 11, 12))
    assert sorted(states_of(db, 11, "start_ts, state, end_ts")) == [
        (100, "running", 200), (300, "runnable", 400), (400, "running", 500)]
    assert_lives_are_tiled(db)


@pytest.mark.parametrize("below, waker", [
    (["process_backlog", "__local_bh_enable_ip"], ("thread", 12)),
    (["process_backlog", "irq_exit_rcu", "__local_bh_enable_ip"], ("interrupt", None)),
    (["__local_bh_enable_ip"], ("interrupt", None)),
])
def test_a_packet_to_the_same_machine_is_its_senders_wakeup(tmp_path, below, waker):
    kernel = Kernel("try_to_wake_up", "process_backlog", "irq_exit_rcu", "__local_bh_enable_ip")
    stack = kernel.stack("try_to_wake_up", *below)
    db = kernel.convert(tmp_path / "a.db", events(), [
        switch(100, 11, 12), waking(200, 12, 11, SOFT_IRQ, stack=stack), switch(300, 12, 11)])
    assert states_of(db, 11, "woken_by, waker_tid")[0] == waker


@pytest.mark.parametrize("rate", ["freq=499", "period=7 fields=raw,-period"])
def test_a_thinned_tracepoint_times_nothing(tmp_path, rate):
    lines = [line.replace("fields=raw,callchain ", "", "fields" in rate and "config=1" in line)
             for line in events(switch=rate)]
    db = made(tmp_path, *lines, switch(100, 11, 0), switch(200, 0, 11), switch(300, 11, 0))
    assert query(db, """SELECT (SELECT count(*) FROM sample), (SELECT count(*) FROM thread_state),
                               (SELECT count(*) FROM off_cpu)""") == [(3, 0, 0)]


def test_a_return_that_could_not_be_seen_is_unknown(tmp_path):
    db = made(tmp_path, *events(target=11), switch(100, 11, 99), switch(200, 11, 99),
              f"sample {origin(300, 11, 0, 30)}")
    assert {state for state, *_ in states_of(db, 11)} == {"unknown"}


def test_some_cpus_leave_the_ends_unknown_and_say_so(tmp_path):
    db = made(tmp_path, *events(cpus=1), switch(100, 12, 11), switch(200, 11, 0),
              switch(300, 0, 12))
    assert states_of(db, 11) == [("running", 100, 200), ("unknown", 200, 300)]
    assert "1 of 2 CPUs" in one(db, "SELECT message FROM diagnostic WHERE code GLOB 'waits_*'")


def test_pconvs_bpf_samples(tmp_path):
    def wait(event, time, ns, count, state, flags=0):
        return f"sample id={event} pid=11 time={time} ip=5 raw=" + struct.pack(
            "<QQHH", ns, count, state, flags).hex()

    db = made(tmp_path, "event name=offcpu-long type=1 config=10 fields=raw",
              "event name=offcpu-short type=1 config=10 fields=raw",
              wait(1, 400, 300, 1, 1, flags=1), wait(1, 700, 100, 1, 2),
              wait(1, 900, 50, 1, 0, flags=2), wait(2, 900, 30, 4, 1))
    assert states_of(db, 11, "state, end_ts, is_open_start, is_open_end, stack_id > 0") == [
        ("sleeping", 400, 1, 0, 1), ("unknown", 600, 0, 0, None), ("blocked", 700, 0, 0, 1),
        ("unknown", 850, 0, 0, None), ("runnable", 900, 0, 1, None)]
    assert query(db, "SELECT stretches, duration_ns FROM state_profile WHERE is_summed") == [
        (4, 30)]
    assert query(db, "SELECT weight FROM sample") == [(300,), (100,), (50,), (30,)]
    assert query(db, "SELECT DISTINCT weight_unit FROM event") == [("ns",)]


def test_bpf_lends_its_stack_to_a_switch_and_adds_no_time(tmp_path):
    db = made(tmp_path, SWITCHES, "event name=offcpu-time type=1 config=10 fields=callchain ids=20",
              f"switch {origin(100, 11, 0)} out",
              f"sample {origin(399, 11, 0, 20)} period=298 mode=user ip=5 chain=user,5",
              f"switch {origin(400, 11, 0)}")
    for view in "off_cpu", "thread_state":
        assert query(db, f"SELECT duration_ns, stack_id > 0 FROM {view}") == [(300, 1)]
