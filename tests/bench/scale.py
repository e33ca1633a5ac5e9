"""How time and memory grow with the number of samples."""

import sqlite3
import sys
from collections.abc import Callable, Iterator
from contextlib import closing
from pathlib import Path

from lengthen import Recording
from measure import Command, compare, conversion, directories, print_table, remove, run_once

TO_20_MILLION = 40


def require_samples(database: Path, expected: int) -> None:
    with closing(sqlite3.connect(database)) as db:
        found, = db.execute("SELECT samples FROM recording").fetchone()
    if found != expected:
        sys.exit(f"{database} has {found} samples, not {expected}")


def tenfold(build: Path, folder: Path) -> Iterator[list[str]]:
    database = folder / "long.db"
    for name in ["flat", "stacks", "dwarf"]:
        short = folder / f"{name}.data"
        long = Recording(short).write_file(folder / "long.data", 10)
        costs = compare({"short": conversion(build, short, database),
                         "long": conversion(build, long, database)})
        remove(long)
        yield [name, f"{costs['long'].seconds / costs['short'].seconds:.1f}",
               f"{costs['short'].peak_mib:.0f}", f"{costs['long'].peak_mib:.0f}"]
    remove(database)


def varied(build: Path, folder: Path) -> Iterator[list[str]]:
    """Two real recordings, of a program that seldom repeats a stack."""
    databases = {name: folder / f"varied-{name}.db" for name in ["short", "long"]}
    costs = compare({name: conversion(build, database.with_suffix(".data"), database)
                     for name, database in databases.items()})
    for name, database in databases.items():
        with closing(sqlite3.connect(database)) as db:
            counts = db.execute("SELECT samples, (SELECT count(*) FROM stack) FROM recording")
            yield [*(f"{count:,}" for count in counts.fetchone()),
                   f"{costs[name].seconds:.2f}", f"{costs[name].peak_mib:.0f}"]
        remove(database)


def twenty_million(build: Path, folder: Path) -> Iterator[list[str]]:
    database, long = folder / "long.db", folder / "long.data"
    piped = Command([build / "pconv", "convert", "-", "-o", database], database, piped_from=long)
    for keeps_rounds in [True, False]:
        recording = Recording(folder / "flat.data", keeps_rounds)
        forms: dict[str, Callable[[Path, int], Path]] = {
            "file": recording.write_file, "pipe": recording.write_pipe,
            "directory": recording.write_directory}
        for form, write in forms.items():
            if form == "directory" and keeps_rounds:
                continue  # perf writes none there
            write(long, TO_20_MILLION)
            cost = run_once(piped if form == "pipe" else conversion(build, long, database))
            remove(long)
            require_samples(database, len(recording.time_words) * TO_20_MILLION)
            yield [f"{form}, {'with' if keeps_rounds else 'no'} round markers",
                   f"{cost.seconds:.1f}", f"{cost.peak_mib:.0f}"]
    remove(database)


def main() -> None:
    build, folder = directories()
    print_table(["Ten times the samples", "Time grows", "MiB before", "MiB after"],
                list(tenfold(build, folder)))
    print_table(["Samples", "Stack rows", "Seconds", "Peak MiB"], list(varied(build, folder)))
    print_table(["20 million flat samples", "Seconds", "Peak MiB"],
                list(twenty_million(build, folder)))


if __name__ == "__main__":
    main()
