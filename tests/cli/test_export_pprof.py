"""Profiles, as pprof itself reads them."""

import re

import pytest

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
    assert "\nsamples/count cpu-clock/nanoseconds[dflt] cpu-clock#2/nanoseconds\n" in raw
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


def test_samples_are_counted_and_the_period_given(tmp_path):
    source = SAMPLES / "callgraph-fp-6.1.data"
    assert total(pprof(source, tmp_path, *EVERY_ROW, "-sample_index=samples")) == 201
    assert re.search(r"PeriodType: cpu-clock\S* nanoseconds\nPeriod: 2000000\n",
                     pprof(source, tmp_path, "-raw"))


@pytest.mark.parametrize("flags", [["-no-pie"], ["-pie", "-fPIE"]])
def test_addresses_are_the_linkers_and_functions_have_start_lines(tmp_path, flags):
    (tmp_path / "two.c").write_text("\nint leaf(void)\n{\nreturn 1;\n}\n"
                                    "int main(void)\n{\nreturn leaf() + 1;\n}\n")
    binary = tmp_path / "two"
    run("gcc", "-g", *flags, tmp_path / "two.c", "-o", binary)
    listing = run("objdump", "-d", "--no-show-raw-insn", binary).stdout
    after_call = int(re.search(r"<leaf>\n *(\w+):", listing)[1], 16)
    inside = functions(binary)["leaf"][0] + 4
    ip, back = (0x10000000 + offset for offset in file_offsets(binary, [inside, after_call]))
    database = synthesized(tmp_path, [
        "event name=ticks fields=callchain",
        f"mmap pid=7 time=1 start={0x10000000} size={1 << 20} path={binary} "
        f"build_id={build_id(binary)}",
        f"sample pid=7 time=2 period=77 ip={ip} chain=user,{ip},{back}"])
    raw = pprof(database, tmp_path, "-raw")
    assert re.search(rf"{inside:#x} M=1 leaf \S+ s=2\n", raw)
    assert re.search(rf"{after_call - 1:#x} M=1 main \S+ s=6\n", raw)
    assert re.search(rf"77 +77 +{inside:x}:", pprof(database, tmp_path, "-disasm=leaf"))


def test_the_busiest_program_is_the_first_mapping(tmp_path):
    lines = ["event name=ticks"]
    for pid, (path, count) in enumerate([("/sh", 1), ("/libc.so.6", 5), ("/server", 2)], 1):
        lines += [f"mmap pid={pid} time=1 start=4096 size=4096 path={path}"]
        lines += [f"sample pid={pid} time=2 ip=4100"] * count
    assert pprof(synthesized(tmp_path, lines), tmp_path, "-top").startswith("File: server\n")


def test_awkward_names_stay_whole(tmp_path):
    database = with_awkward_names(tmp_path)
    weights = top(pprof(database, tmp_path, *EVERY_ROW, "-symbolize=local"))
    assert {name: flat for name, (flat, _) in weights.items() if flat} == awkward_weights()
    assert f"comm:[{MARKUP}]" in pprof(database, tmp_path, "-raw")


def test_a_recording_without_samples_gives_an_empty_profile(tmp_path):
    raw = pprof(SAMPLES / "stat-same-1-6.1.data", tmp_path, "-raw")
    assert "Samples:\nsamples/count task-clock/nanoseconds[dflt]\nLocations\n" in raw


def test_too_many_events_are_refused(tmp_path):
    numbers = range(1, 514)
    database = synthesized(tmp_path, [*(f"event name=e{n}" for n in numbers),
                                      *(f"sample id={n} time={n}" for n in numbers)])
    assert "--event picks one" in pconv("export", database, "--to", "pprof", status=2).stderr
    assert pconv("export", database, "--to", "pprof", "-e", "e513", text=False).stdout[:2] \
        == b"\x1f\x8b"
