"""The reasons for which a stack may differ from perf's.

A reason counts only when a second source bears pconv out: perf without --inline, or binutils.

symbol_name       pconv names a real frame by its symbol, and --inline by DWARF
source_function   pconv names a part, copy or alias after the function in the source
inferred          pconv puts back a caller that a frame-pointer chain skips
not_expanded      perf 6.1 shows no inlined calls in frame-pointer chains
jit_builtin       V8's built-ins keep their names from the node binary, unless injected
perf_stops_early  perf's unwinder gives up, mostly in generated code
no_symbol         in a stripped file, perf takes the name of a neighbour
inline_spelling   an inlined function has the name of its out-of-line copy
call_site         pconv names a caller at its call, and perf at the next instruction
unmapped_root     perf ends a frame-pointer chain with words that lead to no code
split_body        pconv counts a function's inlined start and its `.part` as one call
stub_name         perf misnames a PLT stub
prologue          in code without rules, perf skips the caller of a function with no frame yet
"""

import re
import subprocess
from dataclasses import dataclass
from functools import cache
from pathlib import Path

UNEXPLAINED = "unexplained"
UNKNOWN = "[unknown]"
ROOTS = {"_start", "__clone3", "clone3", "__clone"}
THREAD_STARTS = {"__libc_start_call_main", "start_thread"}


@dataclass(frozen=True)
class Frame:
    """One real frame."""

    path: str
    offset: int
    names: tuple[str, ...]  # innermost first; all but the last are inlined
    symbol: str = ""  # perf's name for it without --inline
    linkage_names: tuple[str, ...] = ()  # pconv's
    is_inferred: bool = False


Stack = list[Frame]


def output(*command: str) -> str:
    return subprocess.run(command, text=True, capture_output=True, check=False).stdout


@cache
def segments(path: str) -> list[list[int]]:
    rows = re.findall(r"LOAD +(0x\w+) (0x\w+) 0x\w+ (0x\w+)", output("readelf", "-lW", path))
    return [[int(field, 16) for field in row] for row in rows]


def address_of(path: str, offset: int) -> int:
    return next((offset - first + address for first, address, size in segments(path)
                 if first <= offset < first + size), -1)


@cache
def addr2line_process(path: str) -> "subprocess.Popen[str]":
    return subprocess.Popen(["addr2line", "-afie", path], text=True, bufsize=1,
                            stdin=subprocess.PIPE, stdout=subprocess.PIPE)


@cache
def addr2line(path: str, offset: int) -> tuple[str, ...]:
    """The linkage names at an offset, innermost first, without glibc's internal prefix."""
    address = address_of(path, offset)
    if address <= 0:
        return ()
    process = addr2line_process(path)
    assert process.stdin and process.stdout
    process.stdin.write(f"{address:x}\n0\n")  # the answer to the second ends that to the first
    lines = list(iter(process.stdout.readline, f"0x{0:016x}\n"))
    process.stdout.readline()
    process.stdout.readline()
    return tuple(line.strip().removeprefix("__GI_") for line in lines[1::2])


@cache
def symbols(path: str) -> list[tuple[int, int]]:
    rows = map(str.split, (output("nm", "-S", path) + output("nm", "-DS", path)).splitlines())
    return [(int(row[0], 16), int(row[1], 16)) for row in rows if len(row) == 4]


def is_in_a_symbol(path: str, offset: int) -> bool:
    address = address_of(path, offset)
    return any(start <= address < start + size for start, size in symbols(path))


@cache
def stubs(path: str) -> dict[int, str]:
    listing = output("objdump", "-d", "-j", ".plt", "-j", ".plt.got", "-j", ".plt.sec", path)
    return {int(start, 16): name for start, name in re.findall(r"(\w+) <(.*@plt)>:", listing)}


def stub_at(path: str, offset: int) -> str | None:
    address = address_of(path, offset)
    return stubs(path).get(address & ~7) or stubs(path).get(address & ~15)


@cache
def is_outside_its_frame(path: str, offset: int) -> bool:
    """Whether the instruction there runs while the frame pointer is the caller's."""
    address = address_of(path, offset)
    listing = output("objdump", "-d", "--no-show-raw-insn", f"--start-address={address}",
                     f"--stop-address={address + 3}", path)
    return bool(re.search(rf"{address:x}:\s+(push +%rbp|mov +%rsp,%rbp|ret)", listing))


