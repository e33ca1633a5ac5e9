"""`pconv dump` of recordings that perf made. PCONV_UPDATE_GOLDEN=1 rewrites the expected text."""

import os
from pathlib import Path

import pytest
from harness import SAMPLES, pconv

GOLDEN = Path(__file__).parent / "dump"


@pytest.mark.parametrize("name", [
    "group-children-missed-6.1",
    "pipe-s390x-6.1",
    "pipe-tracepoint-6.1",
    "stat-cpu-subset-6.1",
    "threads-dir-6.1",
    "zstd-6.1",
])
def test_dump(name):
    done = pconv("dump", SAMPLES / f"{name}.data")
    golden = GOLDEN / f"{name}.txt"
    if os.environ.get("PCONV_UPDATE_GOLDEN") == "1":
        golden.write_text(done.stdout)
    assert done.stdout.splitlines() == golden.read_text().splitlines()
    assert not done.stderr
