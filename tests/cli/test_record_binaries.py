"""Build ids, the cache of sampled binaries, archives, and recording beside perf."""

import os
import re
import shutil
import struct
import sys

import pytest

from harness import PCONV, SAMPLES, convert, one, pconv, query, run, synthesize, tool
from recording import database_of, need, record
from workloads import build, perf, require

# Page faults are sampled one by one, so no test waits for a timer.
FAULTS = ["-e", "page-faults:u", "-c", "1"]
SOURCE = """#include <sys/mman.h>
#include <unistd.h>
__attribute__((noinline)) void NAME(volatile char *p)
{
    for (int i = 0; i < 50; i++)
        p[i << 16] = 1;
}
int main(int argc, char **argv)
{
    NAME(mmap(0, 50 << 16, PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0));
    return argc > 1 ? usleep(700000) : 0;
}"""


def program(path, name, *flags):
    path.with_suffix(".c").write_text(SOURCE)
    return build(path.with_suffix(".c"), path, "-O1", "-w", f"-DNAME={name}", *flags)


def faults_in(database, function):
    return one(database, "SELECT count(*) FROM sample WHERE function = ?", function)


def cached(cache):
    return {path.parent.parent.name for path in cache.rglob("elf")}


@pytest.fixture(autouse=True)
def cache(tmp_path, monkeypatch):
    need()
    monkeypatch.setenv("PERF_BUILDID_DIR", str(tmp_path / "cache"))
    return tmp_path / "cache"


@pytest.mark.parametrize("flags, is_asked", [([], False), (["--buildid-mmap"], True)])
def test_the_kernel_is_asked_for_build_ids_only_on_request(tmp_path, flags, is_asked):
    app = program(tmp_path / "app", "first")
    database, _ = record(tmp_path, *FAULTS, *flags, "--", app)
    assert bool(one(database, "SELECT flags >> 34 & 1 FROM _event")) == is_asked
    assert one(database, "SELECT build_id FROM dso WHERE name = 'app'") in run(
        "readelf", "-n", app).stdout


@pytest.mark.parametrize("is_perf_first", [True, False])
def test_pconv_and_perf_record_one_process_together(tmp_path, is_perf_first):
    require("perf")
    app = program(tmp_path / "app", "first")
    ours = [PCONV, "record", *FAULTS, "-o", tmp_path / "ours.data", "--"]
    perfs = ["perf", "record", "-N", "--no-bpf-event", *FAULTS, "-o", tmp_path / "perfs.data", "--"]
    run(*(perfs + ours if is_perf_first else ours + perfs), app)
    assert "MMAP2 misc=0x4002" not in pconv("dump", tmp_path / "perfs.data").stdout
    for name in ("ours.data", "perfs.data"):
        assert faults_in(database_of(tmp_path / name), "first") == 50


@pytest.mark.parametrize("major", [0, 8, 254, 259])
def test_a_stray_build_id_flag_is_not_believed(tmp_path, major):
    made = tmp_path / "a.data"
    pconv("record", "-N", *FAULTS, "-o", made, "--",
          program(tmp_path / "app", "first", "-Wl,--build-id=none"))
    data = bytearray(made.read_bytes())
    line = re.search(r"^(\d+) MMAP2 .* (inode=\d+) .*/app", pconv("dump", made).stdout, re.M)
    struct.pack_into("=H", data, int(line[1]) + 4, 0x4002)
    struct.pack_into("=I", data, int(line[1]) + 40, major)
    made.write_bytes(data)
    assert line[2] in pconv("dump", made).stdout
    assert one(database_of(made), "SELECT build_id FROM dso WHERE name = 'app'") is None


@pytest.mark.parametrize("link", ["-Wl,--build-id=sha1", "-Wl,--build-id=0x0100000002000000"])
@pytest.mark.parametrize("output", ["file", "pipe"])
def test_names_outlive_a_rebuild(tmp_path, output, link):
    app, made = program(tmp_path / "app", "first", link), tmp_path / "a.data"
    piped = pconv("record", *FAULTS, "-o", "-" if output == "pipe" else made, "--", app, text=False)
    if output == "pipe":
        made.write_bytes(piped.stdout)
    app.write_bytes(program(tmp_path / "other", "second").read_bytes())  # in place
    assert faults_in(database_of(made), "first") == 50


def test_perf_finds_the_kept_binaries(tmp_path, cache):
    require("perf")
    app = program(tmp_path / "app", "first")
    pconv("record", *FAULTS, "-o", tmp_path / "a.data", "--", app)
    app.unlink()
    assert str(app) in perf("buildid-list", "-i", tmp_path / "a.data").stdout
    assert "first" in run("perf", "--buildid-dir", cache, "report", "--stdio", "-i",
                          tmp_path / "a.data").stdout


def test_only_sampled_binaries_are_kept_and_none_with_N(tmp_path, cache):
    app = program(tmp_path / "app", "first")
    record(tmp_path, *FAULTS, "-N", "--", app)
    record(tmp_path, "-e", "page-faults:u", "-c", "1000000", "--", app)
    assert not cache.exists()
    record(tmp_path, *FAULTS, "--", app)
    assert "app" in cached(cache)


def test_a_cache_that_cannot_be_written_costs_only_a_note(tmp_path, cache):
    cache.write_text("")
    database, said = record(tmp_path, *FAULTS, "--", program(tmp_path / "app", "first"))
    assert "were not kept" in said and faults_in(database, "first") == 50


