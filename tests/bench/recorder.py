"""recorder.py PCONV WORKLOAD [RUNS]: the cost of pconv record and of perf record, as Markdown.

Each figure is the median of runs that alternate between no recorder, perf and pconv.
"""

import json
import os
import re
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from statistics import median

USUAL_RUNS = 7
SAMPLING = ["-e", "cpu-clock", "-F", "25000", "-g"]
MESSAGING = ["perf", "bench", "sched", "messaging", "-t"]
PING_PONG = ["taskset", "-c", str(min(os.sched_getaffinity(0))), "perf", "bench", "sched", "pipe"]
# Prints the wall time of the command alone, without the recorder's start and end.
TIMED = ["bash", "-c", 'TIMEFORMAT="wall %3R"; time "$@"', "-"]
ENVIRONMENT = {**os.environ, "LC_ALL": "C", "PERF_CONFIG": os.devnull, "DEBUGINFOD_URLS": ""}
PROCESS_CPU_CLOCK = 2  # the kind of clock id that clock_getcpuclockid() makes
CHILD_FAULTS_FIELD = 8  # in /proc/PID/stat, after the name


@dataclass
class Run:
    seconds: float  # from start to exit
    own_cpu_seconds: float  # without the children's
    child_faults: int
    said: str
    samples: int = 0
    lost: int = 0

    @property
    def command_seconds(self) -> float:
        return float(re.findall(r"wall ([\d.]+)", self.said)[0])

    @property
    def seconds_per_fault(self) -> float:
        """The workload runs for a fixed time, and faults in a page at fixed steps of its work."""
        return self.command_seconds / self.child_faults


def measure(command: list[str]) -> Run:
    with tempfile.TemporaryFile("w+") as log:
        start = time.perf_counter()
        process = subprocess.Popen(command, stdout=log, stderr=log, env=ENVIRONMENT)
        os.waitid(os.P_PID, process.pid, os.WEXITED | os.WNOWAIT)  # leaves it to be examined
        seconds = time.perf_counter() - start
        cpu_seconds = time.clock_gettime(~process.pid << 3 | PROCESS_CPU_CLOCK)
        fields = Path(f"/proc/{process.pid}/stat").read_text().rpartition(")")[2].split()
        log.seek(0)
        if process.wait() != 0:
            sys.exit(f"{' '.join(command)} failed:\n{log.read()}")
        return Run(seconds, cpu_seconds, int(fields[CHILD_FAULTS_FIELD]), log.read())


def record(pconv: str, recorder: list[str], flags: list[str], command: list[str]) -> Run:
    with tempfile.TemporaryDirectory() as directory:
        output = f"{directory}/perf.data"
        run = measure([*recorder, *flags, "-o", output, "--", *command])
        totals = """SELECT (SELECT count(*) FROM sample) AS samples,
                           (SELECT coalesce(sum(lost), 0) FROM loss_summary) AS lost"""
        ask = [pconv, "sql", "--no-symbols", "--format", "json", output, totals]
        [row] = json.loads(subprocess.check_output(ask, stderr=subprocess.DEVNULL))
        run.samples, run.lost = row["samples"], row["lost"]
        return run


def compare(pconv: str, flags: list[str], command: list[str], count: int) -> list[list[Run]]:
    """The runs without a recorder, with perf, and with pconv."""
    # perf is spared its build-id cache and its BPF thread, since pconv has neither.
    recorders = [["perf", "record", "-N", "--no-bpf-event"], [pconv, "record", "-N"]]
    rounds = [
        [measure(command), *(record(pconv, recorder, flags, command) for recorder in recorders)]
        for _ in range(count)
    ]
    return [list(runs) for runs in zip(*rounds)]


def print_row(name: str, runs: list[list[Run]], form: str, figure: Callable[[Run], float]) -> None:
    perf, pconv = (form.format(median(map(figure, recorded))) for recorded in runs[1:])
    print(f"| {name} | {perf} | {pconv} |", flush=True)


def print_costs(name: str, runs: list[list[Run]], cost: Callable[[Run], float]) -> None:
    alone = median(map(cost, runs[0]))
    print_row(f"{name}: recorder CPU", runs, "{:.0f} ms", lambda run: run.own_cpu_seconds * 1e3)
    print_row(f"{name}: slowdown", runs, "{:+.1%}", lambda run: cost(run) / alone - 1)
    print_row(f"{name}: samples", runs, "{:,.0f}", lambda run: run.samples)
    print_row(f"{name}: lost", runs, "{:,.0f}", lambda run: run.lost)


def print_wait_costs(pconv: str, count: int) -> None:
    command = [*TIMED, *PING_PONG, "-l", "200000"]
    ways = [["--off-cpu"], ["--off-cpu-thresh", "10"]]
    rounds = [[measure(command), *(record(pconv, [pconv, "record", "-N"], flags, command)
                                   for flags in ways)] for _ in range(count)]
    alone, *recorded = (median(run.command_seconds for run in runs) for runs in zip(*rounds))
    print("\n| A pipe ping-pong on one CPU | Slowdown |\n|---|--:|")
    for flags, seconds in zip(ways, recorded):
        print(f"| `{' '.join(flags)}` | {seconds / alone - 1:+.0%} |")


def main(pconv: str, workload: str, runs: str = str(USUAL_RUNS)) -> None:
    count = int(runs)
    print("| Cost | perf record | pconv record |\n|---|--:|--:|")
    print_costs(
        "25 kHz with `-g`",
        compare(pconv, SAMPLING, [*TIMED, workload, "2"], count),
        lambda run: run.seconds_per_fault,
    )
    print_costs(
        "The same on `sched messaging -t`",
        compare(pconv, SAMPLING, [*TIMED, *MESSAGING], count),
        lambda run: run.command_seconds,
    )
    starts = compare(pconv, [], ["true"], count)
    print_row("Start to exit on `true`", starts, "{:.1f} ms", lambda run: run.seconds * 1e3)
    print_wait_costs(pconv, count)


if __name__ == "__main__":
    main(*sys.argv[1:])
