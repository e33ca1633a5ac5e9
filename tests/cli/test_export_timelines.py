"""The Perfetto and Firefox exports, through small decoders. tests/viewers has the real viewers."""

import json
import struct
from collections import Counter, defaultdict

import pytest

from export_cases import awkward_weights, synthesized, with_awkward_names
from harness import SAMPLES, convert, one, pconv, query
from timeline_cases import (CALLS, HOGS, KNOWN_STATES, LOSSY, THROTTLED, WHOLE_SPANS, converted,
                            exported, folded, joined, scheduled, wakeups, with_spans)
from tracing import Trace
from workloads import build, build_id, file_offsets, functions, synthesize

STATES = {0: "runnable", 2048: "runnable", 1: "sleeping", 2: "blocked", 64: None}


class Message(defaultdict):
    """A protocol buffer: each field's values, of which a call gives the last."""

    def __init__(self, data):
        super().__init__(list)
        self.data, self.at = data, 0
        while self.at < len(data):
            field, kind = divmod(self.varint(), 8)
            value = self.varint()
            if kind == 2:
                value, self.at = data[self.at:self.at + value], self.at + value
            assert kind in (0, 2) and self.at <= len(data)
            self[field].append(value)

    def varint(self):
        value = shift = 0
        while True:
            byte, self.at = self.data[self.at], self.at + 1
            value, shift = value | (byte & 127) << shift, shift + 7
            if byte < 128:
                return value

    def __call__(self, field, default=0):
        return self[field][-1] if self[field] else default

    def parts(self, field):
        return [Message(part) for part in self[field]]


class Perfetto:
    def __init__(self, database, *flags):
        self.packets = Message(exported(database, "perfetto", *flags).read_bytes()).parts(1)
        self.tracks = {track(1): track for _, track in self.timed(60)}

    def timed(self, field):
        parts = [(packet(8), part) for packet in self.packets for part in packet.parts(field)]
        return sorted(parts, key=lambda pair: pair[0])

    def stacks(self):
        items = {(field, item(1)): item for _, data in self.timed(12) for field in (5, 6, 7)
                 for item in data.parts(field)}
        return Counter(tuple(items[5, items[6, frame](2)](2).decode()
                             for frame in items[7, sample(4)][2]) for _, sample in self.timed(66))

    def scheduling(self):
        """The states of threads, and the wakeups."""
        changes, woken, running = defaultdict(list), [], {}
        for _, bundle in self.timed(1):
            [event] = bundle.parts(2)
            for switch in event.parts(4):
                assert running.get(bundle(1), 0) == switch(2)
                running[bundle(1)] = switch(6)
                changes[switch(2)].append((event(1), STATES[switch(4)]))
                changes[switch(6)].append((event(1), "running"))
            for waking in event.parts(20):
                changes[waking(2)].append((event(1), "runnable"))
                woken.append((event(1), waking(2), event(2)))
        return joined((tid, state, start, end) for tid, life in changes.items() if tid
                      for (start, state), (end, _) in zip(life, life[1:]) if state), sorted(woken)

    def slices(self):
        """(tid or 0, name, start, end or None)."""
        begun, slices = defaultdict(list), []
        for time, event in self.timed(11):
            parent = self.tracks.get(self.tracks[event(11)](5), Message(b""))
            tid, name = Message(parent(4, b""))(2), event(23, b"").decode()
            if event(9) == 1:
                begun[event(11)].append((tid, name, time))
            elif event(9) == 2:
                slices.append((*begun[event(11)].pop(), time))
            elif event(9) == 3:
                slices.append((tid, name, time, None))
        assert not any(begun.values())
        return slices

    def counts(self):
        last = {event(11): event(30) for _, event in self.timed(11) if event(9) == 4}
        return sum((Counter({self.tracks[track](2).decode().split(",")[0]: value})
                    for track, value in last.items()), Counter())


def rows(table):
    columns = {name: cells for name, cells in table.items() if isinstance(cells, list)}
    assert {len(cells) for cells in columns.values()} == {table["length"]}
    return [dict(zip(columns, cells)) for cells in zip(*columns.values())]


