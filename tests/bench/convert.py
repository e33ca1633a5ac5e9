"""Converts each recording beside the other tools that read it."""

import shutil
import subprocess
import sys
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from measure import (Command, Cost, compare, conversion, directories, first_conversion,
                     perf_report, print_table)

RECORDINGS = ["flat", "group", "stacks", "zstd", "dwarf"]
EXPORTER = "export-to-sqlite.py"
FIRST, REPEATED = "pconv, first", "pconv, repeated"
# How many times faster a repeated conversion must be, in the order of RECORDINGS.
GOALS: dict[str, list[float | None]] = {
    EXPORTER: [100, 100, 55, 40, 45],
    "perf script": [4, 4, 15, 10, 15],
    "perf report": [2, 2, 1.2, 1, None],
    "samply import": [2, 1.5, 5, None, 1.5],
}


@dataclass(frozen=True)
class Result:
    samples: int
    recording_bytes: int
    database_bytes: int
    costs: dict[str, Cost]


def rivals(recording: Path, scratch: Path) -> dict[str, Command]:
    perf_home = subprocess.check_output(["perf", "--exec-path"], text=True).strip()
    script = Path(perf_home, "scripts", "python", EXPORTER)
    commands = {
        EXPORTER: Command(["perf", "script", "-i", recording, "-s", script, scratch,
                           "all", "calls", "callchains"], scratch),
        "perf script": Command(["perf", "script", "-i", recording]),
        "perf report": perf_report(recording),
        "samply import": Command(["samply", "import", "--save-only", "-o", scratch, recording],
                                 scratch),
    }
    if not shutil.which("samply") or recording.stem == "zstd":  # which samply cannot read
        del commands["samply import"]
    return commands


def measure(build: Path, recording: Path) -> Result:
    print(f"measuring {recording.name}", file=sys.stderr)
    database = recording.with_suffix(".db")
    walk = [build / "tests" / "tools" / "walk", recording]
    costs = compare({FIRST: first_conversion(build, recording, database),
                     REPEATED: conversion(build, recording, database),
                     "walk": Command(walk),
                     **rivals(recording, recording.with_suffix(".out"))})
    return Result(int(subprocess.check_output(walk)), recording.stat().st_size,
                  database.stat().st_size, costs)


def speedup(result: Result, tool: str, goal: float | None) -> str:
    if tool not in result.costs:
        return "skipped"
    first, repeated = (result.costs[tool].seconds / result.costs[ours].seconds
                       for ours in (FIRST, REPEATED))
    verdict = f" (goal {goal:g}{'' if repeated >= goal else ', MISSED'})" if goal else ""
    return f"{first:.1f}, {repeated:.1f}{verdict}"


def main() -> None:
    build, folder = directories()
    results = [measure(build, folder / f"{name}.data") for name in RECORDINGS]

    def row(title: str, cell: Callable[[Result], str]) -> list[str]:
        return [title, *map(cell, results)]

    def cost_row(tool: str) -> list[str]:
        return row(tool, lambda r: "skipped" if tool not in r.costs else
                   f"{r.costs[tool].seconds:.3f} s, {r.costs[tool].peak_mib:.0f} MiB")

    print_table(["Times faster: first, repeated", *RECORDINGS],
                ([tool, *(speedup(r, tool, goal) for r, goal in zip(results, goals))]
                 for tool, goals in GOALS.items()))
    print_table(["Wall time, peak memory", *RECORDINGS], map(cost_row, [FIRST, REPEATED, *GOALS]))
    print_table(["Per sample", *RECORDINGS], [
        row("Samples", lambda r: f"{r.samples:,}"),
        row("Repeated conversion, ns",
            lambda r: f"{r.costs[REPEATED].seconds * 1e9 / r.samples:.0f}"),
        row("Floor (read, hash, parse), ns",
            lambda r: f"{r.costs['walk'].seconds * 1e9 / r.samples:.0f}"),
        row("Recording, bytes", lambda r: f"{r.recording_bytes / r.samples:.0f}"),
        row("Database, bytes", lambda r: f"{r.database_bytes / r.samples:.0f}"),
    ])


if __name__ == "__main__":
    main()
