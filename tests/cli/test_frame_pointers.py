"""Frame-pointer chains: the callers that they skip, and why they end."""

import platform
import re

import pytest
from harness import convert, pconv_json, query, run, synthesize
from stacks import stacks
from workloads import LOAD_ADDRESS, build, build_id, file_offsets, functions, record, require

on_x86_64 = pytest.mark.skipif(platform.machine() != "x86_64", reason="records on x86-64")
FRAME_POINTERS = ["-fno-omit-frame-pointer", "-momit-leaf-frame-pointer", "-pthread"]
BUILDS = {
    "gcc": ["gcc"],
    "clang": ["clang"],
    "fixed address": ["gcc", "-no-pie", "-fno-pie"],
    "no stubs": ["gcc", "-fno-plt"],
    "static": ["gcc", "-static"],
}
# The leaf, then the callers from it up. A star marks an inferred one.
CALLERS = [
    ("called_once inlined* calls_once* run_all", None),
    ("called_twice calls_twice* run_all", None),
    ("called_by_pointer calls_pointer* run_all", None),
    ("under_tail_call tail_called* run_all", None),
    ("tail_leaf calls_jumper* run_all", None),
    ("under_main main*", None),
    ("in_thread thread_body* thread_start", None),
    ("in_fiber fiber_body* fiber_start", None),
    ("under_pointer run_all", "caller_missing"),
    ("under_either run_all", "caller_missing"),
]


def record_faults(program, *flags):
    recording = record(program.with_name("perf.data"), [program], "-m", 256, *flags,
                       event="page-faults/period=1/u")
    return convert(recording, program.with_name("perf.db"))


def chains(database):
    """Each stack's user functions, from the leaf up, with its stack_end."""
    found = set()
    for stack, end in query(database, "SELECT DISTINCT stack_id, stack_end FROM sample"):
        frames = query(database, "SELECT function || iif(is_inferred, '*', '') FROM stack_frame "
                       "WHERE stack_id = ? AND NOT is_kernel ORDER BY level", stack)
        found.add((tuple(name for name, in frames), end))
    return found


def assert_callers(found, expected, end):
    expected = tuple(expected.split())
    assert {(frames[:len(expected)], why) for frames, why in found
            if frames[:1] == expected[:1]} == {(expected, end)}


@pytest.fixture(scope="module", params=BUILDS)
def frameless(request, tmp_path_factory):
    compiler, *flags = BUILDS[request.param]
    program = build("frameless.c", tmp_path_factory.mktemp("frameless") / "app", *FRAME_POINTERS,
                    *flags, compiler=compiler)
    return record_faults(program, "-g")


@on_x86_64
def test_a_hidden_caller_is_put_back_or_its_stack_marked(frameless):
    found = chains(frameless)
    for expected, end in CALLERS:
        assert_callers(found, expected, end)
    assert any(frames[1:3] == ("calls_memset*", "run_all") and not end for frames, end in found)


@on_x86_64
def test_only_a_single_call_gives_a_line(frameless):
    assert dict(query(frameless, "SELECT function, max(line IS NOT NULL) FROM stack WHERE "
                      "is_inferred AND function IN ('calls_once', 'calls_twice') GROUP BY 1")) == {
        "calls_once": 1, "calls_twice": 0}
    assert [row["function"] for row in pconv_json("callers", frameless, "called_twice")] == [
        "calls_twice"]


@on_x86_64
def test_no_garbage_lies_past_the_root(frameless):
    [frames] = [frames for frames, _ in chains(frameless) if frames[:1] == ("under_main",)]
    assert len(frames) == 3


@on_x86_64
def test_a_call_of_a_functions_split_body_is_no_recursion(tmp_path):
    (tmp_path / "app.c").write_text("""
        #include <stdio.h>
        volatile char fresh[1 << 20];
        int parse(int n) {
            if (__builtin_expect(n > 5, 1))
                return 0;
            fresh[1 << 19] = 1;
            for (int i = 0; i < n - 1; i++)
                printf("%d", i), printf("%d", n), printf("%x", i), printf("%x", n), puts("");
            return fresh[7];
        }
        int main(int argc, char **argv) { return parse(argc) + parse(argc + fresh[9] + 9); }""")
    program = build(tmp_path / "app.c", tmp_path / "app", *FRAME_POINTERS)
    assert "parse.part.0" in functions(program)
    assert_callers(chains(record_faults(program, "-g")), "parse main*", None)


@on_x86_64
def test_a_fiber_has_none_of_its_makers_frames(frameless):
    [frames] = [frames for frames, _ in chains(frameless) if frames[:1] == ("in_fiber",)]
    assert len(frames) == 4


