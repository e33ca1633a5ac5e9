"""Where binaries and debug information are found, and which files are refused."""

import copy
import ctypes.util
import http.server
import os
import random
import re
import resource
import shutil
import subprocess
import threading
from contextlib import contextmanager

import pytest

from harness import PCONV, convert, one, pconv, query, run, tool
from workloads import (build, build_id, file_offsets, frames_at, functions, record, require,
                       synthesize)

THIS_MACHINE = f"hostname={os.uname().nodename} release={os.uname().release}"
WHOLE = ["innermost", "middle", "outer"]


class App:
    """A built program, and a recording with one sample in its innermost inlined call."""

    def __init__(self, directory, *flags, compiler=None):
        self.directory = directory
        self.path = build("inlined.c", directory / "bin" / "app", *flags, compiler=compiler)
        start, size = functions(self.path)["outer"]
        self.id = build_id(self.path)
        stacks = frames_at(self.path, range(start, start + size), directory)
        self.offsets = file_offsets(self.path, [start + [len(s) for s in stacks].index(3)])

    def convert(self, *flags, mapping=None, machine="", path=None, **more):
        mapping = f"build_id={self.id}" if mapping is None else mapping
        self.recording = synthesize(self.directory / "data", path or self.path, self.offsets,
                                    mapping, machine, **more)
        return self.convert_again(*flags)

    def convert_again(self, *flags):
        """The names of the sample's frames."""
        self.database = convert(self.recording, self.directory / "db", "--force", *flags)
        return [name for name, in query(self.database, """
            SELECT f.function FROM sample JOIN stack_frame f USING (stack_id) ORDER BY level""")]

    def dso(self, column):
        return one(self.database, f"SELECT {column} FROM dso")

    def diagnostics(self):
        return dict(query(self.database, "SELECT code, message FROM diagnostic"))

    def by_id(self, root, ending=""):
        return place(root / ".build-id" / self.id[:2] / (self.id[2:] + ending))

    def split_off(self, debug, link=False):
        run("objcopy", "--only-keep-debug", self.path, place(debug))
        run("objcopy", "--strip-all", *([f"--add-gnu-debuglink={debug}"] if link else []),
            self.path)
        return debug


def place(path):
    path.parent.mkdir(parents=True, exist_ok=True)
    return path


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    return App(tmp_path_factory.mktemp("original"))


@pytest.fixture
def app(original, tmp_path):
    twin = copy.copy(original)
    twin.directory, twin.path = tmp_path, place(tmp_path / "bin" / "app")
    shutil.copy(original.path, twin.path)
    return twin


def test_a_stripped_binary_gets_advice(app):
    run("strip", app.path)
    assert app.convert() == ["[unknown]"]
    assert app.dso("symbols") == "missing"
    assert "stripped" in app.dso("reason") and "--debug-dir" in app.dso("advice")


def test_exported_functions_of_a_stripped_binary_have_names(tmp_path):
    app = App(tmp_path, "-rdynamic")
    run("strip", app.path)
    assert app.convert() == ["outer"]
    assert app.dso("symbols") == "symtab" and "stripped" in app.dso("reason")


@pytest.mark.parametrize("where", ["app.debug", ".debug/app.debug"])
def test_debug_link(app, where):
    debug = app.split_off(app.path.parent / where, link=True)
    assert app.convert() == WHOLE
    assert (app.dso("symbols"), app.dso("source")) == ("dwarf", str(debug))


def test_debug_link_is_checked_by_id_or_else_by_checksum(app, tmp_path):
    run("objcopy", "--remove-section=.note.gnu.build-id", app.path)
    debug = app.split_off(app.path.parent / "app.debug", link=True)
    assert app.convert("--symfs", "/", mapping="") == WHOLE
    with debug.open("ab") as file:
        file.write(b"\0")
    assert app.convert_again("--symfs", "/") == ["[unknown]"]
    assert str(debug) in app.diagnostics()["debug_file_mismatch"]


