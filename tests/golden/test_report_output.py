"""Each report on recordings that perf made. PCONV_UPDATE_GOLDEN=1 rewrites the expected text."""

import os
from pathlib import Path

import pytest
from harness import SAMPLES, pconv

GOLDEN = Path(__file__).parent / "reports"
STACKS = "callgraph-fp-6.1.data"
RUNS = [" ".join(f"stat-{side}-run{n}-6.1.data" for n in (1, 2, 3)) for side in ("base", "more")]

COMMAND_LINES = {
    "top": [STACKS, f"{STACKS} --by dso --sort total", "group-throttled-6.1.data -e cpu-clock#2",
            "cpu1-offline-6.1.data --by cpu", "throttled-inherit-6.1.data --by thread",
            "lost-healthy-6.1.data --by comm"],
    "lines": [STACKS, "plain-6.1.data cold"],
    "callers": [f"{STACKS} hot", f"{STACKS} spin --from 100ms --to 0.2"],
    "callees": [f"{STACKS} spin"],
    "timeline": ["lost-6.1.data", "throttled-sleepy-6.1.data --bucket 100ms"],
    "ratio": ["hw-ipc-throttled-arm64-6.1.data instructions/cycles",
              "group-healthy-mixed-6.1.data page-faults/task-clock --limit 4"],
    "offcpu": ["offcpu-6.1.data", "switch-events-6.1.data"],
    "diff": ["plain-6.1.data zstd-6.1.data", "plain-6.1.data zstd-6.1.data --normalize"],
    "compare": [" --vs ".join(RUNS), "stat-same-1-6.1.data --vs stat-slower-6.1.data"],
}


@pytest.mark.parametrize("command", COMMAND_LINES)
def test_report(command):
    lines = COMMAND_LINES[command]
    text = ""
    for line in [*lines, f"{lines[0]} --format csv --limit 3"]:
        done = pconv(command, *line.split(), "--symfs", "symfs", cwd=SAMPLES,
                     status=command == "compare")
        text += f"$ pconv {command} {line}\n{done.stdout}\n"
    golden = GOLDEN / f"{command}.txt"
    if os.environ.get("PCONV_UPDATE_GOLDEN") == "1":
        golden.write_text(text)
    assert text.splitlines() == golden.read_text().splitlines()
