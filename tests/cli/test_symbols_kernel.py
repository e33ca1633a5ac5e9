"""Names for the kernel, its modules and the vdso."""

import gzip
import os
import sys
from pathlib import Path

import pytest

from harness import convert, one, query, run, tool
from workloads import build, build_id, functions, record, require

LISTED, RECORDED, MODULE = 0xFFFFFFFF81000000, 0xFFFFFFFF9A200000, 0xFFFFFFFFC0400000
KALLSYMS = f"""{LISTED:x} T _text
{LISTED + 0x100:x} T schedule
{LISTED + 0x200:x} t do_idle
{LISTED + 0x300:x} T _etext
{MODULE:x} t dm_start\t[dm_mod]
{MODULE + 0x80:x} t dm_submit\t[dm_mod]
"""
ELSEWHERE = "machine hostname=elsewhere release=1.2.3"
UNKNOWN = "[unknown]"


def kernel_map(base=RECORDED, size=0x300):
    return (f"mmap old mode=kernel pid=-1 start={base} size={size} pgoff={base} "
            "path=[kernel.kallsyms]_text")


def module_map(path, base=MODULE):
    return f"mmap old mode=kernel pid=-1 start={base} size=0x4000 path={path}"


def names(directory, description, maps, addresses, *flags):
    samples = [f"sample pid=1 time={i + 1} mode=kernel ip={ip}" for i, ip in enumerate(addresses)]
    script = [*description, "event name=cpu-clock", *maps, *samples]
    tool("synth", directory / "data", input="\n".join(script))
    convert(directory / "data", directory / "db", "--force", *flags)
    return [name for name, in query(directory / "db", "SELECT function FROM sample ORDER BY ts")]


def kernel_names(directory, *flags, description=(ELSEWHERE,)):
    return names(directory, description, [kernel_map()], [RECORDED + 0x1FF, RECORDED + 0x200],
                 *flags)


def complaint(directory):
    return one(directory / "db",
               "SELECT message FROM diagnostic WHERE code = 'symbol_option_unusable'")


def saved(directory, content):
    path = directory / "kallsyms"
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return path


SAVED_AS = {
    "plain": lambda text: text,
    "windows": lambda text: "\ufeff" + text.replace("\n", "\r\n\r\n"),
    "sorted by name": lambda text: "\n".join(sorted(text.splitlines(), key=lambda s: s[19:])),
    "upper case": lambda text: text.replace("ffffffff", "FFFFFFFF"),
    "gzip": lambda text: gzip.compress(text.encode()),
    "zstd": lambda text: require("zstd") or run("zstd", input=text.encode(), text=False).stdout,
}


@pytest.mark.parametrize("form", SAVED_AS)
def test_kallsyms_follows_kaslr_however_it_was_saved(tmp_path, form):
    path = saved(tmp_path, SAVED_AS[form](KALLSYMS))
    assert kernel_names(tmp_path, "--kallsyms", path) == ["schedule", "do_idle"]
    assert query(tmp_path / "db", "SELECT symbols, source FROM dso") == [("kallsyms", str(path))]


@pytest.mark.parametrize("content, cause", [
    ("0000000000000000 T _text\n0000000000000000 T schedule\n", "kptr_restrict"),
    (KALLSYMS.replace("_text", "other"), "no symbol _text"),
    (KALLSYMS.replace("000 T _text", "008 T _text"), "cannot have moved"),
    (gzip.compress(KALLSYMS.encode(), mtime=0)[:-9], "cut short"),
    (KALLSYMS.encode("utf-16"), "UTF-16"),
    ("", "ADDRESS TYPE NAME"),
], ids=["hidden", "no base", "other kernel", "truncated", "utf-16", "empty"])
def test_kallsyms_that_does_not_fit_is_reported(tmp_path, content, cause):
    assert kernel_names(tmp_path, "--kallsyms", saved(tmp_path, content)) == [UNKNOWN] * 2
    assert cause in complaint(tmp_path)


def test_kallsyms_of_a_kernel_of_another_size_is_doubted(tmp_path):
    doubts = "SELECT count(*) FROM diagnostic WHERE code = 'kallsyms_doubtful'"
    for end, expected in ("300", 0), ("340", 1):
        path = saved(tmp_path, KALLSYMS.replace("300 T _etext", f"{end} T _etext"))
        assert kernel_names(tmp_path, "--kallsyms", path) == ["schedule", "do_idle"]
        assert one(tmp_path / "db", doubts) == expected


def test_kallsyms_in_perfs_cache(tmp_path):
    entry = tmp_path / "cache" / ".build-id" / "ab" / ("cd" * 19)
    entry.mkdir(parents=True)
    saved(entry, KALLSYMS)
    description = [ELSEWHERE, f"buildid path=[kernel.kallsyms] mode=kernel build_id=ab{entry.name}"]
    assert kernel_names(tmp_path, description=description) == [UNKNOWN] * 2
    assert one(tmp_path / "db", "SELECT symbols FROM dso") == "mismatch"
    assert kernel_names(tmp_path, "--buildid-dir", tmp_path / "cache",
                        description=description) == ["schedule", "do_idle"]


