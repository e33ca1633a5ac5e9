"""The cache of names saves work, and never changes a row."""

import os
import random
import re
import shutil
import signal
import subprocess
from pathlib import Path

import pytest

from compiled import compile_files
from harness import PCONV, pconv, query, run, tool
from survival import build_faults
from workloads import build, build_id, file_offsets, require, synthesize

SOURCE = """
#include <algorithm>
#include <map>
#include <string>
#include <vector>
int main(int count, char **words)
{
    std::map<std::string, std::vector<int>> places;
    for (int i = 0; i < count; i++)
        places[words[i]].push_back(i);
    for (auto &place : places)
        std::sort(place.second.begin(), place.second.end(), [](int a, int b) { return a > b; });
    return places.size();
}
"""
TABLES = ["_frame", "_function", "_function_symbol", "_file", "_dso", "_diagnostic"]


def compiled(directory, *flags, compiler="g++"):
    (directory / "app.cc").write_text(SOURCE)
    return build(directory / "app.cc", directory / "app", "-O2", *flags, compiler=compiler)


def pad(binary):
    """Makes it big enough to be worth keeping."""
    binary.write_bytes(binary.read_bytes() + bytes(1 << 16))
    return binary


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    return compiled(tmp_path_factory.mktemp("cached"), "-gz")


@pytest.fixture
def app(original, tmp_path):
    return Path(shutil.copy(original, tmp_path))


def recording(binary, name="some", step=7, first=0):
    """A sample at every so many bytes of the code."""
    start, size = (int(word, 16) for word in re.search(
        r"\.text +\w+ +(\w+) \w+ (\w+)", run("readelf", "-SW", binary).stdout).groups())
    offsets = file_offsets(binary, range(start + first, start + size, step))
    return synthesize(binary.with_name(f"{name}.data"), binary, offsets,
                      f"build_id={build_id(binary)}")


def rows_of(database):
    return [query(database, f"SELECT * FROM {table}") for table in TABLES]


def rows(data, *flags, program=PCONV, **options):
    run(program, "convert", data, "-fo", data.with_suffix(".db"), *flags, **options)
    return rows_of(data.with_suffix(".db"))


def cache():
    return Path(os.environ["XDG_CACHE_HOME"], "pconv")


def entries():
    return sorted(cache().glob("*.names"))


def is_answered_by_cache(data):
    """Whether it is converted without a new entry. The rows must be right either way."""
    before = entries()
    kept = [open(entry) for entry in before]
    assert rows(data) == rows(data, "--no-cache")
    is_same = entries() == before and all(os.fstat(file.fileno()).st_nlink for file in kept)
    for file in kept:
        file.close()
    return is_same and bool(before)


def test_a_second_conversion_reads_no_dwarf(app):
    data = recording(app)
    first = rows(data)
    assert query(data.with_suffix(".db"), "SELECT 1 FROM stack WHERE is_inlined AND line")
    assert is_answered_by_cache(data)
    assert {path.stat().st_mode & 0o77 for path in [cache(), *entries()]} == {0}

    # Only a change that leaves the file's identity alone can show that it is not read.
    status = app.stat()
    at = int(re.search(r"\.debug_info +\w+ +\w+ (\w+)", run("readelf", "-SW", app).stdout)[1], 16)
    with app.open("r+b") as file:
        file.seek(at)
        file.write(bytes(64))
    os.utime(app, ns=(status.st_atime_ns, status.st_mtime_ns))
    assert rows(data) == first != rows(data, "--no-cache")


@pytest.mark.parametrize("compiler", ["g++", "clang++"])
def test_a_binary_that_keeps_coming_is_indexed_whole(app, compiler):
    if compiler != "g++":
        pad(compiled(app.parent, compiler=compiler))
    for first in range(3 if compiler == "g++" else 5):  # clang's is not compressed
        assert not is_answered_by_cache(recording(app, first=first))
    assert is_answered_by_cache(recording(app, step=1))
    assert is_answered_by_cache(recording(app, step=509))


