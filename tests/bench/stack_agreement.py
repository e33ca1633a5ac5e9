"""Compares pconv's stacks with those of `perf script --inline`, and explains each difference.

usage: stack_agreement.py PCONV DIRECTORY [WORKLOAD...]

Builds and records the programs in stacks/ under DIRECTORY, and prints two Markdown tables.
Differences without a reason go to DIRECTORY/*/unexplained.txt. Fails below 99%.
"""

import os
import re
import sqlite3
import subprocess
import sys
from collections import Counter
from contextlib import closing
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path

from stack_reasons import UNEXPLAINED, Frame, Stack, reasons

SOURCES = Path(__file__).resolve().parent / "stacks"
GOAL = 0.99
ENVIRONMENT = {**os.environ, "DEBUGINFOD_URLS": "", "PERF_CONFIG": os.devnull, "LC_ALL": "C"}
FRAME_LINE = re.compile(r"\s*([0-9a-f]+) (.*) \((.*)\)")
DWARF = "dwarf,16384"

Key = tuple[int, int]  # thread and time


@dataclass(frozen=True)
class Workload:
    name: str
    call_graph: str
    build: list[str]
    command: list[str]
    hertz: int = 997


def compiled(language: str, compiler: list[str], source: str, flags: str) -> list[Workload]:
    with_pointers, without = flags.split()
    variants = [("fp", "fp", with_pointers), ("fp-dwarf", DWARF, with_pointers),
                ("nofp-dwarf", DWARF, without)]
    return [Workload(f"{language}-{name}", call_graph,
                     [*compiler, "-g", flag, str(SOURCES / source), "-o", "work"], ["./work"])
            for name, call_graph, flag in variants]


def node(name: str, call_graph: str, flag: str, hertz: int = 997) -> Workload:
    command = ["node", flag, str(SOURCES / "work.js")]
    return Workload(f"node-{name}", call_graph, [], command, hertz)


GNU_FLAGS = "-fno-omit-frame-pointer -fomit-frame-pointer"
WORKLOADS = [
    *compiled("c", ["gcc", "-O2"], "work.c", GNU_FLAGS),
    *compiled("c++", ["g++", "-O2"], "work.cc", GNU_FLAGS),
    *compiled("rust", ["rustc", "-O"], "work.rs",
              "-Cforce-frame-pointers=yes -Cforce-frame-pointers=no"),
    node("map-fp", "fp", "--perf-basic-prof"),
    node("map-dwarf", DWARF, "--perf-basic-prof", 251),  # perf takes minutes over node's lines
    node("jitdump-fp", "fp", "--perf-prof"),
]


def run(directory: Path, *command: str) -> str:
    return subprocess.run(command, cwd=directory, env=ENVIRONMENT, check=True, text=True,
                          errors="replace", stdout=subprocess.PIPE).stdout


def perf(directory: Path, *words: str) -> str:
    return run(directory, "perf", "--buildid-dir", str(directory / "cache"), *words)


def record(workload: Workload, directory: Path) -> None:
    if workload.build:
        run(directory, *workload.build)
    perf(directory, "record", "-q", "--no-bpf-event", "-k", "mono", "-e", "cpu-clock",
         "-F", str(workload.hertz), "--call-graph", workload.call_graph, "-o", "perf.data",
         "--", *workload.command)


def script(directory: Path, recording: str, flag: str) -> dict[Key, list[tuple[int, str, str]]]:
    """Each sample's lines: address, function and object."""
    text = perf(directory, "script", "-i", recording, flag, "--ns", "--max-stack", "8192",
                "-F", "tid,time,ip,sym,dso")
    samples = {}
    for block in text.strip().split("\n\n"):
        head, *lines = block.strip().splitlines()
        tid, time = head.replace(".", "").rstrip(": ").split()
        matches = filter(None, map(FRAME_LINE.fullmatch, lines))
        samples[int(tid), int(time)] = [(int(m[1], 16), m[2], m[3]) for m in matches]
    return samples


