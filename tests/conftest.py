"""Keeps tests apart. With PCONV_STRICT_SKIPS=1, as in CI, a skip fails unless it is expected."""

import os
import tempfile

import pytest

# What CI cannot install, or leaves to another run. Anything else means that a tool went missing.
EXPECTED_SKIPS = (
    "sanitizers need more memory and time",
    "the browser runs no C",
    "make test-survive runs it",
    "speedscope is not installed",
    "this machine has a PMU",
    "this user cannot load and see a compiled BPF program",
    "this kernel throttles a group as a whole",
    "this file system renumbers inodes",
)


@pytest.fixture(autouse=True)
def own_cache(monkeypatch):
    with tempfile.TemporaryDirectory(prefix="pconv-names-") as directory:
        monkeypatch.setenv("XDG_CACHE_HOME", directory)
        yield


def fail_unexpected_skip(report):
    if os.environ.get("PCONV_STRICT_SKIPS") == "1" and report.skipped:
        reason = report.longrepr[2] if isinstance(report.longrepr, tuple) else "expected to fail"
        if not any(expected in reason for expected in EXPECTED_SKIPS):
            report.outcome, report.longrepr = "failed", f"unexpected skip: {reason}"


@pytest.hookimpl(hookwrapper=True)
def pytest_runtest_makereport():
    fail_unexpected_skip((yield).get_result())


@pytest.hookimpl(hookwrapper=True)
def pytest_make_collect_report():
    fail_unexpected_skip((yield).get_result())