@cache
def named_ranges(path: str) -> list[tuple[int, int, str]]:
    """Of the file, and of its installed debug file."""
    ids = re.findall(r"Build ID: (\w\w)(\w+)", output("readelf", "-n", path))
    debug_files = [f"/usr/lib/debug/.build-id/{start}/{rest}.debug" for start, rest in ids]
    text = output("nm", "-S", path, *debug_files) + output("nm", "-DS", path)
    return [(int(start, 16), int(size, 16), name)
            for start, size, name in re.findall(r"^(\w+) (\w+) \w (\S+)$", text, flags=re.M)]


@cache
def aliases_at(path: str, offset: int) -> set[str]:
    address = address_of(path, offset)
    return {stem(name) for start, size, name in named_ranges(path) if 0 <= address - start < size}


@cache
def are_aliases(path: str, one: str, other: str) -> bool:
    starts = ({start for start, _, name in named_ranges(path) if stem(name) == wanted}
              for wanted in (one, other))
    return bool(set.intersection(*starts))


@cache
def stem(linkage_name: str) -> str:
    """Less its suffixes, an internal prefix and the variant of a constructor or destructor."""
    name = re.sub(r"(@.*|\.(cold|part|isra|constprop|llvm|lto_priv)\b.*)$", "", linkage_name)
    return re.sub(r"([CD])[0-5](?=[EIB])", r"\g<1>1", re.sub("^__(GI|pfx|cfi)_", "", name))


@cache
def pointers(path: str) -> dict[int, int]:
    rows = re.findall(r"^(\w+) +\w+ \w+_RELATIVE +(\w+)", output("readelf", "-rW", path), re.M)
    return {int(slot, 16): int(target, 16) for slot, target in rows}


@cache
def tail_calls(path: str, name: str) -> set[str]:
    """The function's name, and the names of those that it jumps to."""
    ranges = [(start, size) for start, size, other in named_ranges(path) if stem(other) == name]
    listing = "".join(output("objdump", "-d", f"--start-address={start}",
                             f"--stop-address={start + size}", path) for start, size in ranges[:1])
    targets = {int(target, 16) for target in re.findall(r"\sj\w+ +(\w+) <", listing)}
    return {name, *(stem(other) for start, _, other in named_ranges(path) if start in targets)}


@cache
def called_before(path: str, offset: int) -> set[str]:
    """The names of what the call that returns to `offset` leads to, if the binary says."""
    address = address_of(path, offset)
    for length in 5, 6:
        listing = output("objdump", "-d", f"--start-address={address - length}",
                         f"--stop-address={address}", path)
        if call := re.search(r"call +(\*\S+\(%rip\) +# )?(\w+) <(.*)>", listing):
            target = pointers(path).get(int(call[2], 16)) if call[1] else int(call[2], 16)
            return {stem(call[3]), *(stem(name) for start, _, name in named_ranges(path)
                                     if start == target)}
    return set()


def leads_to(caller: Frame, callee: Frame) -> bool:
    """Directly, or by a few tail calls."""
    names = {stem(callee.symbol), stem(callee.linkage_names[-1]),
             *aliases_at(callee.path, callee.offset)}
    reached = called_before(caller.path, caller.offset)
    for _ in range(3):
        if names & reached:
            break
        reached = {name for each in reached for name in tail_calls(callee.path, each)}
    return bool(names & reached)


def without_inferred(ours: Stack) -> tuple[Stack, set[str | None]]:
    """An inferred frame's caller must call it; after an indirect call, it must call its callee."""
    found: set[str | None] = set()
    for callee, frame, caller in zip(ours, ours[1:], ours[2:]):
        if frame.is_inferred:
            is_direct = called_before(caller.path, caller.offset)
            is_confirmed = leads_to(caller, frame) if is_direct else leads_to(frame, callee)
            found.add("inferred" if is_confirmed else UNEXPLAINED)
    return [frame for frame in ours if not frame.is_inferred], found


def builtin_symbol(jitdump_name: str) -> str | None:
    """The symbol in the node binary for what V8's jitdump calls a built-in."""
    kind, _, name = jitdump_name.partition(":")
    if kind == "BytecodeHandler":
        return "Builtins_" + re.sub(r"^Star\d+$", "ShortStar", name).replace(".", "") + "Handler"
    return f"Builtins_{name}" if kind == "Builtin" else None


