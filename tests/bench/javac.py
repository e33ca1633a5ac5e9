"""Converts recordings of javac, whose libjvm has a big debug file (Debian's openjdk-17-dbg)."""

import os
import subprocess
import sys
from pathlib import Path

from measure import (Command, compare, conversion, directories, first_conversion, perf_report,
                     print_table, remove, run_once)

JAVAC = os.environ.get("JAVAC", "/usr/lib/jvm/java-17-openjdk-amd64/bin/javac")
GOAL, GOAL_MIB = 1.5, 150  # of a repeated conversion, in times perf report's time
CLASSES = 400
SOURCE = """import java.util.*;
import java.util.stream.*;
class C{0} {{
    Map<String, List<Integer>> group(List<Integer> numbers) {{
        return numbers.stream().filter(n -> n % {0} > 1).map(n -> n * {0})
            .collect(Collectors.groupingBy(n -> "k" + n, TreeMap::new, Collectors.toList()));
    }}
}}
"""


def record(path: Path) -> Path:
    if path.exists():
        return path
    sources = path.with_suffix(".sources")
    sources.mkdir(parents=True, exist_ok=True)
    for number in range(1, CLASSES + 1):
        (sources / f"C{number}.java").write_text(SOURCE.format(number))
    subprocess.run(["perf", "record", "-q", "-N", "-g", "-e", "cpu-clock", "-o", path, "--", JAVAC,
                    "-J-XX:+PreserveFramePointer", *sources.glob("*.java")], check=True)
    remove(sources)
    return path


def main() -> None:
    build, folder = directories()
    if not Path(JAVAC).exists():
        sys.exit(f"{JAVAC} is missing: run `make deps-bench`, or set JAVAC")
    recordings = [record(folder / f"javac{number}.data") for number in range(4)]
    one, second, third, later = recordings
    database = folder / "javac.db"
    repeated = conversion(build, one, database)
    together = Command([build / "pconv", "convert", *recordings, "-o", database], database,
                       empties_cache=True)

    costs = compare({"perf report": perf_report(one),
                     "First conversion": first_conversion(build, one, database),
                     "Repeated": repeated})
    costs["A second recording"] = run_once(conversion(build, second, database))
    costs["A third, which indexes all of libjvm"] = run_once(conversion(build, third, database))
    costs |= compare({"Any later recording": conversion(build, later, database)})
    costs["Four recordings in one command, with an empty cache"] = run_once(together)
    unit = costs["perf report"].seconds
    print_table(["javac", "Wall time, peak memory", "Times perf report's time"],
                ([name, f"{cost.seconds:.2f} s, {cost.peak_mib:.0f} MiB",
                  f"{cost.seconds / unit:.1f}"] for name, cost in costs.items()))
    if costs["Repeated"].seconds > GOAL * unit or costs["Repeated"].peak_mib > GOAL_MIB:
        print(f"MISSED: a repeated conversion within {GOAL} times and {GOAL_MIB} MiB\n")


if __name__ == "__main__":
    main()
