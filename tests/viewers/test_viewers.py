"""What Perfetto and the Firefox Profiler themselves count in pconv's exports."""

from collections import Counter
from contextlib import closing

import pytest

from harness import SAMPLES, one, query
from timeline_cases import (CALLS, HOGS, KNOWN_STATES, THROTTLED, WHOLE_SPANS, converted, exported,
                            folded, joined, scheduled, wakeups, with_spans)
from viewers import FirefoxProfiler, Perfetto

STATES = {"Running": "running", "R": "runnable", "R+": "runnable", "S": "sleeping", "D": "blocked"}


@pytest.fixture(scope="module")
def perfetto():
    with closing(Perfetto()) as viewer:
        yield viewer


@pytest.fixture(scope="module")
def firefox():
    with closing(FirefoxProfiler()) as viewer:
        yield viewer


@pytest.mark.parametrize("make", [lambda directory: converted(HOGS, directory),
                                  lambda directory: scheduled(directory, 1, has_loss=True)],
                         ids=["recorded", "simulated"])
def test_perfetto_has_every_state_and_wakeup(perfetto, tmp_path, make):
    database = make(tmp_path)
    perfetto.open(exported(database, "perfetto"))
    states = perfetto.ask("""SELECT tid, state, ts, ts + dur AS end_ts
                             FROM thread_state JOIN thread USING (utid) WHERE state <> 'x'""")
    assert joined((tid, STATES[state], *times) for tid, state, *times in states) == joined(
        query(database, KNOWN_STATES))
    assert sorted(perfetto.ask("""
        SELECT ts, t.tid AS woken, w.tid AS waker FROM thread_state s JOIN thread t USING (utid)
        JOIN thread w ON w.utid = s.waker_utid""")) == wakeups(database)
    assert perfetto.ask("SELECT cpu, sum(dur) AS ns FROM sched WHERE utid GROUP BY 1") == query(
        database, """SELECT cpu, sum(duration_ns) FROM thread_state
                     WHERE state = 'running' AND tid > 0 GROUP BY 1""")


def test_perfetto_has_every_stack(perfetto, tmp_path):
    database = converted(CALLS, tmp_path)
    perfetto.open(exported(database, "perfetto"))
    stacks = perfetto.ask("""
        WITH RECURSIVE up (site, path) AS (
          SELECT callsite_id, '' FROM perf_sample
          UNION ALL
          SELECT c.parent_id, ';' || f.name || path FROM up
          JOIN stack_profile_callsite c ON c.id = site
          JOIN stack_profile_frame f ON f.id = c.frame_id)
        SELECT path, count(*) AS samples FROM up WHERE site IS NULL GROUP BY path""")
    assert {tuple(path.split(";")[1:]): n * 2_000_000 for path, n in stacks} == folded(database)


def test_perfetto_has_every_span(perfetto, tmp_path):
    database = with_spans(tmp_path)
    perfetto.open(exported(database, "perfetto"))
    assert sorted(perfetto.ask("""
        SELECT tid, s.name, ts, ts + dur AS end_ts FROM slice s
        JOIN thread_track t ON t.id = s.track_id JOIN thread USING (utid)
        WHERE dur > 0""")) == sorted(query(database, WHOLE_SPANS))


def test_perfetto_has_counters_throttles_and_findings(perfetto, tmp_path):
    database = converted(THROTTLED, tmp_path)
    perfetto.open(exported(database, "perfetto"))
    assert perfetto.ask("""SELECT sum(last) AS total FROM (
        SELECT max(value) AS last FROM counter c JOIN counter_track t ON t.id = c.track_id
        WHERE t.name GLOB 'cpu-clock#2*' GROUP BY t.id)""") == [(298_283_464,)]
    assert dict(perfetto.ask("SELECT category, count(*) AS n FROM slice GROUP BY 1")) == {
        "throttles": one(database, "SELECT count(*) FROM throttle"),
        "findings": one(database, "SELECT count(*) FROM finding")}


@pytest.mark.parametrize("recording, flags", [
    (CALLS, []), (THROTTLED, ["-e", "cpu-clock#2"]),
    (SAMPLES / "offcpu-6.1.data", ["--weight", "wall"])])
def test_firefox_weighs_every_function(firefox, tmp_path, recording, flags):
    database = converted(recording, tmp_path)
    firefox.open(exported(database, "firefox", *flags))
    own, total, wanted_own, wanted_total = Counter(), Counter(), Counter(), Counter()
    for thread in firefox.ask("thread", "list")["threads"]:
        for function in firefox.ask("thread", "functions", "--include-idle", "--limit", "1000",
                                    "--thread", thread["threadHandle"])["functions"]:
            own[function["name"]] += round(function["selfSamples"] * 1e6)
            total[function["name"]] += round(function["totalSamples"] * 1e6)
    for stack, weight in folded(database, *flags).items():
        wanted_own[stack[-1]] += weight
        wanted_total.update(dict.fromkeys(stack, weight))
    assert (+own, total) == (wanted_own, wanted_total)


def test_firefox_has_every_span(firefox, tmp_path):
    database = with_spans(tmp_path)
    firefox.open(exported(database, "firefox"))
    threads = firefox.ask("thread", "list")["threads"]
    assert {int(t["tid"]): t["markerCount"] for t in threads if t["name"] != "pconv check"} == dict(
        query(database, "SELECT tid, count(*) FROM span GROUP BY tid"))


def test_firefox_opens_a_profile_without_samples(firefox, tmp_path):
    firefox.open(exported(converted(CALLS, tmp_path), "firefox", "--pid", "1"))
    assert [t["name"] for t in firefox.ask("thread", "list")["threads"]] == ["pconv check"]
