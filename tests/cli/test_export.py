"""Folded stacks, and where any export goes."""

import html
import os
import pty
import random
import re
import shutil
import sqlite3
import subprocess
from collections import Counter
from contextlib import closing
from pathlib import Path

import pytest

from export_cases import (MARKUP, NAMED, awkward_weights, named_weights, synthesized,
                          with_awkward_names, with_stacks)
from harness import PCONV, SAMPLES, convert, one, pconv, run
from survival import alter

CALLS = SAMPLES / "callgraph-fp-6.1.data"
IPC = SAMPLES / "hw-ipc-throttled-arm64-6.1.data"
FORMATS = ["folded", "pprof", "html", "perfetto", "firefox"]


def folded(source, *flags):
    lines = pconv("export", source, "--to", "folded", *flags).stdout.split("\n")[:-1]
    stacks = {tuple(line.rpartition(" ")[0].split(";")): int(line.split()[-1]) for line in lines}
    assert len(stacks) == len(lines)
    return stacks


def unfolded(name):
    """Undoes only the escapes that the folded format adds to the database's."""
    return re.sub(r"\\x(3b|20|23)", lambda escape: chr(int(escape[1], 16)), name)


def flamegraph_boxes(database):
    """The weight that flamegraph.pl shows for each name."""
    script = shutil.which("flamegraph.pl") or "/usr/share/perl5/Devel/NYTProf/flamegraph.pl"
    if not Path(script).exists():
        pytest.skip("flamegraph.pl is not installed (Debian: libdevel-nytprof-perl)")
    drawn = run("perl", script, input=pconv("export", database, "--to", "folded").stdout)
    assert drawn.stderr == ""
    boxes = Counter()
    for name, weight in re.findall(r"<title>(.*?) \(([\d,]+) samples, [\d.]+%\)</", drawn.stdout):
        boxes[unfolded(html.unescape(name))] += int(weight.replace(",", ""))
    return boxes


def test_folded_weighs_what_perf_counted():
    stacks = folded(CALLS, *NAMED)
    assert sum(stacks.values()) == 201 * 2_000_000
    assert {(s[0], *s[-3:]): w for s, w in stacks.items() if s[-1] in ("hot", "cold")} == {
        ("demo", "main", "spin", "hot"): 149 * 2_000_000,
        ("demo", "main", "spin", "cold"): 47 * 2_000_000,
    }


def test_code_without_a_name_is_called_after_its_binary():
    assert set(folded(SAMPLES / "plain-6.1.data", "--no-symbols")) == {
        ("demo", "[demo]"), ("demo", "[kernel.kallsyms]")}


@pytest.mark.parametrize("seed", range(3))
def test_random_stacks_come_back_merged_and_sorted(tmp_path, seed):
    chance = random.Random(seed)
    stacks = [(chance.choices("abcd", k=chance.randint(1, 6)), chance.randint(1, 1 << 40))
              for _ in range(300)]
    expected = Counter()
    for stack, period in stacks:
        expected[("app", *stack)] += period
    assert list(folded(with_stacks(tmp_path, stacks)).items()) == sorted(expected.items())


def test_a_member_weighs_its_own_counts_and_the_fault_is_said():
    assert sum(folded(IPC).values()) == 97_600_858
    assert sum(folded(IPC, "--event", "instructions").values()) == 240_544_165
    said = pconv("export", IPC, "--to", "folded").stderr
    assert "showing cycles" in said and "group-divergence" in said


def test_filters_split_the_weight():
    early, late = (sum(folded(CALLS, bound, "100ms").values()) for bound in ("--until", "--from"))
    assert 0 < early < late and early + late == 201 * 2_000_000
    done = pconv("export", CALLS, "--to", "folded", "--comm", "absent")
    assert done.stdout == "" and "nothing passes the filters" in done.stderr


def test_recordings_add_up_unless_one_is_picked(tmp_path):
    both = tmp_path / "both.db"
    pconv("convert", CALLS, SAMPLES / "plain-6.1.data", "-o", both, *NAMED)
    assert sum(folded(both).values()) == (402 + 135) * 1_000_000
    assert folded(both, "--recording", CALLS.name) == folded(CALLS, *NAMED)


def test_a_sample_without_thread_or_address_still_counts(tmp_path):
    database = synthesized(tmp_path, ["event name=ticks fields=-ip,-tid", "sample period=5"])
    assert folded(database) == {("[unknown]", "[unknown]"): 5}


def test_an_awkward_name_stays_one_frame(tmp_path):
    stacks = folded(with_awkward_names(tmp_path))
    assert {stack[:-1] for stack in stacks} == {(MARKUP, "main")}
    assert {unfolded(stack[-1]): weight for stack, weight in stacks.items()} == awkward_weights()


def test_a_line_separator_is_escaped_for_speedscope(tmp_path):
    assert folded(with_stacks(tmp_path, [(["a\u2028b"], 1)])) == {("app", r"a\xe2\x80\xa8b"): 1}


