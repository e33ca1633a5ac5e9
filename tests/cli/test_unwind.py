"""DWARF call graphs: whole where they can be, and marked with the reason where not."""

import json
import platform
import random
import resource
import shutil
import struct

import pytest
from harness import ROOT, SAMPLES, convert, one, pconv, query, run, tool
from stacks import stacks
from workloads import build, record, require

AARCH64 = ROOT / "tests" / "fixtures" / "aarch64"
SHAPES = ["plain", "signal", "vdso", "stub", "realigned", "large", "thread"]
NO_EH_FRAME = ["-fno-asynchronous-unwind-tables", "-fno-unwind-tables"]
on_x86_64 = pytest.mark.skipif(platform.machine() != "x86_64", reason="records on x86-64")


def build_shapes(directory, *flags):
    return build("stack_shapes.c", directory / "shapes", "-fomit-frame-pointer", "-fno-builtin",
                 "-fno-optimize-sibling-calls", "-pthread", "-Wl,--build-id,-z,now", *flags)


def record_shapes(program, *words, dump=8192):
    return record(program.with_name("perf.data"), [program, *words], f"--call-graph=dwarf,{dump}")


def under(found, function):
    """The stacks that pass through a function; there must be some."""
    chosen = [(frames, end) for frames, end in found if function in frames]
    assert chosen, found
    return chosen


def assert_whole(found, function, *callers):
    for frames, end in under(found, function):
        rest = frames[frames.index(function) + 1:]
        assert (rest[:len(callers)], rest[-1:], end) == (callers, ("_start",), None), frames


@pytest.fixture(scope="module")
def shapes(tmp_path_factory):
    directory = tmp_path_factory.mktemp("shapes")
    words = [word for shape in SHAPES for word in (shape, 60)]
    recording = record_shapes(build_shapes(directory), *words)
    return recording, convert(recording, directory / "perf.db")


@on_x86_64
def test_rules_agree_with_libdws_unwinder(shapes):
    done = tool("unwind_oracle", shapes[0])
    counts = json.loads(done.stdout)
    assert counts["different"] == 0, done.stderr
    assert counts["equal"] > max(50, 10 * counts["longer"])


@on_x86_64
@pytest.mark.parametrize("shape", ["in_signal", "in_vdso", "in_stub", "realigned", "large_frame"])
def test_awkward_frames_reach_the_root(shapes, shape):
    assert_whole(stacks(shapes[1]), shape, "main")


@on_x86_64
def test_every_sample_in_a_handler_crosses_the_signal_frame(shapes):
    for frames, _ in under(stacks(shapes[1]), "handler"):
        assert "in_signal" in frames


@on_x86_64
def test_a_thread_is_whole_at_clone(shapes):
    for frames, end in under(stacks(shapes[1]), "worker"):
        assert (len(frames) - frames.index("worker"), end) == (3, None), frames


@on_x86_64
def test_the_vdso_is_crossed(shapes):
    assert query(shapes[1], "SELECT DISTINCT stack_end FROM sample WHERE dso = '[vdso]'") == [
        (None,)]


@on_x86_64
@pytest.mark.parametrize("linker", ["bfd", "lld"])
def test_stubs_are_crossed_with_or_without_rules(tmp_path, linker):
    require(f"ld.{linker}")
    program = build("stub_fault.c", tmp_path / "app", "-fno-builtin", "-fno-toplevel-reorder",
                    "-fno-optimize-sibling-calls", "-Wl,-z,now", f"-fuse-ld={linker}")
    recording = record(tmp_path / "perf.data", [program], "--call-graph=dwarf",
                       event="page-faults/period=1/u")
    assert_whole(stacks(convert(recording, tmp_path / "db")), "labs@plt", "in_stub", "main")


@on_x86_64
@pytest.mark.parametrize("is_separate", [False, True])
def test_debug_frame_serves_without_eh_frame(tmp_path, is_separate):
    program = build_shapes(tmp_path, *NO_EH_FRAME)
    if is_separate:
        run("objcopy", "--only-keep-debug", "--compress-debug-sections", program, tmp_path / "dbg")
        run("objcopy", "--strip-all", "--add-gnu-debuglink=dbg", program, cwd=tmp_path)
    recording = record_shapes(program, "large", 40)
    assert_whole(stacks(convert(recording, tmp_path / "db")), "spin", "plain", "large_frame")


@on_x86_64
def test_frame_pointers_serve_without_rules(tmp_path):
    program = build_shapes(tmp_path, *NO_EH_FRAME, "-g0", "-O0", "-fno-omit-frame-pointer")
    recording = record_shapes(program, "signal", 40, dump=16384)
    found = stacks(convert(recording, tmp_path / "db"))
    assert_whole(found, "spin", "plain", "handler")
    assert_whole(found, "in_signal", "main")