def test_another_builds_debug_file_is_refused(app, tmp_path):
    run("strip", app.path)
    build("inlined.c", app.by_id(tmp_path / "debug", ".debug"), "-DROUNDS=1")
    assert app.convert("--debug-dir", tmp_path / "debug") == ["[unknown]"]
    assert "debug_file_mismatch" in app.diagnostics()


@pytest.mark.parametrize("linker", ["bfd", "lld"])
def test_build_id_directory_with_and_without_the_binary(tmp_path, linker):
    require(f"ld.{linker}")
    app = App(tmp_path, f"-fuse-ld={linker}")
    app.split_off(app.by_id(tmp_path / "debug", ".debug"))
    assert app.convert("--debug-dir", tmp_path / "debug") == WHOLE
    app.path.unlink()
    assert app.convert_again("--debug-dir", tmp_path / "debug") == WHOLE
    assert "only its debug file" in app.dso("reason")


def test_symfs_holds_the_binary_and_its_debug_file(app, tmp_path):
    root = tmp_path / "root"
    app.split_off(app.by_id(root / "usr/lib/debug", ".debug"))
    app.path.rename(place(root / "opt/app"))
    assert app.convert(path="/opt/app") == ["[unknown]"]
    assert "--symfs" in app.dso("advice")
    assert app.convert_again("--symfs", f"{root}/") == WHOLE


def test_a_short_build_id_that_perf_padded(tmp_path):
    app = App(tmp_path, "-Wl,--build-id=md5")
    app.path.rename(app.by_id(tmp_path / "cache"))
    flags = ["--buildid-dir", tmp_path / "cache"]
    assert app.convert(*flags, mapping=f"build_id={app.id}00000000") == WHOLE


def test_zstd_sections(app):
    if run("objcopy", "--compress-debug-sections=zstd", app.path, status=None).returncode:
        pytest.skip("this objcopy cannot compress with zstd")
    assert app.convert() == WHOLE


def test_a_file_large_enough_to_be_mapped(app):
    run("objcopy", "--compress-debug-sections", app.path)
    os.truncate(app.path, 40 << 20)
    assert app.convert() == WHOLE


def test_minidebuginfo(app, tmp_path):
    require("xz")
    run("objcopy", "--strip-debug", app.split_off(tmp_path / "mini"))
    run("xz", tmp_path / "mini")
    run("objcopy", f"--add-section=.gnu_debugdata={tmp_path}/mini.xz", app.path)
    assert app.convert() == ["outer"]
    assert app.dso("reason") is None


def test_dwz_file(app, tmp_path):
    require("dwz")
    twin, common = shutil.copy(app.path, tmp_path / "twin"), tmp_path / "common.debug"
    run("dwz", "-m", common, app.path, twin)
    assert app.convert() == WHOLE
    common.rename(place(tmp_path / "debug" / common.name))
    os.mkfifo(common)
    assert app.convert_again()[-1] == "outer"
    assert "dwz" in app.dso("reason")
    assert app.convert_again("--debug-dir", tmp_path / "debug") == WHOLE


@pytest.mark.parametrize("version", [4, 5])
def test_split_dwarf(tmp_path, version):
    app = App(tmp_path, "-gsplit-dwarf", f"-gdwarf-{version}")
    assert app.convert() == WHOLE
    [dwo] = app.path.parent.glob("*.dwo")
    dwo.unlink()
    os.mkfifo(dwo)
    assert app.convert_again() == ["outer"]
    assert dwo.name in app.diagnostics()["debug_info_incomplete"]


def test_perfs_cache_outlives_a_rebuild(tmp_path):
    binary, cache = build("inlined.c", tmp_path / "app"), tmp_path / "cache"
    recording = record(tmp_path / "perf.data", [binary], cache=cache)
    binary.unlink()
    build("inlined.c", binary, "-DROUNDS=1")
    database = convert(recording, tmp_path / "db", "--buildid-dir", cache)
    assert one(database, "SELECT source FROM dso WHERE name = 'app'").startswith(str(cache))
    assert one(database, "SELECT count(*) FROM sample WHERE function = 'churn'") > 0


