"""How long questions take once a recording is converted."""

from pathlib import Path

from lengthen import Recording
from measure import (Command, compare, conversion, directories, perf_report, print_table, remove,
                     run_once)

TO_TWO_MILLION = 4
HOT_FUNCTION = "next"


def reports(build: Path, folder: Path) -> None:
    pconv, database = build / "pconv", folder / "long.db"
    long = Recording(folder / "stacks.data").write_file(folder / "long.data", TO_TWO_MILLION)
    run_once(conversion(build, long, database))
    costs = compare({"perf report": perf_report(long),
                     "pconv top": Command([pconv, "top", database]),
                     "pconv callers": Command([pconv, "callers", database, HOT_FUNCTION]),
                     "pconv diff": Command([pconv, "diff", database, database])})
    print_table(["Two million samples with stacks", "Seconds", "Share of perf report"],
                ([name, f"{cost.seconds:.3f}", f"{cost.seconds / costs['perf report'].seconds:.1%}"]
                 for name, cost in costs.items()))
    remove(long)
    remove(database)


def check(build: Path, folder: Path) -> None:
    database = folder / "readings.db"
    costs = compare({"pconv convert": conversion(build, folder / "readings.data", database),
                     "pconv check": Command([build / "pconv", "check", database], may_find=True)})
    whole = costs["pconv convert"].seconds
    print_table(["A million four-member readings", "Seconds", "Share of converting"],
                ([name, f"{cost.seconds:.3f}", f"{cost.seconds / whole:.1%}"]
                 for name, cost in costs.items()))
    remove(database)


def script(build: Path, folder: Path) -> None:
    recording = folder / "stacks.data"
    costs = compare({"perf script": Command(["perf", "script", "-i", recording]),
                     "pconv script": Command([build / "pconv", "script", recording])})
    print_table(["Half a million samples with stacks, as text", "Seconds", "Times perf's speed"],
                ([name, f"{cost.seconds:.3f}", f"{costs['perf script'].seconds / cost.seconds:.1f}"]
                 for name, cost in costs.items()))


if __name__ == "__main__":
    reports(*directories())
    check(*directories())
    script(*directories())
