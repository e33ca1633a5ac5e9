"""Profiles, as pprof itself reads them."""

import re

from export_cases import (MARKUP, NAMED, awkward_weights, named_weights, synthesized,
                          with_awkward_names)
from harness import SAMPLES, convert, one, pconv, query, run
from workloads import build, build_id, file_offsets, functions, require, synthesize

EVERY_ROW = ["-top", "-nodefraction=0", "-nodecount=0"]


def pprof(source, directory, *words, flags=()):
    require("go")
    pconv("export", source, "--to", "pprof", "-o", directory / "profile.pb.gz", *flags)
    done = run("go", "tool", "pprof", "-symbolize=none", *words, directory / "profile.pb.gz")
    return done.stdout


def top(report):
    """(flat, cum) by name."""
    row = r"^ *(\d+)(?:ns)? +\S+% +\S+% +(\d+)(?:ns)? +\S+%  (.*?)(?: \((?:partial-)?inline\))?$"
    return {name: (int(flat), int(cum)) for flat, cum, name in re.findall(row, report, re.M)}


def total(report):
    return sum(flat for flat, _ in top(report).values())


def test_self_and_total_agree(tmp_path):
    database = convert(SAMPLES / "callgraph-fp-6.1.data", tmp_path / "calls.db", *NAMED)
    report = pprof(database, tmp_path, *EVERY_ROW, "-unit=ns")
    assert report.startswith("File: demo\n") and total(report) == 201 * 2_000_000
    assert {n: w for n, w in top(report).items() if n[0] != "["} == named_weights(database)


def test_each_event_is_a_sample_type_and_the_fault_a_comment(tmp_path):
    source = SAMPLES / "hw-ipc-throttled-arm64-6.1.data"
    default = pprof(source, tmp_path, *EVERY_ROW)
    assert "Type: cycles" in default and total(default) == 97_600_858
    assert "pconv check: group-divergence" in default
    assert total(pprof(source, tmp_path, *EVERY_ROW, "-sample_index=instructions")) == 240_544_165


def test_twins_stay_apart_and_an_event_can_be_picked(tmp_path):
    source = SAMPLES / "group-throttled-6.1.data"
    raw = pprof(source, tmp_path, "-raw")
    assert "\ncpu-clock/nanoseconds[dflt] cpu-clock#2/nanoseconds\n" in raw
    picked = pprof(source, tmp_path, *EVERY_ROW, "-unit=ns", flags=["-e", "cpu-clock#2"])
    assert total(picked) == 298_283_464


def test_labels_pick_a_thread(tmp_path):
    database = convert(SAMPLES / "throttled-inherit-6.1.data", tmp_path / "threads.db")
    threads = query(database, "SELECT tid, sum(period) FROM sample GROUP BY tid")
    assert len(threads) > 1
    for tid, weight in threads:
        assert total(pprof(database, tmp_path, *EVERY_ROW, "-unit=ns", f"-tagfocus=tid={tid}")) \
            == weight


def test_a_location_holds_its_inlined_frames_and_their_lines(tmp_path):
    binary = build("inlined.c", tmp_path / "inlined")
    addresses = [a for at, size in functions(binary).values() for a in range(at, at + size)]
    recording = synthesize(tmp_path / "all.data", binary, file_offsets(binary, addresses),
                           f"build_id={build_id(binary)}")
    database = convert(recording, tmp_path / "all.db")
    deepest = one(database, "SELECT id FROM stack ORDER BY depth DESC, id LIMIT 1")
    frames = query(database, """SELECT function, file, line, dso_offset FROM stack_frame
                                WHERE stack_id = ? ORDER BY level""", deepest)
    assert len(frames) > 1
    raw = pprof(database, tmp_path, "-raw")
    lines = r"\s+".join(re.escape(f"{name} {file}:{line}") + r"\b.*"
                        for name, file, line, _ in frames)
    assert re.search(rf"\d+: {frames[0][3]:#x} M=1 {lines}", raw)
    assert f"{binary} {build_id(binary)} [FN][FL][LN][IN]" in raw


def test_awkward_names_stay_whole(tmp_path):
    database = with_awkward_names(tmp_path)
    weights = top(pprof(database, tmp_path, *EVERY_ROW))
    assert {name: flat for name, (flat, _) in weights.items() if flat} == awkward_weights()
    assert f"comm:[{MARKUP}]" in pprof(database, tmp_path, "-raw")


def test_a_recording_without_samples_gives_an_empty_profile(tmp_path):
    raw = pprof(SAMPLES / "stat-same-1-6.1.data", tmp_path, "-raw")
    assert "Samples:\ntask-clock/nanoseconds[dflt]\nLocations\n" in raw


def test_too_many_events_are_refused(tmp_path):
    numbers = range(1, 514)
    database = synthesized(tmp_path, [*(f"event name=e{n}" for n in numbers),
                                      *(f"sample id={n} time={n}" for n in numbers)])
    assert "--event picks one" in pconv("export", database, "--to", "pprof", status=2).stderr
    assert pconv("export", database, "--to", "pprof", "-e", "e513", text=False).stdout[:2] \
        == b"\x1f\x8b"