def explain_function(ours: Frame, theirs: Frame, site: int) -> str | None:
    name = ours.names[-1]
    if name == theirs.names[-1]:
        return None
    if name == theirs.symbol:
        return "symbol_name"
    if {stem(ours.symbol), stem(ours.linkage_names[-1])} <= aliases_at(ours.path, site) or (
            name == stem(theirs.symbol)):
        return "source_function"
    if Path(theirs.path).name.startswith("jitted-"):
        return "jit_builtin" if name == builtin_symbol(theirs.symbol) else UNEXPLAINED
    if site != ours.offset and addr2line(ours.path, site)[-1:] == (name,) != addr2line(
            ours.path, ours.offset)[-1:]:
        return "call_site"
    stub = stub_at(ours.path, site) if name.endswith("@plt") else None
    if stub and (stub == ours.linkage_names[-1] or stub.startswith("*ABS*")):
        return "stub_name"
    if name == UNKNOWN and segments(ours.path) and not is_in_a_symbol(ours.path, site):
        return "no_symbol"
    return UNEXPLAINED


def is_inlining_confirmed(ours: Frame, site: int) -> bool:
    """A function inlined into itself has its symbol's name, where binutils gives DWARF's."""
    mine = tuple(map(stem, ours.linkage_names))
    reference = tuple(map(stem, addr2line(ours.path, site)))
    return len(mine) == max(len(reference), 1) and all(
        pair[0] == pair[1] or pair == (mine[-1], reference[-1]) or are_aliases(ours.path, *pair)
        for pair in zip(mine[:-1], reference))


def explain_inlining(ours: Frame, theirs: Frame, site: int, is_unwound: bool) -> str | None:
    if ours.names[:-1] == theirs.names[:-1]:
        if is_unwound or is_inlining_confirmed(ours, site):
            return None
    elif is_inlining_confirmed(ours, site):
        if not is_unwound and len(theirs.names) == 1:
            return "not_expanded"
        if len(ours.names) == len(theirs.names):
            return "inline_spelling"
    return UNEXPLAINED


def calls_own_body(ours: Frame, callee: Frame, site: int) -> bool:
    """Whether binutils has just one more inlined call there, of the function that is called."""
    reference = addr2line(ours.path, site) if ".part." in callee.symbol else ()
    return len(reference) == len(ours.names) + 1 and stem(reference[0]) == stem(callee.symbol)


def is_same_place(ours: Frame, theirs: Frame) -> bool:
    """perf subtracts 1 from unwound callers. It shows kernel and injected code differently."""
    return (ours.offset - theirs.offset in (0, 1) or ours.path.startswith("[kernel")
            or Path(theirs.path).name.startswith("jitted-"))


def reasons(ours: Stack, theirs: Stack, end: str | None, is_unwound: bool) -> set[str]:
    """Empty when the stacks are equal, name for name."""
    ours, found = without_inferred(ours)
    is_past_root = len(theirs) == len(ours) + 1 or ours[-1].names[-1] in THREAD_STARTS
    if len(theirs) > len(ours) and theirs[-1].path == UNKNOWN and is_past_root:
        found.add("unmapped_root")
        theirs = theirs[:len(ours)]
    if (is_unwound and len(ours) > 2 and len(theirs) > 1 and not is_same_place(ours[1], theirs[1])
            and is_outside_its_frame(ours[0].path, ours[0].offset)):
        found.add("prologue")
        ours = [ours[0], *ours[2:]]
    for level, (our_frame, their_frame) in enumerate(zip(ours, theirs)):
        if not is_same_place(our_frame, their_frame):
            return {UNEXPLAINED}
        is_caller = level > 0 and "kernel" not in ours[level - 1].path
        site = our_frame.offset - is_caller
        found.add(explain_function(our_frame, their_frame, site))
        if is_caller and calls_own_body(our_frame, ours[level - 1], site):
            found.add("split_body")
        else:
            found.add(explain_inlining(our_frame, their_frame, site, is_unwound))
    if len(ours) != len(theirs):
        is_whole = end is None and ours[-1].names[-1] in ROOTS
        found.add("perf_stops_early" if len(ours) > len(theirs) and is_whole else UNEXPLAINED)
    return {reason for reason in found if reason}
