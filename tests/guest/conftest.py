"""Gives the tests what the jobs left behind. `make test-guest` boots the guests first."""

from dataclasses import dataclass
from pathlib import Path

import pytest

from harness import BUILD, convert, pconv_json, query

GUEST = BUILD / "guest"


@dataclass
class Attempt:
    """One `try` or `record` line of a job."""

    stem: Path
    scratch: Path

    @property
    def status(self):
        return int(self.stem.with_suffix(".status").read_text())

    @property
    def said(self):
        return self.stem.with_suffix(".err").read_text()

    @property
    def printed(self):
        return self.stem.with_suffix(".out").read_text()

    @property
    def recording(self):
        return self.stem.with_suffix(".data")

    def ask(self, sql):
        database = self.scratch / f"{self.stem.name}.db"
        if not database.exists():
            convert(self.recording, database, "--symfs", GUEST / "symbols")
        return query(database, sql)

    def faults(self):
        """The checks that raise a warning or an error."""
        findings = pconv_json("check", self.recording, "--symfs", GUEST / "symbols", status=None)
        return {finding["check"] for finding in findings if finding["severity"] != "info"}


@pytest.fixture
def pmu(tmp_path):
    return lambda name: Attempt(GUEST / "pmu" / name, tmp_path)


@pytest.fixture
def cpus(tmp_path):
    return lambda name: Attempt(GUEST / "cpus" / name, tmp_path)


@pytest.fixture
def system(tmp_path):
    return lambda name: Attempt(GUEST / "system" / name, tmp_path)


@pytest.fixture
def waits(tmp_path):
    return lambda name: Attempt(GUEST / "waits" / name, tmp_path)