def test_two_containers_with_different_programs_at_one_path(tmp_path):
    if run("unshare", "-rm", "true", status=None).returncode:
        pytest.skip("no mount namespaces")
    (tmp_path / "box").mkdir()
    inside = "unshare -rm sh -c 'mount -t tmpfs none box && cp {0} box/app && box/app stay' &"
    script = "".join(inside.format(program(tmp_path / name, name)) for name in ("first", "second"))
    database, _ = record(tmp_path, *FAULTS, "--", "sh", "-c", script + "wait", cwd=tmp_path)
    assert faults_in(database, "first") == faults_in(database, "second") == 50


def test_a_program_replaced_during_the_recording_never_gets_the_new_names(tmp_path):
    for name in ("first", "second"):
        program(tmp_path / name, name)
    script = "cp first app; ./app; sleep 0.02; cp second app; ./app"
    database, _ = record(tmp_path, *FAULTS, "--", "sh", "-c", script, cwd=tmp_path)
    assert query(database, """SELECT count(DISTINCT pid), count(*) FROM sample
                              WHERE function = 'second'""") == [(1, 50)]


def names(database):
    return query(database, """SELECT dso, function, file, line, count(*) FROM sample
                              GROUP BY 1, 2, 3, 4""")


@pytest.mark.parametrize("link", ["-Wl,--build-id", "-Wl,--build-id=none"])
def test_an_archive_needs_none_of_the_original_files(tmp_path, link):
    (tmp_path / "work").mkdir()
    app = program(tmp_path / "work" / "app", "first", "-g", link)
    run("objcopy", "--only-keep-debug", app, f"{app}.debug")
    run("objcopy", "--strip-all", f"--add-gnu-debuglink={app}.debug", app)
    database, _ = record(tmp_path / "work", *FAULTS, "-N", "--", app)
    before = names(database)
    assert any(function == "first" and line for _, function, _, line, _ in before)
    pconv("archive", tmp_path / "work" / "perf.data", "-o", tmp_path / "made")
    shutil.rmtree(tmp_path / "work")
    (tmp_path / "made").rename(tmp_path / "moved")
    assert names(convert(tmp_path / "moved", tmp_path / "a.db")) == before
    pconv("archive", tmp_path / "moved", "-o", tmp_path / "again")
    shutil.rmtree(tmp_path / "moved")
    assert names(convert(tmp_path / "again", tmp_path / "b.db")) == before


def test_an_archive_holds_a_cached_binary_once(tmp_path):
    app = program(tmp_path / "app", "first")
    record(tmp_path, *FAULTS, "--", app)
    pconv("archive", tmp_path / "perf.data", "-o", tmp_path / "made")
    files = [path.read_bytes() for path in (tmp_path / "made").rglob("*") if path.is_file()]
    assert files.count(app.read_bytes()) == 1


def test_a_program_in_a_memfd_is_kept(tmp_path):
    script = ("import os, sys; fd = os.memfd_create('app', 0); "
              "os.write(fd, open(sys.argv[1], 'rb').read()); os.execve(fd, ['app', 'stay'], {})")
    app = program(tmp_path / "app", "first")
    database, _ = record(tmp_path, *FAULTS, "--", sys.executable, "-S", "-c", script, app)
    assert faults_in(database, "first") == 50


def test_an_archive_holds_kallsyms_and_jit_maps(tmp_path):
    (tmp_path / "given").mkdir()
    (tmp_path / "given" / "perf-7.map").write_text("1000 100 jitted\n")
    (tmp_path / "given" / "list").write_text("ffffffff81000000 T _text\nffffffff81000100 T work\n"
                                             "ffffffff81000200 T last\n")
    flags = ["--symfs", tmp_path / "given", "--kallsyms", tmp_path / "given" / "list"]
    before = names(synthesize(tmp_path, KERNEL_AND_JIT, *flags))
    assert {row[1] for row in before} == {"jitted", "work"}
    pconv("archive", tmp_path / "made.data", "-o", tmp_path / "made", *flags)
    shutil.rmtree(tmp_path / "given")
    assert names(convert(tmp_path / "made", tmp_path / "a.db")) == before


KERNEL_AND_JIT = """event name=cpu-clock
mmap old mode=kernel pid=-1 start=0xffffffff81000000 size=0x1000 pgoff=0xffffffff81000000 \
path=[kernel.kallsyms]_text
mmap pid=7 start=0x1000 size=0x1000 path=//anon
sample pid=7 time=1 ip=0x1010
sample pid=7 time=2 mode=kernel ip=0xffffffff81000110
"""


@pytest.mark.parametrize("name, is_piped", [("threads-dir-6.1.data", False),
                                            ("pipe-tracepoint-6.1.data", True)])
def test_archives_of_other_forms(tmp_path, name, is_piped):
    piped = {"input": (SAMPLES / name).read_bytes(), "text": False} if is_piped else {}
    pconv("archive", "-" if is_piped else SAMPLES / name, "-o", tmp_path / "made", **piped)
    summary = "SELECT uid, samples, is_complete FROM recording"
    assert query(convert(tmp_path / "made", tmp_path / "a.db"), summary) == query(
        convert(SAMPLES / name, tmp_path / "b.db"), summary)


def test_archive_refuses_a_used_directory_and_a_bad_input(tmp_path):
    tool("synth", tmp_path / "a.data", input=KERNEL_AND_JIT)
    assert "exists" in pconv("archive", tmp_path / "a.data", "-o", tmp_path, status=2).stderr
    assert "not a perf" in pconv("archive", PCONV, "-o", tmp_path / "new", status=2).stderr
    assert os.listdir(tmp_path) == ["a.data"]
