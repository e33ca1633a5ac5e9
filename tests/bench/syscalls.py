"""Converts a million samples of raw_syscalls, and asks for their spans."""

import subprocess

from measure import Command, compare, conversion, directories, perf_report, print_table

GOAL = 1.5  # times faster than perf report


def main() -> None:
    build, folder = directories()
    folder.mkdir(parents=True, exist_ok=True)
    recording, database = folder / "syscalls.data", folder / "syscalls.db"
    if not recording.exists():
        subprocess.run(["perf", "record", "-q", "-N", "-m", "32M", "-o", str(recording),
                        "-e", "raw_syscalls:sys_enter,raw_syscalls:sys_exit", "--",
                        "dd", "if=/dev/zero", "of=/dev/null", "bs=1", "count=250000",
                        "status=none"], check=True)
    costs = compare({
        "perf report": perf_report(recording),
        "perf trace -s": Command(["perf", "trace", "-s", "-i", recording]),
        "pconv convert": conversion(build, recording, database),
        "pconv spans": Command([build / "pconv", "spans", database]),
        "pconv spans read": Command([build / "pconv", "spans", database, "read"]),
    })
    times = costs["perf report"].seconds / costs["pconv convert"].seconds
    print_table(["A million samples of system calls", "Wall time, peak memory"], [
        *([name, f"{cost.seconds:.2f} s, {cost.peak_mib:.0f} MiB"] for name, cost in costs.items()),
        ["Converting, times faster than perf report",
         f"{times:.1f} (goal {GOAL}{'' if times >= GOAL else ', MISSED'})"]])


if __name__ == "__main__":
    main()