class Firefox:
    def __init__(self, database, *flags):
        profile = json.loads(exported(database, "firefox", *flags).read_bytes())
        self.threads, shared = profile["threads"], profile["shared"]
        self.strings = shared["stringArray"]
        sources, funcs, frames = (rows(shared[t]) for t in ("sources", "funcTable", "frameTable"))
        self.stacks = []  # of (function, file, line, inline depth), from the root
        for stack in rows(shared["stackTable"]):
            frame = frames[stack["frame"]]
            func = funcs[frame["func"]]
            file = None if func["source"] is None else sources[func["source"]]["filename"]
            self.stacks.append((() if stack["prefix"] is None else self.stacks[stack["prefix"]]) + (
                (self.strings[func["name"]], None if file is None else self.strings[file],
                 frame["line"], frame["inlineDepth"]),))

    def weights(self):
        weights = Counter()
        for thread in self.threads:
            scale = 1e6 if thread["samples"]["weightType"] == "tracing-ms" else 1
            for sample in rows(thread["samples"]):
                names = tuple(frame[0] for frame in self.stacks[sample["stack"]])
                weights[names] += round(sample["weight"] * scale)
        return weights

    def markers(self, origin):
        return [(int(thread["tid"]), self.strings[marker["name"]],
                 *(None if marker[end] is None else origin + round(marker[end] * 1e6)
                   for end in ("startTime", "endTime")))
                for thread in self.threads for marker in rows(thread["markers"])]