@pytest.mark.parametrize("how", ["build id", "new file", "overwritten"])
def test_a_rebuilt_binary_lends_no_names(tmp_path, how):
    binary = build("inlined.c", tmp_path / "app")
    recording = record(tmp_path / "perf.data", [binary], *([] if how == "build id" else ["-B"]))
    state = "SELECT symbols FROM dso WHERE name = 'app'"
    assert one(convert(recording, tmp_path / "before.db"), state) == "dwarf"
    if how == "overwritten":
        binary.write_bytes(build("inlined.c", tmp_path / "new", "-DROUNDS=1").read_bytes())
    else:
        build("inlined.c", binary, "-DROUNDS=1")
    database = convert(recording, tmp_path / "after.db")
    assert one(database, state) == "mismatch"
    assert query(database, "SELECT name FROM function WHERE dso = 'app'") == [("[unknown]",)]
    code = "build_id_mismatch" if how == "build id" else "binary_mismatch"
    assert str(binary) in one(database, "SELECT message FROM diagnostic WHERE code = ?", code)


@pytest.mark.parametrize("is_same_file, seconds_before_the_end, codes", [
    (False, 1, ["binary_replaced"]), (True, 1, []), (False, 3600, []), (False, -3600, [])])
def test_a_binary_replaced_while_perf_records_is_doubted(app, is_same_file, seconds_before_the_end,
                                                         codes):
    if re.match("overlay|fuse|nfs|v9fs", run("stat", "-fc", "%T", app.path).stdout):
        pytest.skip("this file system renumbers inodes")
    status = app.path.stat()
    app.recording = synthesize(app.directory / "data", app.path, app.offsets,
                               f"inode={status.st_ino + (not is_same_file)}",
                               f"{THIS_MACHINE}\nbuildid path={app.path} build_id={app.id}")
    os.utime(app.recording, (0, status.st_ctime + seconds_before_the_end))
    assert app.convert_again() == WHOLE
    assert list(app.diagnostics()) == codes


def test_evidence_in_place_of_a_build_id(app):
    inode = app.path.stat().st_ino
    assert app.convert(mapping=f"inode={inode}") == WHOLE
    assert app.dso("reason") is None
    assert app.convert(mapping="", machine=THIS_MACHINE) == WHOLE
    assert "binary_unverified" in app.diagnostics()
    assert app.convert(mapping="") == ["[unknown]"]
    assert app.dso("symbols") == "missing"
    assert app.convert(mapping=f"inode={inode}", machine="hostname=elsewhere") == ["[unknown]"]
    assert "another machine" in app.dso("reason")
    assert app.convert_again("--symfs", "/") == WHOLE
    assert app.diagnostics() == {"binary_unverified": app.dso("reason")}
    assert app.convert("--symfs", "/", mapping="", machine="arch=s390x") == ["[unknown]"]
    assert "s390x" in app.dso("reason")


def test_a_deleted_file_is_read_through_its_live_process(tmp_path):
    app = App(tmp_path, "-DROUNDS=4000000000")
    with subprocess.Popen([app.path]) as process:
        try:
            app.path.unlink()
            assert app.convert(path=f"{app.path} (deleted)", pid=process.pid) == WHOLE
        finally:
            process.kill()
    assert app.convert_again() == ["[unknown]"]


def test_a_live_containers_own_file(app, tmp_path):
    require("unshare")
    if run("unshare", "-rm", "true", status=None).returncode:
        pytest.skip("mount namespaces are forbidden here")
    outside = build("inlined.c", tmp_path / "usr" / "app", "-DROUNDS=1")
    script = 'mount --bind "$0" "$1" && echo ready && read line'
    with subprocess.Popen(["unshare", "-rm", "sh", "-c", script, app.path.parent, outside.parent],
                          stdin=subprocess.PIPE, stdout=subprocess.PIPE) as container:
        assert container.stdout.readline() == b"ready\n"
        assert app.convert(path=outside, pid=container.pid) == WHOLE
        assert app.dso("source") == f"/proc/{container.pid}/root{outside}"
    assert app.convert_again() == ["[unknown]"]