@on_x86_64
def test_calls_through_stubs_in_a_stripped_library(tmp_path):
    library = build("frameless.c", tmp_path / "libapp.so", *FRAME_POINTERS, "-shared", "-fPIC",
                    "-Dmain=library_main", "-s")
    (tmp_path / "app.c").write_text("int library_main(void); int main() { return library_main(); }")
    found = chains(record_faults(build(tmp_path / "app.c", tmp_path / "app", library, "-O0"), "-g"))
    assert_callers(found, "called_twice calls_twice* run_all", None)
    assert_callers(found, "under_tail_call tail_called* run_all", None)
    assert_callers(found, "under_main library_main* main", None)


@on_x86_64
def test_go(tmp_path):
    require("go")
    (tmp_path / "app.go").write_text("""package main
var fresh [1 << 24]byte
//go:noinline
func leaf() { fresh[1<<23] = 1 }
//go:noinline
func middle() { leaf(); fresh[1<<23]++ }
func main() { middle() }""")
    run("go", "build", "-ldflags=-s -w", "-o", "app", "app.go", cwd=tmp_path)
    assert_callers(chains(record_faults(tmp_path / "app", "-g")),
                   "main.leaf main.middle* main.main runtime.main", None)


@on_x86_64
def test_code_without_frame_pointers_is_found_out(tmp_path):
    program = build("frameless.c", tmp_path / "app", "-fomit-frame-pointer", "-pthread")
    database = record_faults(program, "-g")
    assert_callers(chains(database), "called_twice", "no_frame_pointer")
    assert not query(database, "SELECT * FROM stack WHERE is_inferred AND dso = 'app'")
    [(advice,)] = query(
        database, "SELECT advice FROM finding WHERE [check] = 'stacks' AND severity = 'warning'")
    assert "--call-graph dwarf" in advice


@on_x86_64
def test_a_function_that_never_returns_is_no_root(tmp_path):
    (tmp_path / "app.c").write_text("""
        #include <unistd.h>
        volatile char fresh[1 << 20];
        void work(void) { getpid(); fresh[1 << 19] = 1; fresh[1 << 19] = getpid(); }
        void serve(void);
        asm(".text; .type serve, @function; serve: .cfi_startproc; push %rax;"
            ".cfi_adjust_cfa_offset 8; mov $1, %ebp; call work; xor %edi, %edi; call _exit@plt;"
            ".cfi_endproc; .size serve, . - serve");
        int main(void) { serve(); }""")
    program = build(tmp_path / "app.c", tmp_path / "app", *FRAME_POINTERS, "-fno-shrink-wrap")
    assert_callers(chains(record_faults(program, "-g")), "work serve", "no_frame_pointer")


@on_x86_64
def test_unwinding_is_whole_at_a_fibers_start(tmp_path):
    program = build("frameless.c", tmp_path / "app", "-pthread")
    [(frames, end)] = [found for found in stacks(record_faults(program, "--call-graph=dwarf,512"))
                       if "in_fiber" in found[0]]
    assert (frames[-4:-1], end) == (("in_fiber", "fiber_body", "fiber_start"), None)


@on_x86_64
@pytest.mark.parametrize("start, end", [
    ("lea 1f(%rip), %rax; push %rax; jmp body; 1: nop", None),
    ("call body; ud2", None),
    ("call body; nop", "no_unwind_info"),
])
def test_unwinding_is_whole_at_a_coroutines_trampoline(tmp_path, start, end):
    (tmp_path / "app.c").write_text(f"""
        #include <unistd.h>
        char stack[1 << 16] __attribute__((aligned(16))) = {{ [65535] = 1 }}, fresh[1 << 20];
        void body(void) {{ *(volatile char *)&fresh[1 << 19] = 1; _exit(0); }}
        void trampoline(void);
        asm(".text; .fill 128, 1, 0x90; trampoline: lea stack+65000(%rip), %rsp; and $-16, %rsp;"
            "mov $1, %ebp; .fill 8, 1, 0x90; {start}; .fill 8, 1, 0x90");
        int main(void) {{ trampoline(); }}""")
    found = stacks(record_faults(build(tmp_path / "app.c", tmp_path / "app"),
                                 "--call-graph=dwarf,512"))
    assert {why for frames, why in found if frames[-2:] == ("body", "trampoline")} == {end}