def test_kallsyms_that_simpleperf_embeds(tmp_path):
    text = KALLSYMS.encode().ljust(508, b"\n")
    body = len(text).to_bytes(4, sys.byteorder) + text
    maps = [f"record type=32769 body={body.hex()}", kernel_map()]
    assert names(tmp_path, [ELSEWHERE], maps, [RECORDED + 0x100]) == ["schedule"]


def test_a_module_is_named_only_from_the_boot_that_loaded_it_there(tmp_path):
    flags = ["--kallsyms", saved(tmp_path, KALLSYMS)]
    for base, expected in (MODULE, "dm_submit"), (MODULE - 0x1000, UNKNOWN):
        maps = [kernel_map(), module_map("/lib/modules/1.2.3/dm-mod.ko.xz", base)]
        assert names(tmp_path, [ELSEWHERE], maps, [MODULE + 0x90], *flags) == [expected]


@pytest.mark.parametrize("order", [1, -1])
def test_a_module_ends_where_the_next_begins(tmp_path, order):
    modules = [module_map("[dm_mod]"), module_map("[loop]", MODULE - 0x1000)][::order]
    assert names(tmp_path, [ELSEWHERE], [kernel_map(), *modules], [MODULE + 0x90],
                 "--kallsyms", saved(tmp_path, KALLSYMS)) == ["dm_submit"]


def test_a_compressed_module_file_gives_names_and_inlined_calls(tmp_path):
    require("xz")
    module = build("inlined.c", tmp_path / "spin.ko", "-r", "-nostdlib", "-Wl,--build-id")
    start, size = functions(module)["outer"]
    description = [ELSEWHERE, f"buildid path={module}.xz mode=kernel build_id={build_id(module)}"]
    run("xz", module)
    found = names(tmp_path, description, [kernel_map(), module_map(f"{module}.xz")],
                  range(MODULE + start, MODULE + start + size))
    assert set(found) == {"outer", "middle", "innermost"}


def test_vmlinux(tmp_path):
    source = tmp_path / "kernel.c"
    source.write_text('const char linux_banner[] = "Linux version 1.2.3 (nobody)";\n'
                      "void _text(void) {}\nint schedule(int n) { return n + 1; }\n")
    image = build(source, tmp_path / "vmlinux", "-nostdlib", "-static", "-fno-toplevel-reorder",
                  "-mcmodel=large", "-fno-pie", f"-Wl,-Ttext={LISTED:#x},-e_text,--build-id")
    address = RECORDED + functions(image)["schedule"][0] - LISTED

    def name(*description):
        return names(tmp_path, description, [kernel_map()], [address], "--vmlinux", image)

    assert name(ELSEWHERE) == ["schedule"]
    assert query(tmp_path / "db", "SELECT file, line FROM stack") == [(str(source), 3)]
    assert name("machine release=1.2.4") == [UNKNOWN]
    assert "1.2.4" in complaint(tmp_path)
    assert name(ELSEWHERE, "buildid path=[kernel.kallsyms] mode=kernel build_id=1234") == [UNKNOWN]
    assert "build id" in complaint(tmp_path)


def test_the_running_kernel_names_only_its_own_boot(tmp_path):
    listed = {}
    for line in Path("/proc/kallsyms").read_text().splitlines():
        listed[line.split()[2]] = int(line.split()[0], 16)
    if not listed.get("_text"):
        pytest.skip("/proc/kallsyms hides its addresses")
    base, size = listed["_text"], listed["_etext"] - listed["_text"]
    here = f"machine hostname={os.uname().nodename} release={os.uname().release}"

    def is_named(machine, shift=0, growth=0):
        [name] = names(tmp_path, [machine], [kernel_map(base + shift, size + growth)],
                       [listed["schedule"] + shift])
        return name == "schedule"

    assert is_named(here)
    assert not is_named(here, shift=0x200000)
    assert not is_named(f"machine hostname=elsewhere release={os.uname().release}")
    # As from a recorder that was killed before it wrote its header.
    assert is_named("machine")
    assert not is_named("machine", growth=0x10)


def test_the_vdso_is_ours_only_on_the_same_kernel(tmp_path):
    source = tmp_path / "clock.c"
    source.write_text("#include <time.h>\n"
                      "int main(void) { for (int i = 0; i < 9000000; i++) time(0); }\n")
    recording = record(tmp_path / "perf.data", [build(source, tmp_path / "clock")], "-B")
    state = "SELECT symbols, source FROM dso WHERE name = '[vdso]'"
    database = convert(recording, tmp_path / "db")
    assert query(database, state)[0][1] is not None
    assert one(database, "SELECT count(*) FROM function WHERE dso = '[vdso]' AND name LIKE '%time'")
    release = os.uname().release.encode()
    recording.write_bytes(recording.read_bytes().replace(release, b"0" * len(release)))
    assert query(convert(recording, tmp_path / "other.db"), state) == [("missing", None)]
