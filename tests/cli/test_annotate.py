"""pconv annotate, beside perf annotate; and the source text that it and pconv lines show."""

import gzip
import os
import random
import re
import shutil

import pytest

from harness import ROOT, SAMPLES, convert, pconv, pconv_json, run, synthesize, tool
from workloads import LOAD_ADDRESS, build, build_id, file_offsets, functions, perf, require

AARCH64 = ROOT / "tests" / "fixtures" / "aarch64"
SOURCE = """volatile int sink;
static inline __attribute__((always_inline)) void bump(int by)
{
\tsink += by;\t/* \\n */
}
__attribute__((noipa)) void work(int n)
{
\tfor (int i = 0; i < n; i++)
\t\tbump(i);
}
int main(int n, char **v) { work(n); bump(n); return 0; }
"""
BUMP = "sink += by; /* \\n */"


def instructions(binary, name):
    """Each address in the function, as objdump lists them."""
    listing = run("objdump", f"--disassemble={name}", "--no-show-raw-insn", binary).stdout
    return [int(address, 16) for address in re.findall(r"^ *(\w+):\t", listing, re.M)]


def record(binary, addresses, mapping=None, event="", sample="", path=None):
    mapping = f"build_id={build_id(binary)}" if mapping is None else mapping
    name = "".join(f"\\x{byte:02x}" for byte in bytes(path or binary))
    tool("synth", binary.parent / "app.data", input="\n".join([
        f"machine arch={os.uname().machine} hostname={os.uname().nodename}",
        f"event name=cycles {event}", "comm pid=7 time=1 name=app",
        f'mmap pid=7 time=1 start={LOAD_ADDRESS} size=0x10000 path="{name}" {mapping}',
        *(f"sample pid=7 tid={7 + i % 2} time={2 + i} ip={LOAD_ADDRESS + offset} {sample}"
          for i, offset in enumerate(file_offsets(binary, addresses))), ""]))
    return binary.parent / "app.data"


@pytest.fixture
def app(tmp_path):
    (tmp_path / "app.c").write_text(SOURCE)
    return build(tmp_path / "app.c", tmp_path / "app", "-no-pie")


def perfs_counts(data, name, *flags):
    require("perf")
    listing = perf("annotate", "-i", data, "--stdio", "-n", "--no-source", *flags, name).stdout
    return {address: int(count)
            for count, address in re.findall(r"^ +(\d+) +: +([0-9a-f]+): +\w", listing, re.M)}


def counts(rows):
    return {row["address"]: row["samples"] for row in rows}


@pytest.mark.parametrize("objdump", ["objdump", "llvm-objdump"])
def test_counts_equal_perf_annotate(app, objdump):
    require(objdump)
    data = record(app, random.Random(1).choices(instructions(app, "work")[1:], k=50))
    rows = pconv_json("annotate", data, "work", "--objdump", objdump)
    assert counts(rows) == perfs_counts(data, "work")
    assert sum(row["self"] for row in rows) == 50_000 and rows[0]["samples"] == 0
    assert [row["offset"] for row in rows] == file_offsets(app, instructions(app, "work"))
    assert any(row["instruction"].startswith("ret") for row in rows)
    assert {(row["line"], row["inlined"], row["source"]) for row in rows
            if row["function"] == "bump"} == {(4, "bump", BUMP)}
    assert sum(counts(pconv_json("annotate", data, "work", "--tid", 8)).values()) == 25


def test_aarch64_counts_equal_perf_annotate(tmp_path):
    require("llvm-objdump")
    data = tmp_path / "fp.data"
    data.write_bytes(gzip.decompress((AARCH64 / "fp.data.gz").read_bytes()))
    name = pconv_json("top", data, "--symfs", AARCH64, "--no-inline")[0]["function"]
    rows = pconv_json("annotate", data, name, "--symfs", AARCH64)
    assert counts(rows) == perfs_counts(data, name, "--symfs", AARCH64, "--objdump", "llvm-objdump")
    assert sum(counts(rows).values()) > 0


def test_the_table_groups_instructions_under_their_lines(app):
    data = record(app, instructions(app, "work"))
    table = pconv("annotate", data, "work").stdout
    assert "work in app" in table and "taken" not in table
    assert re.search(r"\n *[\d.]+% +app.c:4  " + re.escape(BUMP + "  [inlined: bump]\n"), table)
    assert len(re.findall(r"  \w+:  \w", table)) == len(instructions(app, "work"))