@pytest.mark.parametrize("flags", [[], ["--from", "100ms", "--until", "200ms"], ["--mode", "user"]])
def test_stacks_are_those_of_the_folded_export(tmp_path, flags):
    database = converted(CALLS, tmp_path)
    wanted = folded(database, *flags)
    assert len(wanted) > 1 and Firefox(database, *flags).weights() == wanted
    assert Perfetto(database, *flags).stacks() == {s: w // 2_000_000 for s, w in wanted.items()}


@pytest.mark.parametrize("weight", ["off-cpu", "wall"])
def test_waits_weigh_their_time(tmp_path, weight):
    database, flags = converted(SAMPLES / "offcpu-6.1.data", tmp_path), ["--weight", weight]
    wanted = folded(database, *flags)
    assert Firefox(database, *flags).weights() == wanted
    said = pconv("export", database, "--to", "perfetto", "-o", "/dev/null", *flags).stderr
    step = int(said.partition("stands for ")[2].split()[0])
    stacks = Perfetto(database, *flags).stacks()
    assert abs(stacks.total() * step - sum(wanted.values())) <= step
    assert all(abs(stacks[stack] * step - ns) <= 4 * step for stack, ns in wanted.items())


@pytest.mark.parametrize("seed", range(6))
def test_switches_tell_the_states_and_wakeups_again(tmp_path, seed):
    database = scheduled(tmp_path, seed, has_loss=seed % 2)
    trace = Perfetto(database)
    assert trace.scheduling() == (joined(query(database, KNOWN_STATES)), wakeups(database))
    assert sorted(s for s in trace.slices() if s[1] == "state unknown") == sorted(query(
        database, """SELECT tid, 'state unknown', start_ts, end_ts FROM thread_state
                     WHERE state = 'unknown'"""))


def test_a_window_and_a_thread_narrow_the_states(tmp_path):
    database = converted(HOGS, tmp_path)
    [[first, tid]] = query(database, """SELECT (SELECT first_ts FROM recording), tid
                                        FROM thread_state WHERE tid > 0
                                        GROUP BY tid ORDER BY count(*) DESC LIMIT 1""")
    states, _ = Perfetto(database, "--tid", tid, "--from", "10ms", "--until", "90ms").scheduling()
    assert states and states == joined(
        (tid, state, max(start, first + 10_000_000), min(end, first + 90_000_000))
        for _, state, start, end in query(database, KNOWN_STATES + " AND tid = ?", tid))


def test_spans_are_slices_and_markers(tmp_path):
    database = with_spans(tmp_path)
    wanted = sorted(query(database, WHOLE_SPANS))
    assert {name for _, name, _, _ in wanted} == {"read", "walk"}
    for marks in Perfetto(database).slices(), Firefox(database).markers(origin=100):
        assert sorted(m for m in marks if m[0] > 0 and m[3]) == wanted
        assert (7, "write (no end)", 5000, None) in marks


def test_block_requests_that_overlap_stay_whole(tmp_path):
    issue, complete = "block:block_rq_issue", "block:block_rq_complete"
    fields = ["unsigned int dev", "long sector", "char rwbs[8]"]
    trace = Trace({issue: fields, complete: [*fields, "int error"]})
    for event, time, sector in (issue, 100, 8), (issue, 110, 16), (complete, 150, 8), (
            complete, 190, 16):
        trace.hit(event, time, 8 << 20, sector, b"R", 0, pid=7 if event == issue else 0)
    database = trace.convert(tmp_path)
    for marks in Perfetto(database).slices(), Firefox(database).markers(origin=100):
        assert sorted(m[1:] for m in marks if m[1].startswith("read")) == [
            ("read:8,0", 100, 150), ("read:8,0", 110, 190)]


def test_waits_that_bpf_summed_keep_their_weight(tmp_path):
    database = synthesized(tmp_path, [
        f"event name=offcpu-{kind} type=1 config=10 fields=raw" for kind in ("long", "short")] + [
        f"sample id={event} pid=7 time={time} ip=5 raw={struct.pack('<QQHH', ns, n, 1, 0).hex()}"
        for event, time, ns, n in ((1, 400, 300, 1), (1, 900, 100, 1), (2, 900, 30, 4))])
    assert Firefox(database, "--weight", "off-cpu").weights().total() == 430
    said = pconv("export", database, "--to", "perfetto", "-o", "/dev/null", "--weight", "off-cpu")
    step = int(said.stderr.partition("stands for ")[2].split()[0])
    assert abs(Perfetto(database, "--weight", "off-cpu").stacks().total() * step - 430) <= step


@pytest.mark.parametrize("recording, name, sql", [
    (THROTTLED, "throttled", "SELECT coalesce(start_ts, end_ts) FROM throttle"),
    (LOSSY, " lost", "SELECT ts FROM loss WHERE kind = 'ring'"),
])
def test_faults_are_marked_where_they_happened(tmp_path, recording, name, sql):
    database = converted(recording, tmp_path)
    times = sorted(time for time, in query(database, sql))
    findings = {f for f, in query(database, """
        SELECT severity || ': ' || "check" || coalesce(' of ' || event, '') FROM finding""")}
    origin = one(database, "SELECT first_ts FROM recording")
    for marks in Perfetto(database).slices(), Firefox(database).markers(origin):
        assert times and times == sorted(m[2] for m in marks if m[1].endswith(name) and
                                         m[1] not in findings)
        assert findings and findings <= {mark[1] for mark in marks}


@pytest.mark.parametrize("recording, view", [(THROTTLED, "reading"),
                                             (SAMPLES / "stat-interval-6.1.data", "counter")])
def test_counters_end_at_their_totals(tmp_path, recording, view):
    database = converted(recording, tmp_path)
    totals = dict(query(database, f"""SELECT label, sum(delta) FROM {view}
                                      JOIN event e ON e.id = event_id GROUP BY label
                                      HAVING sum(delta)"""))
    assert totals and Perfetto(database).counts() == totals


def test_firefox_has_inlined_frames_with_their_lines(tmp_path):
    binary = build("inlined.c", tmp_path / "inlined")
    addresses = [a for at, size in functions(binary).values() for a in range(at, at + size)]
    synthesize(tmp_path / "all.data", binary, file_offsets(binary, addresses),
               f"build_id={build_id(binary)}")
    database = convert(tmp_path / "all.data", tmp_path / "all.db")
    deepest = one(database, "SELECT id FROM stack ORDER BY depth DESC, id LIMIT 1")
    frames = query(database, """SELECT function, file, line, depth FROM stack_frame
                                WHERE stack_id = ? ORDER BY depth""", deepest)
    assert len(frames) > 1 and tuple(frames) in Firefox(database).stacks


def test_awkward_names_stay_whole(tmp_path):
    database = with_awkward_names(tmp_path)
    assert {stack[1]: w for stack, w in Firefox(database).weights().items()} == awkward_weights()
    assert {stack[1] for stack in Perfetto(database).stacks()} == set(awkward_weights())
    assert "differ in weight" in pconv("export", database, "--to", "perfetto").stderr


def test_a_long_thread_goes_through_scratch_files_whole(tmp_path):
    times = range(10**12, 10**12 + 40_000 * 10**6, 10**6)
    database = synthesized(tmp_path, ["event name=ticks period=3"] + [
        f"sample pid={7 + (time == times[5])} time={time}" for time in times])
    samples = [rows(thread["samples"]) for thread in Firefox(database).threads]
    assert sorted(round(s["time"]) for thread in samples for s in thread) == list(range(40_000))


def test_a_tid_that_is_used_again_is_another_thread(tmp_path):
    database = synthesized(tmp_path, ["event name=ticks", "sample pid=7 time=1",
                                      "exit pid=7 ppid=1 time=2", "fork pid=7 ppid=1 time=3",
                                      "sample pid=7 time=4"])
    threads = [thread for thread in Firefox(database).threads if thread["samples"]["length"]]
    assert len({thread["tid"] for thread in threads}) == len({t["pid"] for t in threads}) == 2


@pytest.mark.parametrize("form", ["perfetto", "firefox"])
def test_a_timeline_needs_one_recording_with_times(tmp_path, form):
    database = converted(CALLS, tmp_path)
    convert(LOSSY, database, "--append")
    assert "--recording picks one" in pconv("export", database, "--to", form, status=2).stderr
    exported(database, form, "--recording", "2")
    (tmp_path / "stacks.folded").write_text("main;work 5\n")
    assert "time" in pconv("export", tmp_path / "stacks.folded", "--to", form, status=2).stderr