def perfs_stacks(directory: Path, recording: str) -> dict[Key, Stack]:
    """perf marks some real frames as inlined, so a second run says where each frame ends."""
    inlined = script(directory, recording, "--inline")
    stacks: dict[Key, Stack] = {}
    for key, lines in script(directory, recording, "--no-inline").items():
        stacks[key] = []
        runs = zip(groupby(lines, lambda line: line[0]),
                   groupby(inlined[key], lambda line: line[0]), strict=True)
        for (address, real), (_, expanded) in runs:
            frames, names = list(real), [name for _, name, _ in expanded]
            each = tuple(names[:len(names) // len(frames)])
            stacks[key] += [Frame(path, address, each, symbol) for _, symbol, path in frames]
    return stacks


def pconvs_stacks(database: Path) -> dict[Key, tuple[Stack, str | None]]:
    def stack(db: sqlite3.Connection, stack_id: int) -> Stack:
        frames: Stack = []
        names: tuple[str, ...] = ()
        linkage_names: tuple[str, ...] = ()
        for name, is_inlined, offset, path, linkage_name, symbol, is_inferred in db.execute(
                "SELECT k.function, k.is_inlined, k.dso_offset, coalesce(d.path, d.name), "
                "f.linkage_name, k.symbol, k.is_inferred "
                "FROM stack_frame k JOIN function f ON f.id = k.function_id "
                "JOIN dso d ON d.id = f.dso_id WHERE stack_id = ? ORDER BY level", (stack_id,)):
            names += (name.replace("\\\\", "\\"),)  # undo the database's escape
            linkage_names += (linkage_name or name,)
            if not is_inlined:
                frames.append(Frame(path, offset % 2**64, names, symbol or "", linkage_names,
                                    bool(is_inferred)))
                names = linkage_names = ()
        return frames

    with closing(sqlite3.connect(database)) as db:
        samples = db.execute("SELECT tid, ts, stack_id, stack_end FROM sample").fetchall()
        return {(tid, ts): (stack(db, stack_id), end) for tid, ts, stack_id, end in samples}


def show(stack: Stack) -> str:
    return "".join(f"  {f.offset:x} {Path(f.path).name} {' < '.join(f.names)}\n" for f in stack)


def compare(workload: Workload, pconv: str, directory: Path) -> Counter[str]:
    """Counts samples: `all`, `equal`, `unexplained`, and those to which each reason applies."""
    run(directory, pconv, "convert", "--force", "perf.data")
    recording = "perf.data"
    if "--perf-prof" in workload.command:
        recording = "injected.data"
        perf(directory, "inject", "--jit", "-i", "perf.data", "-o", recording)
    theirs = perfs_stacks(directory, recording)
    counts: Counter[str] = Counter()
    with open(directory / "unexplained.txt", "w") as log:
        for key, (ours, end) in pconvs_stacks(directory / "perf.db").items():
            found = reasons(ours, theirs[key], end, workload.call_graph == DWARF)
            counts.update(["all", *(found or ["equal"])])
            if UNEXPLAINED in found:
                print(f"{key} {end}\npconv:\n{show(ours)}perf:\n{show(theirs[key])}", file=log)
    return counts


def main(pconv: str, top: str, *chosen: str) -> int:
    totals: Counter[str] = Counter()
    worst = 1.0
    print("| Workload | Samples | Equal | Explained | Unexplained |\n|---|--:|--:|--:|--:|")
    for workload in WORKLOADS:
        if chosen and workload.name not in chosen:
            continue
        directory = Path(top).resolve() / workload.name
        directory.mkdir(parents=True, exist_ok=True)
        if not (directory / "perf.data").exists():
            record(workload, directory)
        counts = compare(workload, str(Path(pconv).resolve()), directory)
        total, equal, unexplained = counts["all"], counts["equal"], counts[UNEXPLAINED]
        shares = (f"{n / total:.1%}" for n in (equal, total - equal - unexplained, unexplained))
        print(f"| {workload.name} | {total} | {' | '.join(shares)} |", flush=True)
        totals += counts
        worst = min(worst, 1 - unexplained / total)
    print("\n| Reason | Samples |\n|---|--:|")
    for reason, count in totals.most_common():
        if reason not in ("all", "equal"):
            print(f"| `{reason}` | {count} |")
    return worst < GOAL


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]) if len(sys.argv) > 2 else __doc__)