def test_an_inlined_function_is_shown_wherever_it_was_sampled(app):
    data = record(app, instructions(app, "work") + instructions(app, "main"))
    rows = pconv_json("annotate", data, "bump")
    assert {(row["function"], row["symbol"]) for row in rows} == {
        ("bump", "work"), ("bump", "main")}
    [top] = [row for row in pconv_json("top", data) if row["function"] == "bump"]
    assert sum(row["self"] for row in rows) == top["self"]


def test_the_table_shortens_template_names(tmp_path):
    require("g++")
    kind = "a_type_with_a_long_name_" * 3
    (tmp_path / "app.cc").write_text(f"""volatile int sink; struct {kind};
        template <class T> inline __attribute__((always_inline)) void bump() {{ sink = sink + 1; }}
        template <class T> __attribute__((noipa)) void work() {{ while (sink) bump<T>(); }}
        int main() {{ work<{kind}>(); }}""")
    app = tmp_path / "app"
    run("g++", "-O1", "-g", tmp_path / "app.cc", "-o", app)
    [symbol] = re.findall(r"_Z4work\w+", run("nm", app).stdout)
    data = record(app, instructions(app, symbol))
    table = pconv("annotate", data, "work").stdout
    assert "[inlined: bump<…>]" in table and "work<…>()+0x" in table and kind not in table
    assert "work<…> in app" in pconv("annotate", data, "bump").stdout


@pytest.mark.parametrize("mapping, reason", [(None, "build id"), ("", "written after")])
def test_another_build_is_refused(app, mapping, reason):
    sampled = instructions(app, "work")[2:5]
    offsets = file_offsets(app, sampled)
    database = convert(record(app, sampled, mapping), app.parent / "app.db")
    assert all(row["instruction"] for row in pconv_json("annotate", database, "work"))
    build(app.with_suffix(".c"), app, "-O0")
    os.utime(database, (1, 1))
    assert reason in pconv("annotate", database, "work").stderr
    rows = pconv_json("annotate", database, "work")
    assert [(row["offset"], row["instruction"], row["samples"]) for row in rows] == [
        (offset, None, 1) for offset in offsets]
    assert all(row["line"] for row in rows)


def test_a_database_finds_a_binary_that_has_moved(app, tmp_path):
    root = tmp_path / "root"
    (root / "opt").mkdir(parents=True)
    shutil.copy(app, root / "opt")
    data = record(app, instructions(app, "work"), path=b"/opt/app")
    database = convert(data, tmp_path / "app.db", "--symfs", root)
    assert "warning" not in pconv("annotate", database, "work").stderr
    moved = root.rename(tmp_path / "moved")
    assert "--symfs" in pconv("annotate", database, "work").stderr
    assert "warning" not in pconv("annotate", database, "work", "--symfs", moved).stderr


def test_no_name_from_the_recording_reaches_objdump(app, tmp_path):
    odd = app.rename(tmp_path / os.fsdecode(b"--help; $(x) \\ \xff"))
    spy = tmp_path / "spy"
    spy.write_text('#!/bin/sh\necho "$* $DEBUGINFOD_URLS" > "$0.log"\nexec objdump "$@"\n')
    spy.chmod(0o755)
    rows = pconv_json("annotate", record(odd, instructions(odd, "work")), "work", "--objdump", spy,
                      env={**os.environ, "DEBUGINFOD_URLS": f"file://{tmp_path}"})
    assert all(row["instruction"] for row in rows)
    assert not re.search("help|work|file:", (tmp_path / "spy.log").read_text())


def test_without_objdump_the_weight_is_still_shown(app):
    data = record(app, instructions(app, "work")[:2])
    done = pconv("annotate", data, "work", env={**os.environ, "PATH": str(app.parent)})
    assert "--objdump" in done.stderr and done.stdout.count("offset 0x") == 2


