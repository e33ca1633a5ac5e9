"""Names for generated code, from perf-PID.map and from jitdump."""

import gzip
import os
import socket
import struct
import subprocess
from pathlib import Path

import pytest
from harness import convert, one, query, run, synthesize, tool
from stacks import diagnostics, stacks
from workloads import record, require

CODE = 0x7f0000001000
# Past the kernel's largest pid, so that no real process has a map of this name.
PID = 2**22 + os.getpid()
MAP = f"{CODE:x} 100 old\n{CODE + 0x10:x} 10 new name\n"
SCRIPT = """\
function inner(n) {
  let sum = 0;
  for (let i = 0; i < n; i++) sum += Math.sqrt(i);
  return sum;
}
function outer() {
  const start = process.cpuUsage();
  while (process.cpuUsage(start).user < 150000) globalThis.sink = inner(200000);
}
outer();
"""


def recording_of(tmp_path, samples, hostname=None, pid=PID, event="", dump=None):
    """`samples` are (time, offset in the code)."""
    lines = [f"machine hostname={hostname or socket.gethostname()}",
             f"event name=cycles {event}"]
    if dump:
        lines.append(f"mmap pid={pid} start=0x10000 size=4096 path={dump}")
    lines.append(f"mmap pid={pid} start={CODE} size=4096 path=//anon")
    lines += [f"sample pid={pid} time={time} ip={CODE + offset}" for time, offset in samples]
    tool("synth", tmp_path / "perf.data", input="\n".join(lines))
    return tmp_path / "perf.data"


def names(database):
    return [name for name, in query(database, "SELECT function FROM sample ORDER BY id")]


def report(database):
    [row] = query(database, "SELECT symbols, reason, advice FROM dso WHERE name IN "
                  "(SELECT dso FROM sample)")
    return row


@pytest.fixture
def local_map():
    path = Path(f"/tmp/perf-{PID}.map")
    yield path
    path.unlink(missing_ok=True)


def test_the_later_entry_of_a_map_wins(tmp_path, local_map):
    local_map.write_text(MAP)
    database = convert(recording_of(tmp_path, [(1, 0), (2, 0x10), (3, 0x20), (4, 0x100)]),
                       tmp_path / "db")
    assert names(database) == ["old", "new name", "old", "[unknown]"]
    assert report(database)[:2] == ("jit", f"{local_map} does not list all the code that ran")


def test_a_forked_process_names_its_own_code_before_its_ancestors(tmp_path):
    for pid, offsets in (1, [0, 16, 32]), (2, [16, 32]), (3, [32]):
        (tmp_path / f"perf-{pid}.map").write_text(
            "".join(f"{CODE + offset:x} 10 by {pid}\n" for offset in offsets))
    lines = ["event name=cycles", f"mmap pid=1 start={CODE} size=4096 path=//anon",
             "fork time=1 pid=2 ppid=1", "fork time=2 pid=3 ppid=2", "fork time=3 pid=4 ppid=1"]
    lines += [f"sample time=9 pid={pid} ip={CODE + offset}"
              for pid in (1, 2, 3, 4) for offset in (0, 16, 32)]
    database = synthesize(tmp_path, "\n".join(lines), "--symfs", tmp_path)
    assert names(database) == [f"by {pid}" for pid in "111" "122" "123" "111"]


def test_another_hosts_recording_borrows_no_local_map(tmp_path, local_map):
    local_map.write_text(MAP)
    database = convert(recording_of(tmp_path, [(1, 0)], "elsewhere"), tmp_path / "db")
    assert names(database) == ["[unknown]"]
    assert "--symfs" in diagnostics(database)["jit_map_other_host"]


@pytest.mark.parametrize("place", ["tmp", "."])
def test_a_map_under_symfs_is_trusted(tmp_path, place):
    (tmp_path / "tmp").mkdir()
    (tmp_path / place / f"perf-{PID}.map").write_text(MAP + "oops\n", newline="\r\n")
    database = convert(recording_of(tmp_path, [(1, 0x10)], "elsewhere"), tmp_path / "db",
                       "--symfs", tmp_path)
    assert names(database) == ["new name"]
    assert "line 3" in diagnostics(database)["jit_file_damaged"]


