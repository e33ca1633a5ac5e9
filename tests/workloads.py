"""Builds small programs, and records them with perf or makes up recordings of them."""

import functools
import os
import re
import shutil
import tempfile

import pytest

from harness import ROOT, convert, query, run, tool

PROGRAMS = ROOT / "tests" / "programs"
COMPILERS = {".c": "gcc", ".cc": "g++", ".rs": "rustc"}
LOAD_ADDRESS = 0x7F0000000000


def require(*programs):
    for program in programs:
        if not shutil.which(program):
            pytest.skip(f"{program} is not installed")


def build(source, output, *flags, compiler=None):
    """Compiles `source`, a path or a name in tests/programs, with debug information."""
    source = PROGRAMS / source
    compiler = compiler or COMPILERS[source.suffix]
    require(compiler)
    output.parent.mkdir(parents=True, exist_ok=True)
    optimise = "-Copt-level=1" if source.suffix == ".rs" else "-O2"
    run(compiler, optimise, "-g", source, "-o", output, *flags, cwd=output.parent)
    return output


def perf(*words, **options):
    """Runs perf without the user's configuration or debuginfod servers."""
    environment = {**os.environ, "PERF_CONFIG": os.devnull, "DEBUGINFOD_URLS": "", "LC_ALL": "C"}
    return run("perf", *words, env=environment, **options)


@functools.cache
def _can_record():
    with tempfile.TemporaryDirectory() as directory:
        words = ["record", "-NB", "--no-bpf-event", "-e", "cpu-clock:u", "-o", f"{directory}/data"]
        return perf(*words, "true", status=None).returncode == 0


def record(output, command, *flags, event="cpu-clock:u", cache=None):
    """Samples `command` with perf. Binaries are copied only into a `cache` that is given."""
    require("perf")
    if not _can_record():
        pytest.skip("perf record fails here: perf_event_open is missing or forbidden")
    start = ["--buildid-dir", cache, "record"] if cache else ["record", "-N"]
    perf(*start, "--no-bpf-event", "-e", event, "-c", 250000, "-o", output, *flags, "--", *command)
    return output


def build_id(binary):
    return re.search(r"Build ID: (\w+)", run("readelf", "-n", binary).stdout)[1]


def functions(binary, *flags):
    """The address and size of each function, by its linkage name."""
    rows = (line.split() for line in run("nm", "-S", *flags, binary).stdout.splitlines())
    return {r[3]: (int(r[0], 16), int(r[1], 16)) for r in rows if len(r) == 4 and r[2] in "tTW"}


def file_offsets(binary, addresses):
    """Where the code at each link-time address lies in the file."""
    headers = run("readelf", "-lW", binary).stdout
    pattern = r"LOAD +(0x\w+) (0x\w+) 0x\w+ (0x\w+)"
    segments = [[int(field, 16) for field in row] for row in re.findall(pattern, headers)]
    return [
        next(offset + a - start for offset, start, size in segments if start <= a < start + size)
        for a in addresses
    ]


def synthesize(output, path, offsets, mapping="", machine="", pid=0x7FFFFFF0):
    """A recording with one sample, in order, at each file offset of the binary at `path`.

    `mapping` and `machine` are more words for those lines of the script (see tools/synth.c).
    """
    lines = [
        f"machine {machine}",
        "event name=cpu-clock",
        f'mmap pid={pid} time=1 start={LOAD_ADDRESS} size={1 << 32} path="{path}" {mapping}',
        *(
            f"sample pid={pid} time={2 + i} mode=user ip={LOAD_ADDRESS + offset}"
            for i, offset in enumerate(offsets)
        ),
    ]
    tool("synth", output, input="\n".join(lines) + "\n")
    return output


def frames_at(binary, addresses, directory, *flags):
    """pconv's frames for each link-time address: (function, file, line), innermost first."""
    offsets = file_offsets(binary, addresses)
    recording = synthesize(directory / "frames.data", binary, offsets,
                           f"build_id={build_id(binary)}")
    database = convert(recording, directory / "frames.db", "--force", *flags)
    stacks = {}
    for time, *frame in query(database, """
            SELECT s.ts, f.function, f.file, f.line
            FROM sample s JOIN stack_frame f USING (stack_id)
            ORDER BY s.ts, f.level"""):
        stacks.setdefault(time, []).append(tuple(frame))
    return list(stacks.values())
