"""Names for what the running kernel had loaded before pconv record began."""

import re
import subprocess
from pathlib import Path

import pytest

from harness import convert, one, pconv, query, tool
from recording import PATIENCE, database_of, need, recorder, running
from workloads import LOAD_ADDRESS, build

DOUBTS = "SELECT reason FROM dso WHERE name = '[kernel.kallsyms]'"


def kallsyms():
    need("-e", "cpu-clock:k")
    text = Path("/proc/kallsyms").read_text()
    if re.search(r"^0+ T _stext$", text, re.M):
        pytest.skip("/proc/kallsyms hides its addresses")
    return text


def test_the_kernels_own_kallsyms_raises_no_doubt(tmp_path):
    listed, recording = tmp_path / "kallsyms", tmp_path / "perf.data"
    listed.write_text(kallsyms())
    pconv("record", "-o", recording, "-e", "cpu-clock:k", "-c", 100000, "--",
          "dd", "if=/dev/zero", "of=/dev/null", "bs=1M", "count=200")
    assert query(convert(recording, tmp_path / "db", "--kallsyms", listed), DOUBTS) == [(None,)]


def test_the_bound_that_stands_for_an_unknown_size_raises_no_doubt(tmp_path):
    start, listed = 0xFFFFFFFF81000000, tmp_path / "kallsyms"
    listed.write_text(f"{start:x} T _text\n{start + 0x300:x} T _etext\n")
    tool("synth", tmp_path / "data", input=f"""event name=cpu-clock
        mmap old mode=kernel pid=-1 start={start} size={256 << 20} pgoff={start} \
            path=[kernel.kallsyms]_text
        sample pid=1 time=1 mode=kernel ip={start}""")
    database = convert(tmp_path / "data", tmp_path / "db", "--kallsyms", listed)
    assert query(database, DOUBTS) == [(None,)]


def test_a_bpf_program_that_was_loaded_earlier_has_its_name(tmp_path):
    kallsyms()
    with running(build("bpf_spin.c", tmp_path / "spin"), stdout=subprocess.PIPE) as spin:
        is_loaded = spin.stdout.readline() == "loaded\n"
        listed = re.findall(r"bpf_prog_\w+_spin_for_a_good_while", kallsyms())
        if not is_loaded or not listed:
            pytest.skip("this user cannot load and see a compiled BPF program")
        with recorder(tmp_path / "perf.data", "-e", "cpu-clock", "-p", spin.pid) as recording:
            spin.communicate("\n", PATIENCE)
            assert recording.wait(PATIENCE) == 0
    assert (listed[0],) in query(database_of(tmp_path / "perf.data"), "SELECT function FROM sample")


@pytest.mark.parametrize("start, is_named", [(LOAD_ADDRESS, True), (0xF7F00000, False)])
def test_a_32_bit_program_does_not_get_the_64_bit_vdso(demo, tmp_path, start, is_named):
    pconv("record", "-o", tmp_path / "own.data", "--", demo, "spin", 1)
    dump = pconv("dump", tmp_path / "own.data").stdout
    [own] = set(re.findall(r"\b[0-9a-f]{40}\b", "".join(re.findall(r".*\[vdso\].*", dump))))
    tool("synth", tmp_path / "data", input=f"""event name=cpu-clock
        mmap pid=1 start={start} size=0x2000 path=[vdso] build_id={own}
        sample pid=1 time=1 mode=user ip={start + 0x800}""")
    source = one(database_of(tmp_path / "data"), "SELECT source FROM dso WHERE name = '[vdso]'")
    assert (source is not None) == is_named
