"""Names from less usual places: Go's table, packages, stubs, moved code and memfds."""

import os
import re
import shutil
import socket
import time

import pytest
from harness import convert, query, run, synthesize, tool
from stacks import diagnostics
from workloads import (LOAD_ADDRESS, build, build_id, file_offsets, frames_at, functions, record,
                       require)

HUGE_PAGE = 2 << 20
GO = "package main\n\n//go:noinline\nfunc crunch() int { return 1 }\nfunc main() { crunch() }\n"


def names(database):
    return [name for name, in query(database, "SELECT function FROM sample ORDER BY id")]


@pytest.mark.parametrize("flags", [[], ["-buildmode=pie"]])
def test_a_stripped_go_program(tmp_path, flags):
    require("go")
    (tmp_path / "app.go").write_text(GO)
    run("go", "build", *flags, "-ldflags=-w -B 0x0123456789abcdef", "-o", "app", "app.go",
        cwd=tmp_path)
    known = functions(tmp_path / "app")
    run("strip", tmp_path / "app")
    wanted = ["main.crunch", "runtime.mallocgc", "runtime.(*mheap).alloc"]
    ends = [at for name in wanted for at in (known[name][0], sum(known[name]) - 1)]
    assert [stack[0][0] for stack in frames_at(tmp_path / "app", ends, tmp_path)] == [
        name for name in wanted for _ in range(2)]


@pytest.mark.parametrize("compiler, version", [("gcc", 4), ("clang", 4), ("clang", 5)])
def test_a_package_gives_what_its_dwo_files_did(tmp_path, compiler, version):
    require("llvm-dwp")
    (tmp_path / "more.c").write_text("""
        volatile int sink;
        static inline __attribute__((always_inline)) void inside(void) { sink++; }
        void more(void) { inside(); sink--; }""")
    flags = ["-gsplit-dwarf", f"-gdwarf-{version}", "-c"]
    objects = [build(source, tmp_path / f"{i}.o", *flags, compiler=compiler)
               for i, source in enumerate([tmp_path / "more.c", "inlined.c"])]
    app = tmp_path / "app"
    run(compiler, *objects, "-Wl,--build-id", "-o", app)
    code = [at for start, size in sorted(functions(app).values())
            for at in range(start, start + size)]
    code.insert(0, functions(app)["more"][0])
    expected = frames_at(app, code, tmp_path)
    assert expected[0][0][0] == "inside"
    assert sum(len(stack) > 1 for stack in expected) > 50
    run("llvm-dwp", "0.dwo", "1.dwo", "-o", "app.dwp", cwd=tmp_path)
    for unit in tmp_path.glob("*.dwo"):
        unit.unlink()
    assert frames_at(app, code, tmp_path) == expected
    (tmp_path / "app.dwp").write_bytes((tmp_path / "app.dwp").read_bytes()[:-300])
    assert max(map(len, frames_at(app, code, tmp_path))) == 1
    assert "debug_info_incomplete" in diagnostics(tmp_path / "frames.db")


def test_rustcs_package(tmp_path):
    app = build("inlined.rs", tmp_path / "app", "-Csplit-debuginfo=packed")
    code = [at for name, (start, size) in functions(app).items() if "inlined" in name
            for at in range(start, start + size)]
    assert max(map(len, frames_at(app, code, tmp_path))) > 2
    assert "debug_info_incomplete" not in diagnostics(tmp_path / "frames.db")


@pytest.mark.parametrize("target, linker, flags", [
    *(("x86_64", linker, flags) for linker in ("bfd", "gold", "lld", "mold")
      for flags in ([], ["-Wl,-z,now"])),
    ("x86_64", "lld", ["-Wl,-z,retpolineplt"]),
    ("x86_64", "lld", ["-Wl,-z,force-ibt", "-fcf-protection"]),
    ("aarch64", "lld", []),
    ("aarch64", "lld", ["-Wl,-z,force-bti,-z,pac-plt"]),
    ("aarch64", "mold", []),
    ("i386", "lld", []),
    ("i386", "mold", []),
])
def test_the_stubs_of_every_linker(tmp_path, target, linker, flags):
    require(f"ld.{linker}", "llvm-objdump", "llvm-nm")
    if linker in ("bfd", "gold") and os.uname().machine != target:
        pytest.skip("GNU's linkers know only this machine")
    (tmp_path / "app.c").write_text("""
        void near(void), taken(void), far(void);
        static void fast(void) {}
        __attribute__((visibility("hidden"))) void *resolve(void) { return fast; }
        __attribute__((visibility("hidden"), ifunc("resolve"))) void chosen(void);
        void *address(void) { return taken; }
        int calls(void) { near(); taken(); chosen(); far(); return 1; }""")
    app = build(tmp_path / "app.c", tmp_path / "app", f"--target={target}-linux-gnu", "-shared",
                "-fPIC", "-nostdlib", f"-fuse-ld={linker}", "-Wl,--build-id", *flags,
                compiler="clang")
    code = run("llvm-objdump", "--disassemble-symbols=calls", app).stdout
    stubs = [int(at, 16) for at in re.findall(r"\t(?:call[ql]|bl)\t0x(\w+)", code)][-4:]
    found = [stack[0][0] for stack in frames_at(app, [at + 4 for at in stubs], tmp_path)]
    assert found[:2] + found[3:] == ["near@plt", "taken@plt", "far@plt"]
    assert found[2] == "chosen@plt" or target == "i386"  # whose relocations lack the address


