"""Times commands side by side, and prints tables."""

import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

RUNS = int(os.environ.get("RUNS", "7"))
SLOW_SECONDS = 10  # a command that takes longer runs once
CACHE = tempfile.TemporaryDirectory(prefix="pconv-bench-")  # in place of the user's own


@dataclass(frozen=True)
class Command:
    words: Sequence[object]
    output: Path | None = None  # removed before each run
    piped_from: Path | None = None
    may_find: bool = False  # exit status 1 is a finding, not a failure
    empties_cache: bool = False


@dataclass(frozen=True)
class Cost:
    seconds: float
    peak_mib: float


def directories() -> tuple[Path, Path]:
    """The build's and the recordings', from the command line."""
    if len(sys.argv) != 3:
        sys.exit(f"usage: {sys.argv[0]} BUILD RECORDINGS")
    return Path(sys.argv[1]).resolve(), Path(sys.argv[2]).resolve()


def remove(path: Path) -> None:
    if path.is_dir():
        shutil.rmtree(path)
    path.unlink(missing_ok=True)


def run_once(command: Command) -> Cost:
    if command.output:
        remove(command.output)
    if command.empties_cache:
        remove(Path(CACHE.name, "pconv"))
    words = [str(word) for word in command.words]
    if command.piped_from:
        words = ["sh", "-c", 'cat "$0" | "$@"', str(command.piped_from), *words]
    with tempfile.NamedTemporaryFile("r") as peak:
        start = time.perf_counter()
        # GNU time, because a child of this process would start with this process's peak.
        done = subprocess.run(["time", "-f", "%M", "-o", peak.name, *words], check=False,
                              stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL,
                              stderr=subprocess.PIPE,
                              env={**os.environ, "DEBUGINFOD_URLS": "",
                                   "XDG_CACHE_HOME": CACHE.name})
        seconds = time.perf_counter() - start
        if done.returncode not in (0, int(command.may_find)):
            sys.exit(f"{words} failed: {done.stderr.decode(errors='replace')[-500:]}")
        return Cost(seconds, int(peak.read().split()[-1]) / 1024)


def compare(commands: Mapping[str, Command]) -> dict[str, Cost]:
    """Median costs. The commands take turns, so that a noisy spell hits them all."""
    costs: dict[str, list[Cost]] = {name: [] for name in commands}
    for _ in range(RUNS):
        for name, command in commands.items():
            if not costs[name] or costs[name][0].seconds < SLOW_SECONDS:
                costs[name].append(run_once(command))
    return {name: Cost(statistics.median(cost.seconds for cost in runs),
                       statistics.median(cost.peak_mib for cost in runs))
            for name, runs in costs.items()}


def perf_report(recording: Path) -> Command:
    return Command(["perf", "report", "-i", recording, "--stdio", "--no-children", "-g", "none"])


def conversion(build: Path, recording: Path, database: Path) -> Command:
    return Command([build / "pconv", "convert", recording, "-o", database], database)


def first_conversion(build: Path, recording: Path, database: Path) -> Command:
    """It leaves the cache filled, so a conversion that follows it is a repeated one."""
    return replace(conversion(build, recording, database), empties_cache=True)


def print_table(heading: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    for cells in (heading, ["---"] * len(heading), *rows):
        print("| " + " | ".join(cells) + " |")
    print(flush=True)