def made_up(directory, program, chain, *flags, arch="x86_64"):
    """The one stack of a recording with that chain of addresses in the program, or elsewhere."""
    words = [LOAD_ADDRESS + file_offsets(program, [at])[0] if at > 0 else -at for at in chain]
    [found] = chains(synthesize(directory, f"""machine arch={arch}
        event fields=callchain
        mmap pid=1 start={LOAD_ADDRESS} size=0x1000000 path={program} build_id={build_id(program)}
        sample pid=1 time=1 mode=user ip={words[0]} chain=user,{",".join(map(str, words))}""",
                                *flags))
    return found


@pytest.fixture(scope="module")
def arm(tmp_path_factory):
    require("ld.lld", "llvm-objdump")
    directory = tmp_path_factory.mktemp("arm")
    (directory / "app.c").write_text("""
        #define APART __attribute__((noinline))
        volatile int sink;
        APART void leaf(void) { sink++; }
        APART void middle(void) { leaf(); sink++; }
        void (*volatile pointer)(void) = middle;
        APART void outer(void) { middle(); pointer(); sink++; }""")
    program = build(directory / "app.c", directory / "app", "--target=aarch64-linux-gnu", "-shared",
                    "-fPIC", "-nostdlib", "-fuse-ld=lld", "-Wl,--build-id", "-funwind-tables",
                    "-fno-omit-frame-pointer", compiler="clang")
    code = run("llvm-objdump", "--disassemble-symbols=outer", program).stdout
    direct, indirect = (int(at, 16) + 4 for at in re.findall(r"(\w+):.*\tblr?\t", code))
    return program, functions(program)["leaf"][0] + 4, direct, indirect


def test_a_caller_is_put_back_below_the_kernels_frames(tmp_path, arm):
    program, *places = arm
    leaf, direct, _ = (LOAD_ADDRESS + offset for offset in file_offsets(program, places))
    database = synthesize(tmp_path, f"""event fields=callchain
        mmap pid=1 start={LOAD_ADDRESS} size=0x1000000 path={program} build_id={build_id(program)}
        sample pid=1 time=1 mode=kernel ip=-5000 chain=kernel,-5000,-6000,user,{leaf},{direct}""")
    assert chains(database) == {(("leaf", "middle*", "outer"), None)}
    assert query(database, "SELECT depth FROM stack WHERE id = (SELECT stack_id FROM sample)") == [
        (4,)]


def test_aarch64_without_its_link_register(tmp_path, arm):
    program, leaf, direct, indirect = arm
    assert made_up(tmp_path, program, [leaf, direct], arch="aarch64") == (
        ("leaf", "middle*", "outer"), None)
    assert made_up(tmp_path, program, [leaf, indirect], "--force", arch="aarch64") == (
        ("leaf", "outer"), "caller_missing")
    assert made_up(tmp_path, program, [leaf, direct], "--force", "--no-symbols")[1] is None


def test_a_garbage_chain_is_not_at_the_depth_limit(tmp_path, arm):
    program, leaf, direct, _ = arm
    garbage = [leaf] + [-0x41414141] * 126
    assert made_up(tmp_path, program, garbage)[1] == "no_frame_pointer"
    assert made_up(tmp_path, program, garbage, "--force", "--no-symbols")[1] == "unmapped_address"
    assert made_up(tmp_path, program, [leaf] + [direct] * 126, "--force")[1] == "depth_limit"


@pytest.mark.parametrize("depth, end", [(127, None), (509, None), (510, "depth_limit")])
def test_a_deferred_chain_has_its_own_limit(tmp_path, depth, end):
    database = synthesize(tmp_path, f"""event fields=callchain flags=defer_callchain
        sample pid=1 time=1 ip=1 mode=kernel chain=kernel,1,deferred,7
        deferred pid=1 time=2 cookie=7 chain=2{",2" * (depth - 1)}""")
    assert query(database, "SELECT stack_end FROM sample") == [(end,)]


@pytest.mark.parametrize("gaps, severities", [(4, []), (5, ["info"]), (100, ["info"])])
def test_gaps_are_only_a_note(tmp_path, arm, gaps, severities):
    program, *places = arm
    leaf, direct, indirect = (LOAD_ADDRESS + offset for offset in file_offsets(program, places))
    database = synthesize(tmp_path, f"""event fields=callchain
        mmap pid=1 start={LOAD_ADDRESS} size=0x1000000 path={program} build_id={build_id(program)}
        """ + "".join(f"sample pid=1 time={i + 1} mode=user ip={leaf} "
                      f"chain=user,{leaf},{indirect if i < gaps else direct}\n"
                      for i in range(100)))
    assert [severity for severity, in query(
        database, "SELECT severity FROM finding WHERE [check] = 'stacks'")] == severities