@on_x86_64
def test_neither_rules_nor_frame_pointers(tmp_path):
    program = build_shapes(tmp_path, *NO_EH_FRAME, "-g0", "-ffixed-rbp")
    recording = record_shapes(program, "thread", 40)
    found = stacks(convert(recording, tmp_path / "db"))
    assert found.most_common(1)[0][0] == (("spin",), "no_unwind_info")


@on_x86_64
def test_a_small_dump_keeps_the_frames_that_it_holds(tmp_path):
    recording = record_shapes(build_shapes(tmp_path), "large", 40, dump=1024)
    database = convert(recording, tmp_path / "db")
    assert under(stacks(database), "spin") == [(("spin", "plain", "large_frame"), "dump_too_small")]
    assert one(database, "SELECT samples FROM stack_summary WHERE stack_end = 'dump_too_small'"
               ) == one(database, "SELECT count(*) FROM sample WHERE stack_end = 'dump_too_small'")


@on_x86_64
@pytest.mark.parametrize("fate", ["removed", "rebuilt"])
def test_a_lost_binary_lends_no_rules(tmp_path, fate):
    program = build_shapes(tmp_path)
    recording = record_shapes(program, "plain", 40)
    program.unlink()
    if fate == "rebuilt":
        build_shapes(tmp_path, "-O1")
    assert query(convert(recording, tmp_path / "db"),
                 "SELECT DISTINCT function, stack_end FROM sample WHERE dso = 'shapes'") == [
        ("[unknown]", "missing_binary")]


@on_x86_64
def test_a_static_program(tmp_path):
    recording = record_shapes(build_shapes(tmp_path, "-static"), "signal", 40)
    assert_whole(stacks(convert(recording, tmp_path / "db")), "in_signal", "main")


def test_a_debug_file_alone_gives_frame_pointers_and_says_so(tmp_path):
    database = convert(SAMPLES / "callgraph-dwarf-6.1.data", tmp_path / "db",
                       "--symfs", SAMPLES / "symfs")
    found = stacks(database)
    for leaf, samples in ("hot", 134), ("cold", 55):
        [(frames, end)] = under(found, leaf)
        assert (frames[0], end, found[frames, end]) == (leaf, "missing_binary", samples)
        assert "main" in frames
    assert "--symfs" in one(database, "SELECT advice FROM dso WHERE name = 'demo'")


def test_aarch64_with_signed_addresses_a_signal_and_a_frame_without_rules(tmp_path):
    found = stacks(convert(AARCH64 / "dwarf.data.gz", tmp_path / "db", "--symfs", AARCH64))
    assert found == {
        (("leaf", "middle", "main", "_start"), None): 6,
        (("leaf", "middle", "handler", "[unknown]", "raise_signal", "through_signal", "main",
          "_start"), None): 6,
        (("leaf", "middle", "without_rules", "through_assembly", "main", "_start"), None): 6,
    }


def test_aarch64_frame_pointers_get_the_leafs_caller(tmp_path):
    found = stacks(convert(AARCH64 / "fp.data.gz", tmp_path / "db", "--symfs", AARCH64))
    assert found[("leaf", "middle", "main", "_start"), None] == 6
    assert {frames[:2] for frames, _ in found} == {("leaf", "middle")}


# Made-up samples in the aarch64 program, whose code is mapped at this address.
CODE = 0x210000
SP = 0x7f0000
KERNEL = 0xffff800000001000


def made_up(tmp_path, samples, arch="aarch64", paths=("/opt/demo/shapes",), mask=0xf << 29,
            more="", ip=None):
    """`samples` are (pid, [x29, x30, sp, pc], stack words); pid N maps the Nth path."""
    lines = [f"machine arch={arch}", f"event name=cycles fields=callchain,regs,stack regs={mask}"]
    lines += [f"mmap pid={pid} start={CODE} size=4096 path={path}"
              for pid, path in enumerate(paths, 1)]
    for time, (pid, registers, words) in enumerate(samples, 1):
        stack = b"".join(word.to_bytes(8, "little") for word in words).hex()
        lines.append(f"sample time={time} pid={pid} ip={ip or registers[-1]} {more} "
                     f"regs={','.join(map(str, registers))}" + (f" stack={stack}" if stack else ""))
    tool("synth", tmp_path / "perf.data", input="\n".join(lines))
    return tmp_path / "perf.data"


IN_LEAF, IN_MIDDLE = CODE + 0x410, CODE + 0x3b0