def test_a_fifo_is_not_opened(app):
    app.path.unlink()
    os.mkfifo(app.path)
    assert app.convert() == ["[unknown]"]
    assert "not a regular file" in app.dso("reason")


def test_a_malformed_binary_costs_only_its_own_names(app, tmp_path):
    whole, seeded = app.path.read_bytes(), random.Random(5)
    lines = ["event name=cpu-clock"]
    for i in range(300):
        content = bytearray(whole)
        for _ in range(40 if i else 0):
            content[seeded.randrange(len(whole))] = seeded.choice([0, 1, 0x7F, 0xFF])
        (tmp_path / f"copy{i}").write_bytes(content[:-i * 40] if i % 20 == 1 else content)
        lines += [f"mmap pid=1 time=1 start={i + 1 << 24} size={1 << 20} path=/copy{i}",
                  f"sample pid=1 time=2 mode=user ip={(i + 1 << 24) + app.offsets[0]}"]
    tool("synth", tmp_path / "data", input="\n".join(lines))
    pconv("convert", tmp_path / "data", "-o", tmp_path / "db", "--symfs", tmp_path,
          preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_NOFILE, (64, 64)))
    names = dict(query(tmp_path / "db", "SELECT dso, function FROM sample"))
    assert len(names) == 300 and names["copy0"] == "innermost"
    assert "cut short" in one(tmp_path / "db", "SELECT reason FROM dso WHERE name = 'copy1'")
    assert one(tmp_path / "db", "SELECT count(*) FROM dso WHERE reason LIKE '%open files%'") == 0


def test_500_processes_open_a_binary_no_more_than_one_does(app, tmp_path):
    require("strace")

    def opens(processes):
        lines = ["event name=cpu-clock"]
        for pid in range(1, processes + 1):
            lines += [f"mmap pid={pid} time={pid} start={pid << 24} size={1 << 20} "
                      f"path={app.path} build_id={app.id}",
                      f"sample pid={pid} time={pid} mode=user ip={(pid << 24) + app.offsets[0]}"]
        tool("synth", tmp_path / "data", input="\n".join(lines))
        # LeakSanitizer does not work under ptrace.
        done = run("strace", "-f", "-e", "trace=openat", "-E", "ASAN_OPTIONS=detect_leaks=0", PCONV,
                   "convert", tmp_path / "data", "-o", tmp_path / "db", "--force")
        named = one(tmp_path / "db", "SELECT count(*) FROM sample WHERE function = 'innermost'")
        assert named == processes
        return len(re.findall(f'openat.*"{app.path}"', done.stderr))

    assert 0 < opens(1) == opens(500)


def test_debuginfod_without_servers_is_reported(app, monkeypatch):
    monkeypatch.delenv("DEBUGINFOD_URLS", raising=False)
    assert app.convert("--debuginfod") == WHOLE
    assert "DEBUGINFOD_URLS" in app.diagnostics()["symbol_option_unusable"]


@contextmanager
def serving(directory):
    """A web server on loopback, and the paths that it was asked for."""
    requests = []

    class Handler(http.server.SimpleHTTPRequestHandler):
        def __init__(self, *arguments):
            super().__init__(*arguments, directory=directory)

        def log_message(self, *_):
            requests.append(self.path)

    with http.server.HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}", requests
        finally:
            server.shutdown()


def test_debuginfod_is_asked_only_on_request(app, tmp_path, monkeypatch):
    if not ctypes.util.find_library("debuginfod"):
        pytest.skip("libdebuginfod is not installed")
    served = tmp_path / "served" / "buildid" / app.id
    app.split_off(served / "debuginfo")
    app.path.rename(served / "executable")
    with serving(tmp_path / "served") as (url, requests):
        monkeypatch.setenv("DEBUGINFOD_URLS", url)
        monkeypatch.setenv("DEBUGINFOD_CACHE_PATH", str(tmp_path / "fetched"))
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        assert app.convert() == ["[unknown]"]
        assert requests == []
        assert app.convert_again("--debuginfod") == WHOLE
        assert requests == [f"/buildid/{app.id}/executable", f"/buildid/{app.id}/debuginfo"]
