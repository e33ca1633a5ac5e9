"""How long questions take once a recording is converted."""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from lengthen import Recording
from measure import (Command, compare, conversion, directories, perf_report, print_table, remove,
                     run_once)
from widen import ShortRecording, WideRecording

TO_TWO_MILLION = 4
WIDE_COPIES = 8
HOT_FUNCTION = "next"
FLEET = "export --to fleet"

# In units of perf report's time.
STACKS_GOALS = {"top --by dso": 0.8, "top --from 1s": 0.8, "lines": 0.8, "export --to folded": 1.5,
                "export --to pprof": 1.5, "export --to html": 1.5, FLEET: 5}
BIG_QUESTIONS = ["top", "top --cpu 3", "top --from 1s", f"top --focus ^{HOT_FUNCTION}$",
                 "top --by thread", "lines", "timeline", "report"]
BIG_GOAL = 1 / 3  # of the conversion's time
NO_GOAL = 0.0


def question(build: Path, words: str, database: Path) -> Command:
    output = database.with_suffix(".fleet") if words == FLEET else None
    name, *flags = words.split(maxsplit=1 if words.startswith("sql") else -1)
    return Command([build / "pconv", name, database, *flags, *(["-o", output] if output else [])],
                   output)


def against(base: Command, goals: Mapping[str, float], build: Path,
            database: Path) -> Iterator[Sequence[str]]:
    """The base's time, and then each question's as a multiple of it."""
    costs = compare({"": base, **{words: question(build, words, database) for words in goals}})
    yield ["(the measure)", f"{costs[''].seconds:.3f}", "1"]
    for words, goal in goals.items():
        ratio = costs[words].seconds / costs[""].seconds
        verdict = f" (goal {goal:.2g}{', MISSED' if ratio > goal else ''})" if goal else ""
        yield [f"`{words}`", f"{costs[words].seconds:.3f}", f"{ratio:.2f}{verdict}"]
    remove(database)
    remove(database.with_suffix(".fleet"))


def stacks(build: Path, folder: Path) -> None:
    recording, database = folder / "stacks.data", folder / "stacks.db"
    run_once(conversion(build, recording, database))
    print_table(["On stacks", "Seconds", "Times perf report"],
                against(perf_report(recording), STACKS_GOALS, build, database))


def big_machine(build: Path, folder: Path) -> None:
    database = folder / "wide.db"
    wide = WideRecording(folder / "cpus.data").write_file(folder / "wide.data", WIDE_COPIES)
    goals = {**dict.fromkeys(BIG_QUESTIONS, BIG_GOAL), "export --to html": NO_GOAL, FLEET: NO_GOAL}
    print_table(["Two million samples, 256 CPUs, 10,000 threads", "Seconds", "Times converting"],
                against(conversion(build, wide, database), goals, build, database))
    remove(wide)


def many_recordings(build: Path, folder: Path) -> None:
    database, pieces = folder / "many.db", folder / "many"
    inputs = list(ShortRecording(folder / "cpus.data").write_pieces(pieces))
    convert = Command([build / "pconv", "convert", *inputs, "-o", database], database)
    questions = [*BIG_QUESTIONS, "sql SELECT * FROM health"]
    print_table([f"{len(inputs)} recordings", "Seconds", "Times converting"],
                against(convert, dict.fromkeys(questions, BIG_GOAL), build, database))
    remove(pieces)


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
    for table in (reports, check, stacks, big_machine, many_recordings):
        table(*directories())
    script(*directories())