def test_the_kernel_needs_its_image(tmp_path):
    linked, loaded = 0xFFFFFFFF81000000, 0xFFFFFFFF9A000000
    (tmp_path / "kernel.c").write_text("void _text(void) {}\nint idle(int n) { return n + 1; }\n")
    image = build(tmp_path / "kernel.c", tmp_path / "vmlinux", "-nostdlib", "-static", "-fno-pie",
                  "-fno-toplevel-reorder", f"-Wl,-Ttext={linked:#x},-e_text,--build-id")
    start = functions(image)["idle"][0]
    (tmp_path / "kallsyms").write_text(
        f"{loaded:x} T _text\n{loaded + start - linked:x} T idle\n{loaded + 999:x} T _etext\n")
    database = synthesize(tmp_path, f"""
        event name=cycles
        mmap pid=-1 mode=kernel start={loaded} size=999 pgoff={loaded} \
            path=[kernel.kallsyms]_text build_id={build_id(image)}
        sample pid=7 time=2 mode=kernel ip={loaded + start - linked}
    """, "--kallsyms", tmp_path / "kallsyms")
    assert "--vmlinux" in pconv("annotate", database, "idle").stderr
    assert "build id" in pconv("annotate", database, "idle", "--vmlinux", "/bin/sh").stderr
    rows = pconv_json("annotate", database, "idle", "--vmlinux", image)
    assert counts(rows) == {f"{at:x}": int(at == start) for at in instructions(image, "idle")}
    assert rows[0]["line"] == 2


def test_a_compressed_module(tmp_path):
    (tmp_path / "m.c").write_text('__attribute__((section(".init.text"))) long up(long n) '
                                  "{ return n * n * n / 7; }\n"
                                  "void pad(void) {}\nint poll(int n) { return n + 1; }\n")
    module = build(tmp_path / "m.c", tmp_path / "m.o", "-c", "-fno-toplevel-reorder")
    run("ld", "-r", "--build-id", module, "-o", tmp_path / "m.ko")
    (tmp_path / "m.ko.gz").write_bytes(gzip.compress((tmp_path / "m.ko").read_bytes()))
    start, loaded = functions(module)["poll"][0], 0xFFFFFFFFC0000000
    database = synthesize(tmp_path, f"""
        event name=cycles
        mmap pid=-1 mode=kernel start={loaded} size=999 path={tmp_path}/m.ko.gz \
            build_id={build_id(tmp_path / "m.ko")}
        sample pid=7 time=2 mode=kernel ip={loaded + start}
    """)
    rows = pconv_json("annotate", database, "poll")
    assert counts(rows) == {f"{at:x}": int(at == start) for at in instructions(module, "poll")}
    assert {row["line"] for row in rows} == {3}


def test_branch_counts(app):
    first, second, *_ = file_offsets(app, instructions(app, "work"))
    jump = f"{LOAD_ADDRESS + second}@{LOAD_ADDRESS + first}"
    data = record(app, instructions(app, "main")[:1], event="fields=branches branch_type=8",
                  sample=f"branches={jump}@1,{jump}@2,{jump}@2")
    assert [(row["taken"], row["mispredicted"], row["entered"])
            for row in pconv_json("annotate", data, "work")[:3]] == [
        (None, None, 3), (3, 1, None), (None, None, None)]


@pytest.mark.parametrize("event, sample, skids", [
    ("", "", True), ("flags=precise", "misc=0x4000", False), ("type=1 config=0", "", True),
    ("type=1 config=2", "", False)])
def test_skid_is_said(app, event, sample, skids):
    data = record(app, instructions(app, "work"), event=event, sample=sample)
    assert (" skid: " in pconv("annotate", data, "work").stderr) == skids


def test_a_function_that_only_calls_says_so():
    done = pconv("annotate", SAMPLES / "callgraph-fp-6.1.data", "main",
                 "--symfs", SAMPLES / "symfs", status=2)
    assert "callees" in done.stderr


def test_lines_shows_the_text_wherever_the_file_is(app, tmp_path):
    data = record(app, instructions(app, "work"))

    def ask(*flags):
        [row] = pconv_json("lines", data, "bump", *flags)
        return row["source"], "is newer" in pconv("lines", data, "bump", *flags).stderr
    assert ask() == (BUMP, False)
    (tmp_path / "app.c").unlink()
    assert ask() == (None, False)
    copy = tmp_path / "checkout" / "app.c"
    copy.parent.mkdir()
    copy.write_text(SOURCE.replace("sink += by", "\x1b[2J"), encoding="utf-8-sig", newline="\r\n")
    os.utime(copy, (2**32, 2**32))
    assert ask("--source-dir", copy.parent) == (BUMP.replace("sink += by", "\\x1b[2J"), True)
    copy.write_text("too short\n")
    assert ask("--source-dir", copy.parent)[0] is None
    assert "directory" in pconv("lines", data, "--source-dir", copy, status=2).stderr