@pytest.mark.parametrize("end, registers, words, options", [
    ("unmapped_address", [0, 0x999000, SP, IN_LEAF], [0], {}),
    ("no_registers", [0, IN_MIDDLE, SP, IN_LEAF], [], {}),
    ("no_registers", [SP, IN_LEAF], [0], {"mask": 3 << 31}),
    ("dump_too_small", [SP + 64, IN_MIDDLE, SP, IN_LEAF], [0], {}),
    ("bad_frame", [SP, IN_MIDDLE, SP, IN_LEAF], [SP, IN_MIDDLE] * 4, {}),
    ("unsupported_arch", [0, 0, SP, IN_LEAF], [0], {"arch": "riscv64"}),
    (None, [0, 0, SP, IN_LEAF], [0], {}),
])
def test_each_end_has_its_reason(tmp_path, end, registers, words, options):
    recording = made_up(tmp_path, [(1, registers, words)], **options)
    database = convert(recording, tmp_path / "db", "--symfs", AARCH64)
    assert query(database, "SELECT dso, stack_end FROM sample") == [("shapes", end)]


def test_a_recorded_chain_serves_where_there_is_no_unwinder(tmp_path):
    recording = made_up(tmp_path, [(1, [0, 0, SP, IN_LEAF], [0])], arch="arm",
                        more=f"chain=user,{IN_LEAF},{IN_MIDDLE}")
    assert stacks(convert(recording, tmp_path / "db", "--symfs", AARCH64)) == {
        (("leaf", "middle"), None): 1}


def test_stacks_run_from_the_kernel_into_user_code(tmp_path):
    recording = made_up(tmp_path, [(1, [0, 0, SP, IN_LEAF], [0])], ip=KERNEL,
                        more=f"mode=kernel chain=kernel,{KERNEL},{KERNEL + 64}")
    assert stacks(convert(recording, tmp_path / "db", "--symfs", AARCH64)) == {
        (("[unknown]", "[unknown]", "leaf"), None): 1}


def capabilities(**pairs):
    """A script's line for a FEATURE record of CPU_PMU_CAPS."""
    texts = (str(word).encode() for pair in pairs.items() for word in pair)
    body = struct.pack("<QI", 28, len(pairs)) + b"".join(struct.pack("<I16s", 16, t) for t in texts)
    return f"record type=80 body={(body + bytes(4)).hex()}"


@pytest.mark.parametrize("depth, calls, end", [
    (None, 16, None), (None, 32, "depth_limit"), (16, 15, None), (16, 16, "depth_limit")])
def test_an_lbr_call_stack_becomes_a_stack(tmp_path, depth, calls, end):
    branches = ",".join([f"{IN_MIDDLE - 4}@{IN_LEAF}"] * calls)
    tool("synth", tmp_path / "perf.data", input=f"""
        event name=cycles fields=callchain,branches branch_type={1 << 11}
        {capabilities(max_precise=3, branches=depth) if depth else ""}
        mmap pid=1 start={CODE} size=4096 path=/opt/demo/shapes
        sample time=1 pid=1 ip={IN_LEAF} chain=user,{IN_LEAF} branches={branches}""")
    assert stacks(convert(tmp_path / "perf.data", tmp_path / "db", "--symfs", AARCH64)) == {
        (("leaf",) + ("middle",) * calls, end): 1}


def test_random_stacks_keep_their_leaves(tmp_path):
    generator = random.Random(5)

    def word():
        return generator.choice([SP + 8 * generator.randrange(100), generator.getrandbits(64),
                                 CODE + 0x300 + 4 * generator.randrange(128), 2**64 - 512])

    samples = [(1, [word(), word(), SP, IN_LEAF], [word() for _ in range(100)])
               for _ in range(500)]
    database = convert(made_up(tmp_path, samples), tmp_path / "db", "--symfs", AARCH64)
    assert query(database, "SELECT function, count(*) FROM sample GROUP BY 1") == [("leaf", 500)]


def test_many_objects_need_few_descriptors(tmp_path):
    paths = [f"/copy{number}" for number in range(100)]
    for path in paths:
        shutil.copy(AARCH64 / "opt/demo/shapes", tmp_path / path[1:])
    recording = made_up(tmp_path, [(pid, [0, 0, SP, IN_LEAF], [0]) for pid in range(1, 101)],
                        paths=paths)
    pconv("convert", recording, "-o", tmp_path / "db", "--symfs", tmp_path,
          preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_NOFILE, (64, 64)))
    assert stacks(tmp_path / "db") == {(("leaf",), None): 100}