def test_the_units_of_a_big_file_are_shared_out(tmp_path):
    files = {f"{i}.c": f"WITHIN void in{i}(int n) {{ SPIN(n); }} void f{i}(int n) {{ in{i}(n); }}"
             for i in range(12)}
    app = compile_files(tmp_path, files, "gcc", "-shared", "-nostdlib")
    data, units = recording(app, step=1), tmp_path / "units"
    alone = rows(data)
    run("objcopy", f"--dump-section=.debug_info={units}", app)
    units.write_bytes(units.read_bytes() + bytes(16 << 20))
    run("objcopy", f"--update-section=.debug_info={units}", app)
    assert len(alone[TABLES.index("_function")]) >= 2 * len(files)
    for jobs in (1, 4):
        assert rows(data, "--no-cache", "--jobs", jobs) == alone


def test_damage_is_noticed_and_mended(app):
    data, chance = recording(app), random.Random(1)
    right = rows(data)
    [entry] = entries()
    sound = entry.read_bytes()
    flips = [16, 23, *chance.sample(range(len(sound)), 4)]
    for damaged in [b"", sound[:40], sound[:-1], bytes(len(sound)),
                    *(sound[:at] + bytes([sound[at] ^ 0x10]) + sound[at + 1:] for at in flips)]:
        entry.write_bytes(damaged)
        assert rows(data) == right
        assert entry.read_bytes() != damaged
    entry.unlink()
    os.mkfifo(entry)
    assert rows(data) == right


def test_a_debug_file_that_comes_or_goes_counts(app):
    data, debug = recording(app), app.parent / "debug"
    debug.mkdir()
    run("objcopy", "--only-keep-debug", app, app.with_name("aside"))
    run("strip", "-g", app)
    without = rows(data, "--debug-dir", debug)
    app.with_name("aside").rename(debug / "app.debug")
    for _ in range(2):
        assert rows(data, "--debug-dir", debug) == rows(data, "--debug-dir", debug, "--no-cache")
    assert entries() and rows(data, "--debug-dir", debug) != without
    assert rows(data) == without


def test_a_dwz_file_that_comes_later_counts(app):
    require("dwz")
    run("objcopy", "--decompress-debug-sections", app)
    shared = app.with_name("shared.dwz")
    run("dwz", "-m", shared, app, shutil.copy(app, app.with_name("twin")))
    data = recording(app)
    shared.rename(app.with_name("aside"))
    without = rows(data)
    assert is_answered_by_cache(data)
    app.with_name("aside").rename(shared)
    assert rows(data) == rows(data, "--no-cache") != without


def test_split_dwarf_is_not_kept(tmp_path):
    rows(recording(pad(compiled(tmp_path, "-gsplit-dwarf"))))
    assert not entries()


def test_no_inline_takes_nothing_from_it(app):
    data = recording(app)
    assert rows(data) != rows(data, "--no-inline") == rows(data, "--no-inline", "--no-cache")


def test_another_pconv_has_entries_of_its_own(app):
    data = recording(app)
    assert rows(data) == rows(data, program=shutil.copy(PCONV, app.with_name("pconv")))
    assert len(entries()) == 2


def test_it_can_be_turned_off(app, monkeypatch):
    data = recording(app)
    rows(data, "--no-cache")
    monkeypatch.setenv("PCONV_CACHE_MIB", "0")
    rows(data)
    assert not cache().exists()
    monkeypatch.setenv("PCONV_CACHE_MIB", "1G")
    assert "PCONV_CACHE_MIB takes a whole number" in pconv("top", data, status=2).stderr