def big_binary(directory, *flags):
    """`moved` lies in its second huge page."""
    (directory / "app.c").write_text(f"""
        asm(".text; .fill {HUGE_PAGE}");
        void moved(void) {{}}
        asm(".text; .fill {2 * HUGE_PAGE}");
        int main(void) {{}}""")
    app = build(directory / "app.c", directory / "app", "-fno-toplevel-reorder", *flags)
    return app, LOAD_ADDRESS + file_offsets(app, [functions(app)["moved"][0]])[0]


@pytest.mark.parametrize("flags, size, is_named", [
    ([], 4096, True),
    ([], HUGE_PAGE, True),
    (["-shared", "-fPIC"], HUGE_PAGE, True),
    (["-shared", "-fPIC"], 4096, False),  # it may have been unloaded
])
def test_code_that_moved_to_anonymous_memory(tmp_path, flags, size, is_named):
    app, ip = big_binary(tmp_path, *flags)
    start, file = ip - ip % size, f"path={app} build_id={build_id(app)}"
    head, tail = start - LOAD_ADDRESS, start + size
    anonymous = f'start={start} size={size} path="/anon_hugepage (deleted)"'
    database = synthesize(tmp_path, f"""event
        mmap pid=1 time=1 start={LOAD_ADDRESS} size={4 * HUGE_PAGE} {file}
        mmap pid=1 time=2 {anonymous}
        sample pid=1 time=3 mode=user ip={ip}
        # As a recorder finds them in a running process: what is left of the file comes before,
        mmap pid=2 time=4 start={LOAD_ADDRESS} size={head} {file}
        mmap pid=2 time=4 {anonymous}
        sample pid=2 time=5 mode=user ip={ip}
        # or after.
        mmap pid=3 time=6 {anonymous}
        mmap pid=3 time=6 start={tail} size=4096 pgoff={tail - LOAD_ADDRESS} {file}
        sample pid=3 time=7 mode=user ip={ip}""")
    assert names(database) == ["moved" if is_named else "[unknown]"] * 3


def test_a_program_that_ran_from_a_memfd(tmp_path):
    app = build("inlined.c", tmp_path / "files" / "app")
    offset, = file_offsets(app, [functions(app)["churn"][0]])

    def name(words, *flags):
        return names(synthesize(tmp_path, f"""event
            mmap pid=0x7ffffff0 start={LOAD_ADDRESS} size=0x100000 {words}
            sample pid=0x7ffffff0 time=1 mode=user ip={LOAD_ADDRESS + offset}""",
                                "--force", "--no-inline", *flags))

    with_id = f'path="/memfd:x (deleted)" build_id={build_id(app)}'
    assert name(with_id) == ["[unknown]"]
    assert name(with_id, "--debug-dir", app.parent) == ["churn"]
    assert name('path="/memfd:app (deleted)"', "--symfs", app.parent) == ["churn"]


@pytest.mark.parametrize("maps, written_ago, is_reported", [
    ([10], 50, True),
    ([60], 50, False),  # built, then run
    ([10], 200, False),
])
def test_a_binary_that_was_overwritten_in_place(tmp_path, maps, written_ago, is_reported):
    """Times are seconds into a recording that lasted 100, and ends in the future."""
    app = build("inlined.c", tmp_path / "app")
    tool("synth", tmp_path / "data", input=f"""machine hostname={socket.gethostname()}
        buildid path={app} build_id={build_id(app)}
        event
        """ + "".join(f"mmap pid=1 time={at * 10**9} start=0 size=0x100000 path={app} "
                      f"inode={app.stat().st_ino}\n" for at in maps)
         + f"sample pid=1 time={100 * 10**9} mode=user ip=0x1000")
    ended = time.time() + 100
    os.utime(tmp_path / "data", (ended, ended))
    os.utime(app, (ended - written_ago,) * 2)
    database = convert(tmp_path / "data", tmp_path / "db")
    assert ("overwritten" in diagnostics(database).get("binary_replaced", "")) == is_reported
    assert query(database, "SELECT [check], severity FROM finding WHERE message LIKE '%overwr%'"
                 ) == [("symbols", "warning")] * is_reported


@pytest.mark.parametrize("between, is_reported", [("cp new plugin", True), ("true", False)])
def test_a_program_that_was_overwritten_between_two_runs(tmp_path, monkeypatch, between,
                                                         is_reported):
    monkeypatch.chdir(tmp_path)
    if run("stat", "-c", "%W", ".").stdout.strip() == "0":
        pytest.skip("this file system keeps no times of birth")
    shutil.copy(shutil.which("true"), "plugin")
    shutil.copy(shutil.which("echo"), "new")
    script = f"./plugin; sleep 0.02; {between}; ./plugin"
    recording = record(tmp_path / "data", ["sh", "-c", script], event="page-faults/period=1/u")
    assert ("binary_replaced" in diagnostics(convert(recording, tmp_path / "db"))) == is_reported
