"""What every end-to-end test needs: the program, the samples, and a way to ask a database."""

import atexit
import json
import os
import shutil
import signal
import sqlite3
import subprocess
import tempfile
from contextlib import closing
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
BUILD = Path(os.environ.get("PCONV_BUILD", ROOT / "build"))
PCONV = BUILD / "pconv"
SAMPLES = ROOT / "samples"
AUDITED = ROOT / "tests" / "fixtures" / "audited"
IS_SANITIZED = BUILD.name in ("asan", "tsan")

# A sanitizer's report must not pass for one of pconv's own exit codes.
os.environ.setdefault("ASAN_OPTIONS", "exitcode=99")
os.environ.setdefault("UBSAN_OPTIONS", "exitcode=99:print_stacktrace=1")

# Recorders keep binaries in this cache, which is otherwise the user's own ~/.debug.
os.environ["PERF_BUILDID_DIR"] = tempfile.mkdtemp(prefix="pconv-cache-")
atexit.register(shutil.rmtree, os.environ["PERF_BUILDID_DIR"], ignore_errors=True)

# pconv keeps names in this one. It serves fixtures; conftest.py gives each test another.
os.environ["XDG_CACHE_HOME"] = tempfile.mkdtemp(prefix="pconv-names-")
os.environ.setdefault("GOCACHE", os.environ["XDG_CACHE_HOME"] + "/go")
atexit.register(shutil.rmtree, os.environ["XDG_CACHE_HOME"], ignore_errors=True)

# A shell's background job ignores SIGINT, and pconv would inherit that.
signal.signal(signal.SIGINT, signal.default_int_handler)


def run(*command, status=0, **options):
    """Runs a command and checks its exit status, unless `status` is None."""
    options.setdefault("timeout", 120)
    if options.setdefault("text", True):
        options.setdefault("errors", "backslashreplace")
    if "input" not in options:
        options.setdefault("stdin", subprocess.DEVNULL)
    done = subprocess.run([str(word) for word in command], capture_output=True, **options)
    assert status is None or done.returncode == status, (command, done.returncode, done.stderr)
    return done


def pconv(*words, **options):
    return run(PCONV, *words, **options)


def pconv_json(*words, **options):
    return json.loads(pconv(*words, "--format", "json", **options).stdout)


def tool(name, *words, **options):
    """Runs the program built from tests/tools/NAME.c."""
    return run(BUILD / "tests" / "tools" / name, *words, **options)


def convert(recording, database, *flags):
    pconv("convert", recording, "-o", database, *flags)
    return database


def query(database, sql, *parameters):
    with closing(sqlite3.connect(database)) as db:
        return db.execute(sql, parameters).fetchall()


def one(database, sql, *parameters):
    """The single value that a query gives."""
    [[value]] = query(database, sql, *parameters)
    return value


def synthesize(directory, script, *flags, form=()):
    """The database of a recording made from a script (see tools/synth.c)."""
    tool("synth", *form, directory / "made.data", input=script)
    return convert(directory / "made.data", directory / "made.db", "--force", *flags)