def test_its_default_place_is_under_the_home(app, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", "")
    monkeypatch.setenv("HOME", str(app.parent))
    rows(recording(app))
    assert list(app.parent.glob(".cache/pconv/*.names"))


def test_a_place_that_is_unusable_or_open_to_others_is_left_alone(app):
    data = recording(app)
    right = rows(data, "--no-cache")
    cache().write_text("a file")
    assert rows(data) == right
    cache().unlink()
    cache().mkdir()
    cache().chmod(0o777)
    assert rows(data) == right and not entries()


def test_what_was_used_longest_ago_makes_room(app, monkeypatch):
    cache().mkdir(mode=0o700)
    for age, name in enumerate(["new.names", ".pconv-1-1.part", "old.names", "notes.txt"]):
        (cache() / name).write_bytes(bytes(600_000))
        os.utime(cache() / name, (1000 - age, 1000 - age))
    monkeypatch.setenv("PCONV_CACHE_MIB", "1")
    rows(recording(app))
    left = {path.name for path in cache().iterdir()}
    assert len(left) == 3 and {"new.names", "notes.txt"} < left


def test_a_kill_at_any_write_leaves_no_wrong_entry(app):
    data, with_fault = recording(app, step=101), build_faults(app.parent)
    words = ["convert", data, "-fo", app.with_name("killed.db"), "--jobs", 1]
    right = rows(data, "--no-cache")
    leftovers = 0
    for step in range(1, 100):
        shutil.rmtree(cache(), ignore_errors=True)
        assert with_fault(*words, fault=int(signal.SIGKILL), step=step, status=None).returncode < 0
        if entries():
            break
        leftovers += len(list(cache().glob(".*.part")))
        assert rows(data) == right
    assert leftovers and is_answered_by_cache(data)


def test_concurrent_runs_agree(app):
    inputs = [recording(app, str(i), first=i) for i in range(4)]
    runs = [subprocess.Popen([PCONV, "convert", data], stderr=subprocess.DEVNULL)
            for data in inputs]
    assert [each.wait() for each in runs] == [0] * len(inputs)
    for data in inputs:
        assert rows_of(data.with_suffix(".db")) == rows(data, "--no-cache")
    assert list(cache().iterdir()) == entries()


def test_the_inputs_of_one_command_share_an_index(app):
    inputs = [recording(app, str(i), first=i) for i in range(4)]
    pconv("convert", *inputs, "--jobs", 4)
    for data in inputs:
        assert rows_of(data.with_suffix(".db")) == rows(data, "--no-cache")
    assert is_answered_by_cache(recording(app, step=1))


def test_the_running_kernel_is_kept(tmp_path):
    listed = [line.split() for line in Path("/proc/kallsyms").read_text().splitlines()]
    code = {words[2]: int(words[0], 16) for words in listed if len(words) == 3 and words[1] in "tT"}
    base = code.get("_stext")
    if not base:
        pytest.skip("the kernel hides its addresses from this user")
    script = [f"machine hostname={os.uname().nodename} release={os.uname().release}",
              "event name=cpu-clock",
              f"mmap old mode=kernel pid=-1 start={base} size={1 << 28} pgoff={base} "
              "path=[kernel.kallsyms]_stext",
              *(f"sample pid=1 time={i + 1} mode=kernel ip={ip}"
                for i, ip in enumerate(list(code.values())[::20]) if ip >= base)]
    data = tmp_path / "kernel.data"
    tool("synth", data, input="\n".join(script))
    assert len(rows(data)[TABLES.index("_function")]) > 100
    assert is_answered_by_cache(data)


def test_a_list_in_perfs_cache_is_kept_until_it_changes(tmp_path, monkeypatch):
    monkeypatch.setenv("PERF_BUILDID_DIR", str(tmp_path))
    saved = tmp_path / ".build-id" / "ab" / ("cd" * 19) / "kallsyms"
    saved.parent.mkdir(parents=True)
    base, module = 0xFFFFFFFF81000000, 0xFFFFFFFFC0400000
    data = tmp_path / "kernel.data"
    tool("synth", data, input=f"""event name=cpu-clock
        buildid mode=kernel path=[kernel.kallsyms] build_id=ab{'cd' * 19}
        mmap old mode=kernel pid=-1 start={base} size=512 pgoff={base} path=[kernel.kallsyms]_text
        mmap old mode=kernel pid=-1 start={module} size=4096 path=/lib/dm-mod.ko
        sample pid=1 time=1 mode=kernel ip={base + 0x100}
        sample pid=1 time=2 mode=kernel ip={module}""")
    for name in ["idle", "schedule"]:
        saved.write_text(f"{base:x} T _text\n{base + 0x100:x} t {name}\n"
                         f"{module:x} t dm_start\t[dm_mod]\n")
        rows(data)
        assert is_answered_by_cache(data)
        assert query(data.with_suffix(".db"), "SELECT function FROM sample ORDER BY ts") == [
            (name,), ("dm_start",)]