def test_flamegraph_pl_shows_the_same_totals(tmp_path):
    database = convert(CALLS, tmp_path / "calls.db", *NAMED)
    boxes = flamegraph_boxes(database)
    assert boxes["all"] == one(database, "SELECT sum(period) FROM sample")
    for name, (_, total) in named_weights(database).items():
        assert boxes[name] == total


def test_flamegraph_pl_keeps_awkward_names(tmp_path):
    def rounded(weights):  # some versions of the script draw <> as ()
        return {name.translate(str.maketrans("<>", "()")): w for name, w in weights.items()}

    weights = Counter(awkward_weights())
    weights.update(dict.fromkeys(["all", MARKUP, "main"], weights.total()))
    assert rounded(flamegraph_boxes(with_awkward_names(tmp_path))) == rounded(weights)


@pytest.mark.parametrize("form", FORMATS)
def test_weights_that_overflow_are_said(tmp_path, form):
    database = with_stacks(tmp_path, [([name], 1) for name in "abc"])
    # As an older pconv could have left it.
    alter(database, "UPDATE _sample SET period = 1 << 62; UPDATE _profile SET period = 1 << 62")
    assert "cut off" in pconv("export", database, "--to", form).stderr


@pytest.mark.parametrize("form", FORMATS)
def test_a_file_holds_what_standard_output_gets(tmp_path, form):
    database = convert(IPC, tmp_path / "ipc.db")
    (tmp_path / "out").write_text("an older export")
    pconv("export", database, "--to", form.upper(), "-o", tmp_path / "out")
    for flags in ([], ["-o", "-"]):
        piped = pconv("export", database, "--to", form, *flags, text=False).stdout
        assert piped == (tmp_path / "out").read_bytes()


@pytest.mark.parametrize("form", FORMATS)
def test_a_full_disk_is_an_error(form):
    said = pconv("export", CALLS, "--to", form, "-o", "/dev/full", status=2).stderr
    assert "error: cannot write /dev/full: No space left" in said


@pytest.mark.parametrize("target, cause", [
    ("in.data", "is an input"), ("link", "is an input"), ("other.data", "is a recording"),
    ("other.db", "is a database"), (".", "is a directory"), ("absent/out", "cannot write"),
])
def test_what_matters_is_never_overwritten(tmp_path, target, cause):
    shutil.copy(CALLS, tmp_path / "in.data")
    convert(shutil.copy(IPC, tmp_path / "other.data"), tmp_path / "other.db")
    (tmp_path / "link").symlink_to("in.data")
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    done = pconv("export", "in.data", "--to", "html", "-o", target, cwd=tmp_path, status=2)
    assert cause in done.stderr
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before


def test_a_failure_leaves_the_older_export(tmp_path):
    (tmp_path / "out").write_text("older")
    done = pconv("export", CALLS, "--to", "html", "-e", "tick", "-o", tmp_path / "out", status=2)
    assert "no event 'tick'" in done.stderr
    assert [path.read_text() for path in tmp_path.iterdir()] == ["older"]


@pytest.mark.parametrize("mode", [0o600, 0o644])
def test_an_export_is_as_private_as_its_source(tmp_path, mode):
    source = Path(shutil.copy(CALLS, tmp_path))
    source.chmod(mode)
    pconv("export", source, "--to", "html", "-o", tmp_path / "page", umask=0o022)
    pconv("export", source, "--to", "fleet", "-o", tmp_path / "fleet", umask=0o022)
    files = [tmp_path / "page", *(tmp_path / "fleet").glob("*/*.csv.gz")]
    assert len(files) > 1 and {path.stat().st_mode & 0o777 for path in files} == {mode}


def test_binary_is_refused_on_a_terminal():
    controller, terminal = pty.openpty()
    done = subprocess.run([PCONV, "export", CALLS, "--to", "pprof"], stdout=terminal,
                          stderr=subprocess.PIPE, text=True, timeout=60)
    os.close(terminal)
    os.close(controller)
    assert done.returncode == 2 and "add -o" in done.stderr


@pytest.mark.parametrize("flags, cause", [
    ([], "--to folded|pprof|html|fleet"),
    (["--to", "svg"], "svg"),
    (["--to", "fleet"], "-o DIR"),
    (["--to", "fleet", "-o", "out", "--pid", "1"], "leave out --pid 1"),
    (["--to", "fleet", "-o", "out", "-e", "cycles"], "leave out --event"),
    (["--to", "html", "--label", "a=b"], "--recording KEY=VALUE"),
])
def test_a_wrong_command_line_says_what_to_do(tmp_path, flags, cause):
    assert cause in pconv("export", CALLS, *flags, cwd=tmp_path, status=2).stderr
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("form", FORMATS)
def test_a_cycle_among_stacks_is_refused(tmp_path, form):
    database = with_stacks(tmp_path, [(["a", "b", "c"], 1)])
    with closing(sqlite3.connect(database)) as db, db:
        db.execute("UPDATE _stack SET parent_id = id WHERE depth = 1")
    assert "stacks are damaged" in pconv("export", database, "--to", form, status=2).stderr
