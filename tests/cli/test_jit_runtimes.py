"""What particular runtimes, containers and perf inject do to the names of generated code."""

import os
import socket
import struct
from pathlib import Path

import pytest
from harness import convert, query, synthesize, tool
from stacks import diagnostics
from workloads import build, perf, record

CODE = 0x7f1234560000 + (os.getpid() << 12)
PID = 2**22 + os.getpid()  # past the kernel's largest


def entry(kind, body):
    return struct.pack("<IIQ", kind, 16 + len(body), 1) + body


def load(start, size, name):
    return entry(0, struct.pack("<5Q", 0, start, start, size, size) + name + bytes(1 + size))


def lines(start, offsets):
    return entry(2, struct.pack("<2Q", start, len(offsets)) + b"".join(
        struct.pack("<QII", start + offset, 10 + i, 0) + b"a.src\0"
        for i, offset in enumerate(offsets)))


def sampled(directory, records, offsets):
    dump = directory / f"jit-{PID}.dump"
    dump.write_bytes(struct.pack("<6I2Q", 0x4a695444, 1, 40, 62, 0, PID, 0, 0) + records)
    return query(synthesize(directory, f"""event flags=use_clockid clockid=1
        mmap pid={PID} start=0x10000 size=4096 path={dump}
        mmap pid={PID} start={CODE} size=4096 path=//anon
        """ + "".join(f"sample pid={PID} time=5 ip={CODE + at}\n" for at in offsets)),
                 "SELECT function, line FROM sample ORDER BY id")


def test_an_empty_function_takes_no_samples(tmp_path):
    records = load(CODE, 16, b"real") + load(CODE, 0, b"empty") + load(CODE + 16, 0, b"alone")
    assert sampled(tmp_path, records, [0, 16]) == [("real", None), ("[unknown]", None)]


@pytest.mark.parametrize("offsets, expected", [
    ([0, 100], [10, 10, 11]),
    ([64, 164], [10, 10, 11]),  # LLVM's
    ([68, 200], [None, 10, 10]),  # the same, since one lies past the end
    ([68, 100], [None, 10, 11]),
])
def test_line_tables_with_and_without_a_bias(tmp_path, offsets, expected):
    found = sampled(tmp_path, lines(CODE, offsets) + load(CODE, 128, b"f"), [0, 70, 110])
    assert [line for _, line in found] == expected


@pytest.mark.skipif(os.uname().machine != "x86_64", reason="generates x86-64 code")
@pytest.mark.parametrize("bias", [0, 64])
def test_what_perf_inject_wrote(tmp_path, monkeypatch, bias):
    monkeypatch.chdir(tmp_path)
    program = build("toy_jit.c", tmp_path / "app", f"-DBIAS={bias}")
    recording = record(tmp_path / "data", [program], "-k", "mono", event="page-faults/period=1/u")
    perf("--buildid-dir", tmp_path / "cache", "inject", "--jit", "-i", recording, "-o", "injected")
    database = convert(tmp_path / "injected", tmp_path / "db")
    assert query(database, "SELECT function, file, line FROM sample WHERE dso LIKE 'jitted-%'") == [
        ("generated", "toy.src", 8)]
    assert not query(database, "SELECT * FROM diagnostic WHERE severity != 'info'")


def in_namespace(directory, pids, *flags):
    tool("synth", directory / "data", input=f"machine hostname={socket.gethostname()}\nevent\n" +
         "".join(f"mmap pid={pid} start={CODE} size=4096 path=//anon\n"
                 f"sample pid={pid} time=1 ip={CODE}\n" for pid in pids))
    database = convert(directory / "data", directory / "db", "--force", *flags)
    return [name for name, in query(database, "SELECT function FROM sample ORDER BY id")]


def test_a_map_from_a_pid_namespace_is_known_by_its_addresses(tmp_path):
    (tmp_path / "perf-1.map").write_text(f"{CODE:x} 10 inside\n")
    (tmp_path / "perf-2.map").write_text(f"{CODE + 0x1000:x} 10 unrelated\n")
    assert in_namespace(tmp_path, [PID], "--symfs", tmp_path) == ["inside"]
    assert "perf-1.map" in diagnostics(tmp_path / "db")["jit_map_matched_by_address"]
    assert in_namespace(tmp_path, [PID, PID + 1], "--symfs", tmp_path) == ["[unknown]"] * 2
    assert in_namespace(tmp_path, [PID, 1], "--symfs", tmp_path) == ["[unknown]", "inside"]
    (tmp_path / "perf-2.map").write_text(f"{CODE:x} 10 rival\n")
    assert in_namespace(tmp_path, [PID], "--symfs", tmp_path) == ["[unknown]"]


def test_such_a_map_in_tmp_must_not_be_older_than_the_recording(tmp_path):
    path = Path(f"/tmp/perf-{PID + 2**22}.map")
    try:
        path.write_text(f"{CODE:x} 10 inside\n")
        os.utime(path, (2**32, 2**32))
        assert in_namespace(tmp_path, [PID]) == ["inside"]
        os.utime(path, (1, 1))
        assert in_namespace(tmp_path, [PID]) == ["[unknown]"]
    finally:
        path.unlink()