def test_a_compressed_map_with_a_mangled_name(tmp_path):
    (tmp_path / f"perf-{PID}.map.gz").write_bytes(gzip.compress(b"%x 8 _ZN1a1bEv\n" % CODE))
    database = convert(recording_of(tmp_path, [(1, 0)]), tmp_path / "db", "--symfs", tmp_path)
    assert names(database) == ["a::b"]


def test_a_fifo_is_not_read(tmp_path, local_map):
    os.mkfifo(local_map)
    symbols, reason, _ = report(convert(recording_of(tmp_path, [(1, 0)]), tmp_path / "db"))
    assert symbols == "missing" and str(local_map) in reason


def test_a_live_container_has_its_own_pid_and_tmp(tmp_path):
    require("unshare")
    unshare = ["unshare", "--map-root-user", "--pid", "--mount", "--fork"]
    if run(*unshare, "mount", "-t", "tmpfs", "none", "/tmp", status=None).returncode:
        pytest.skip("namespaces are not allowed here")
    script = ('mount -t tmpfs none /tmp && printf %s "$0" > /tmp/perf-$$.map && '
              'read -r pid rest < /proc/self/stat && echo $pid && read -r rest')
    with subprocess.Popen([*unshare, "sh", "-c", script, MAP], stdin=subprocess.PIPE,
                          stdout=subprocess.PIPE) as container:
        pid = int(container.stdout.readline())
        assert names(convert(recording_of(tmp_path, [(1, 0)], pid=pid), tmp_path / "db")) == ["old"]


def write_dump(path):
    """Code is loaded at time 100, moves at 200, and its first place is reused at 300."""
    def entry(kind, time, *words, name=b""):
        body = struct.pack(f"<{len(words)}Q", *words) + name
        return struct.pack("<IIQ", kind, 16 + len(body), time) + body

    path.write_bytes(struct.pack("<6I2Q", 0x4a695444, 1, 40, 62, 0, PID, 0, 0)
                     + entry(0, 100, 0, CODE, CODE, 16, 1, name=b"first\0" + bytes(16))
                     + entry(1, 200, 0, CODE + 64, CODE, CODE + 64, 16, 1)
                     + entry(0, 300, 0, CODE, CODE, 16, 2, name=b"second\0" + bytes(16)))


@pytest.mark.parametrize("event, expected, codes", [
    ("flags=use_clockid clockid=1", ["[unknown]", "first", "[unknown]", "first", "second"], []),
    ("", ["second", "second", "second", "first", "second"], ["jit_clock_mismatch"]),
])
def test_a_jitdump_names_code_as_of_each_sample(tmp_path, event, expected, codes):
    dump = tmp_path / f"jit-{PID}.dump"
    write_dump(dump)
    samples = [(50, 0), (150, 0), (250, 0), (260, 64), (350, 0)]
    database = convert(recording_of(tmp_path, samples, event=event, dump=dump), tmp_path / "db")
    assert names(database) == expected
    assert [code for code in diagnostics(database) if code.startswith("jit")] == codes


@pytest.mark.parametrize("flag, call_graph", [("--perf-basic-prof", "dwarf,16384"),
                                              ("--perf-prof", "fp")])
def test_node(tmp_path, monkeypatch, flag, call_graph):
    require("node")
    (tmp_path / "work.js").write_text(SCRIPT)
    monkeypatch.chdir(tmp_path)  # node writes its jitdump and a log there
    recording = record(tmp_path / "perf.data", ["node", flag, "--no-turbo-inlining", "work.js"],
                       "-k", "mono", "--call-graph", call_graph)
    database = convert(recording, tmp_path / "db")
    Path(f"/tmp/perf-{one(database, 'SELECT pid FROM sample LIMIT 1')}.map").unlink(missing_ok=True)
    (frames, end), _ = stacks(database).most_common(1)[0]
    assert "inner" in frames[0] and any("node::Start" in name for name in frames), frames
    assert end is None
    if flag == "--perf-prof":
        assert query(database, "SELECT k.file, k.line FROM sample s JOIN stack k ON k.id = "
                     "s.stack_id WHERE k.function LIKE '%inner%work.js%' GROUP BY 1, 2 "
                     "ORDER BY count(*) DESC LIMIT 1") == [(str(tmp_path / "work.js"), 3)]
