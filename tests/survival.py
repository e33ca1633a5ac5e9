"""What the tests of damage, limits, interruption and hostile text share."""

import os
import resource
import shutil
import sqlite3
import subprocess
from contextlib import closing

import pytest
from harness import IS_SANITIZED, PCONV, pconv, query, run
from workloads import build

# `make test-survive` tries every case, where `make test` tries a seeded few.
IS_EXHAUSTIVE = bool(os.environ.get("PCONV_EXHAUSTIVE"))
MIB = 2**20

needs_limits = pytest.mark.skipif(IS_SANITIZED, reason="sanitizers need more memory and time")


def some(chance, cases, count):
    cases = list(cases)
    return cases if IS_EXHAUSTIVE else chance.sample(cases, min(count, len(cases)))


def capped(seconds, mib):
    """Options for run(). CPU time, unlike a timer, does not depend on what else is running."""
    def apply():
        resource.setrlimit(resource.RLIMIT_CPU, (seconds, seconds))
        resource.setrlimit(resource.RLIMIT_AS, (mib * MIB, mib * MIB))

    # Each further arena of malloc reserves address space, by the number of cores.
    return {} if IS_SANITIZED else {"preexec_fn": apply, "timeout": 1200,
                                    "env": {**os.environ, "MALLOC_ARENA_MAX": "1"}}


def assert_sound(database):
    assert query(database, "PRAGMA integrity_check") == [("ok",)]
    assert query(database, "PRAGMA foreign_key_check") == []


def alter(database, script):
    with closing(sqlite3.connect(database)) as db:
        db.executescript(script)


def run_in_read_only(directory, *words, **options):
    # Root may write anywhere until it gives up that capability.
    as_user = ["setpriv", "--bounding-set=-dac_override"] if os.geteuid() == 0 else []
    if as_user and not (shutil.which("setpriv") and subprocess.call([*as_user, "true"]) == 0):
        pytest.skip("root cannot drop its capabilities here")
    directory.chmod(0o555)
    try:
        return run(*as_user, PCONV, *words, **options)
    finally:
        directory.chmod(0o755)


def names_of(database, kind):
    rows = query(database, "SELECT name FROM sqlite_master WHERE type = ?", kind)
    return [name for name, in rows]


def questions(source, scratch, function="hot", ratio="instructions/cycles"):
    """A call of each command that reads a database: those that print rows, and the exports."""
    rows = [["sql", source, "SELECT * FROM sample JOIN stack_frame USING (stack_id)"],
            *([name, source] for name in ("check", "top", "lines", "timeline", "offcpu")),
            ["top", source, "--cpu", "0-9"], ["top", source, "--by", "thread"],
            ["top", source, "--by", "dso"], ["callers", source, function],
            ["callees", source, function], ["ratio", source, ratio], ["diff", source, source],
            ["compare", source, "--vs", source]]
    exports = [["export", source, "--to", form, "-o", scratch / form]
               for form in ("folded", "pprof", "html", "fleet")]
    return rows, exports


def build_faults(directory):
    """Gives a pconv() that takes the settings of programs/faults.c."""
    library = build("faults.c", directory / "faults.so", "-shared", "-fPIC")

    def run_with(*words, fault="", step=0, file="", **options):
        return pconv(*words, **options, env={
            **os.environ, "LD_PRELOAD": str(library), "FAULT": str(fault),
            "FAULT_STEP": str(step), "FAULT_FILE": str(file),
            "ASAN_OPTIONS": os.environ["ASAN_OPTIONS"] + ":verify_asan_link_order=0"})

    return run_with
