"""Runs pconv record and pconv stat on real software events."""

import functools
import os
import re
import subprocess
import time
from contextlib import contextmanager

import pytest

from harness import PCONV, convert, pconv
from workloads import perf, require

PATIENCE = 30  # seconds: only a hang takes this long


@functools.cache
def refusal(*flags):
    done = pconv("record", "-o", os.devnull, *flags, "--", "true", status=None)
    is_machine = any(word in done.stderr for word in ("paranoid", "tracefs", "CONFIG_PERF_EVENTS"))
    assert done.returncode == 0 or is_machine, done.stderr
    return done.stderr.strip() if done.returncode else None


def need(*flags):
    """Skips unless this machine lets this user record with these flags."""
    if reason := refusal(*flags):
        pytest.skip(reason)


def database_of(recording):
    return convert(recording, recording.with_suffix(".db"), "--force")


def perfs_samples(recording):
    require("perf")
    lines = perf("script", "-i", recording, "-G", "--ns", "-F", "tid,cpu,time,ip").stdout
    pattern = r"(\d+) +\[(\d+)\] +(\d+)\.(\d+): +(\w+)"
    return sorted(
        (int(tid), int(cpu), int(seconds + ns), int(ip, 16))
        for tid, cpu, seconds, ns, ip in re.findall(pattern, lines)
    )


def record(directory, *words, **options):
    """Gives the database of the recording, and what the recorder said."""
    done = pconv("record", "-o", directory / "perf.data", *words, **options)
    return database_of(directory / "perf.data"), done.stderr


@contextmanager
def running(*command, **options):
    """A process that is killed, if need be, when the block ends."""
    options = {"stdin": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True, **options}
    with subprocess.Popen([str(word) for word in command], **options) as process:
        try:
            yield process
        finally:
            process.kill()


@contextmanager
def recorder(output, *words, **options):
    """A pconv record that has begun to record."""
    with running(PCONV, "record", "-o", output, *words, **options) as process:
        wait_until(lambda: output.exists() or process.poll() is not None)
        yield process


def wait_until(is_true):
    deadline = time.monotonic() + PATIENCE
    while not is_true():
        assert time.monotonic() < deadline
        time.sleep(0.005)
