"""Names, inlined calls and lines, against perf and binutils, for each compiler and layout."""

import re
from collections import Counter
from itertools import groupby

import pytest

from harness import convert, query, run
from workloads import (build, build_id, file_offsets, frames_at, functions, perf, record, require,
                       synthesize)


def addr2line(binary, addresses):
    """For each address, its frames as (function, file name, line), innermost first."""
    text = run("llvm-symbolizer", "--output-style=GNU", "--addresses", "--no-demangle", "-e",
               binary, *map(hex, addresses)).stdout
    answers = []
    for block in re.split(r"^0x\w+\n", text, flags=re.M)[1:]:
        rows = re.findall(r"(.*)\n(.*):(\d+)", block)
        answers.append([(name, file, int(line) or None) for name, file, line in rows])
    return answers


def code_of(binary, *names):
    known = functions(binary)
    return [a for name in names for a in range(known[name][0], sum(known[name]))]


LAYOUTS = {
    "pie": ["gcc", "-pie", "-fPIE"],
    "fixed": ["gcc", "-no-pie"],
    "one segment": ["gcc", "-Wl,-z,noseparate-code"],
    "two code segments": ["gcc", "-no-pie", "-Wl,--section-start=.text=0x900000"],
    "dwarf 4": ["gcc", "-gdwarf-4"],
    "lto": ["gcc", "-flto"],
    "compressed": ["gcc", "-gz"],
    "gnu compressed": ["gcc", "-gz=zlib-gnu"],
    "lld": ["clang", "-fuse-ld=lld"],
    "lld fixed": ["clang", "-fuse-ld=lld", "-no-pie", "-gdwarf-4"],
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_every_address_has_the_frames_that_llvm_gives(tmp_path, layout):
    compiler, *flags = LAYOUTS[layout]
    require("llvm-symbolizer", *(["ld.lld"] if "lld" in layout else []))
    binary = build("inlined.c", tmp_path / "app", *flags, compiler=compiler)
    # Compression changes no code, and LLVM reads only some kinds.
    plain = tmp_path / "plain"
    run("objcopy", "--decompress-debug-sections", binary, plain)
    addresses = code_of(binary, "outer", "main")
    ours = frames_at(binary, addresses, tmp_path)
    assert ours == addr2line(plain, addresses)
    assert ["innermost", "middle", "outer"] in [[frame[0] for frame in stack] for stack in ours]


@pytest.mark.parametrize("target", ["aarch64", "armv7-thumb", "i386", "powerpc64"])
def test_other_architectures_byte_orders_and_classes(tmp_path, target):
    require("ld.lld", "llvm-symbolizer")
    source = tmp_path / "small.c"
    source.write_text("int far(int);\nstatic int twice(int n) { return far(n) * far(n + 1); }\n"
                      "int first(int n) { return twice(n) + 1; }\nint second(void) { return 2; }\n")
    triple = {"armv7-thumb": "thumbv7-linux-gnueabi"}.get(target, f"{target}-linux-gnu")
    abi = ["-mabi=elfv2"] if target == "powerpc64" else []
    binary = build(source, tmp_path / "small.so", f"--target={triple}", *abi, "-fuse-ld=lld",
                   "-shared", "-fPIC", "-nostdlib", "-Wl,--build-id", compiler="clang")
    known = {name: (start & ~1, size) for name, (start, size) in functions(binary).items()}
    addresses = [a for name in ("first", "second") for a in range(known[name][0], sum(known[name]))]
    assert frames_at(binary, addresses, tmp_path) == addr2line(binary, addresses)
    if target != "powerpc64":
        plt = re.search(r"\.plt +PROGBITS +(\w+) \w+ (\w+)", run("readelf", "-SW", binary).stdout)
        last_byte = int(plt[1], 16) + int(plt[2], 16) - 1
        assert frames_at(binary, [last_byte], tmp_path) == [[("far@plt", None, None)]]


@pytest.mark.parametrize("flags", [[], ["-fcf-protection", "-Wl,-z,ibtplt"], ["-fuse-ld=lld"]])
def test_plt_stubs_are_named_after_their_targets(tmp_path, flags):
    require("ld.lld")
    binary = build("inlined.c", tmp_path / "app", *flags)
    stubs = re.findall(r"^(\w+) <(\w+@plt)>:", run("objdump", "-d", binary).stdout, flags=re.M)
    ours = frames_at(binary, [int(address, 16) + 2 for address, _ in stubs], tmp_path)
    assert [stack[0][0] for stack in ours] == [name for _, name in stubs]
    assert "strtol@plt" in dict(stubs).values()


@pytest.mark.parametrize("compiler", ["g++", "clang++"])
def test_inlined_cplusplus_functions_have_qualified_names(tmp_path, compiler):
    binary = build("inlined.cc", tmp_path / "app", compiler=compiler)
    [both_ways] = [name for name in functions(binary) if "both_ways" in name]
    ours = frames_at(binary, code_of(binary, "_ZN6shapes4drawEj", "main", both_ways), tmp_path)
    stacks = {tuple(frame[0] for frame in stack) for stack in ours}
    local = "(anonymous namespace)::Local::only_inlined"
    template = "(anonymous namespace)::both_ways<unsigned int>"
    assert {
        ("shapes::Square<unsigned int>::grow", "shapes::draw"),
        (local, template, "main"),
        (local, template),
    } <= stacks
    names = query(tmp_path / "frames.db", "SELECT name, linkage_name FROM function")
    assert ("shapes::draw", "_ZN6shapes4drawEj") in names
    assert [linkage for name, linkage in names if name == template] == [both_ways]


def test_inlined_lambdas_of_one_function_stay_apart(tmp_path):
    source = tmp_path / "lambdas.cc"
    source.write_text("volatile int x;\nint main() {\n[] { x = 1; }();\n[] { x = 2; }();\n}")
    binary = build(source, tmp_path / "app")
    names = {stack[0][0] for stack in frames_at(binary, code_of(binary, "main"), tmp_path)}
    assert {re.sub(r":\d+}", "}", name) for name in names} == {
        "main", "main::{unnamed type at 3}::operator()", "main::{unnamed type at 4}::operator()"}


def test_a_label_does_not_take_over_its_function(tmp_path):
    source = tmp_path / "label.c"
    source.write_text('int main(void) { __asm__("nop\\n.globl inside\\ninside: nop"); }')
    binary = build(source, tmp_path / "app")
    assert {stack[0][0] for stack in frames_at(binary, code_of(binary, "main"), tmp_path)} == {
        "main"}


@pytest.mark.parametrize("mangling", ["default", "v0"])
def test_rust_names(tmp_path, mangling):
    flags = ["-Csymbol-mangling-version=v0"] if mangling == "v0" else []
    binary = build("inlined.rs", tmp_path / "app", *flags)
    [spin] = [name for name in functions(binary) if "4work4spin" in name]
    ours = frames_at(binary, code_of(binary, spin), tmp_path)
    callers = {tuple(frame[0] for frame in stack[-2:]) for stack in ours}
    assert ("inlined::work::step", "inlined::work::spin") in callers


@pytest.mark.parametrize("symbol, shown, notes", [
    ("_Z4spinv", "spin", 0), ("_Reset", "_Reset", 0),
    ("_Z9spin", "_Z9spin", 1), ("_RNvC3app9spin", "_RNvC3app9spin", 1),
])
def test_a_name_that_stays_mangled_is_noted(tmp_path, symbol, shown, notes):
    source = tmp_path / "odd.c"
    source.write_text(f"void {symbol}(void) {{}}\nint main(void) {{}}\n")
    binary = build(source, tmp_path / "app")
    assert frames_at(binary, code_of(binary, symbol), tmp_path)[0][0][0] == shown
    noted = query(tmp_path / "frames.db",
                  "SELECT message FROM diagnostic WHERE code = 'name_not_demangled'")
    assert [message.split()[0] for message, in noted] == [symbol] * notes


def test_no_inline_gives_bare_functions(tmp_path):
    binary = build("inlined.c", tmp_path / "app")
    ours = frames_at(binary, code_of(binary, "outer"), tmp_path, "--no-inline")
    assert [stack for stack, _ in groupby(ours)] == [[("outer", None, None)]]


def test_code_between_functions_has_no_name(tmp_path):
    binary = build("inlined.c", tmp_path / "app", "-falign-functions=256")
    start, size = functions(binary)["outer"]
    offsets = [*file_offsets(binary, [start + size + 1]), 1 << 30]
    recording = synthesize(tmp_path / "data", binary, offsets, f"build_id={build_id(binary)}")
    database = convert(recording, tmp_path / "db")
    assert query(database, "SELECT function FROM sample") == [("[unknown]",)] * 2


def test_any_number_of_jobs_gives_the_same_frames(tmp_path):
    recording = record(tmp_path / "perf.data", [build("inlined.c", tmp_path / "app")], "-g",
                       event="cpu-clock")
    alone, together = (convert(recording, tmp_path / f"{jobs}.db", "--jobs", jobs) for jobs in "14")
    for view in "stack", "dso", "diagnostic":
        assert query(alone, f"SELECT * FROM {view}") == query(together, f"SELECT * FROM {view}")


def perf_counts(recording):
    text = perf("report", "-i", recording, "--stdio", "--no-children", "-g", "none", "-q", "-t",
                "\t", "-F", "sample,dso,sym").stdout
    counts = Counter()
    for count, dso, name in re.findall(r"^ *(\d+) *\t(\S+) *\t\[.\] (.*?) *$", text, flags=re.M):
        counts[dso, name] += int(count)
    return counts


@pytest.mark.parametrize("source", ["inlined.c", "inlined.cc"])
def test_counts_equal_perf_reports(tmp_path, source):
    binary = build(source, tmp_path / "app")
    recording = record(tmp_path / "perf.data", [binary], event="cpu-clock")
    database = convert(recording, tmp_path / "db")
    rows = query(database, """
        SELECT f.dso, f.function, count(*) FROM sample s JOIN stack_frame f USING (stack_id)
        WHERE NOT f.is_inlined GROUP BY 1, 2""")
    ours, theirs = {(dso, name): count for dso, name, count in rows}, perf_counts(recording)
    # perf counts some PLT stubs under the symbol before them, and nameless code by address.
    # Outside the program, a stray sample can land where the two choose different aliases.
    vague = re.compile(r"@plt$|^_init$|^0x|^0{16}$|^\[unknown\]$")
    assert ({key: n for key, n in ours.items() if key[0] == "app" and not vague.search(key[1])} ==
            {key: n for key, n in theirs.items() if key[0] == "app" and not vague.search(key[1])})
    assert sum(ours.values()) == sum(theirs.values())
    assert ("app", "churn" if source == "inlined.c" else "shapes::draw") in ours
