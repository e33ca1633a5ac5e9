"""Stored totals, walked stacks and --show-sql all give what a plain model of the samples gives."""

import json
import lzma
import random
from collections import Counter, namedtuple

import pytest

from harness import ROOT, pconv, pconv_json, run
from profiles import Kernel
from workloads import require

NAMES = ["a", "b", "c", "d", "mod_e", "mod_f"]
THREADS = {10: (10, "one"), 11: (10, "two"), 20: (20, "two")}
START = 5_000_000
Sample = namedtuple("Sample", "is_group time tid cpu stack weight")

FILTERS = {
    "": lambda s: True,
    "--comm two": lambda s: THREADS[s.tid][1] == "two",
    "--pid 10 --tid 11-20": lambda s: s.tid == 11,
    "--cpu 1 --cpu 3-9": lambda s: s.cpu in (1, 3),
    "--recording 1 --cpu 0,2": lambda s: s.is_group and s.cpu in (0, 2),
    "--recording 2 --from 50us": lambda s: not s.is_group and s.time >= START + 50_000,
    "--focus ^[ab]$ --ignore mod_f": lambda s: {"a", "b"} & {*s.stack} and "mod_f" not in s.stack,
    "--ignore ^c --in-dso [mod]": lambda s: "c" not in s.stack and "mod_" in s.stack[0],
    "--mode kernel --focus _e --focus _f": lambda s: {"mod_e", "mod_f"} & {*s.stack},
    "--from 20us --to @0.00515 --comm one":
        lambda s: START + 20_000 <= s.time < 5_150_000 and s.tid == 10,
}


def make_recording(database, seed, is_group):
    """Plain samples carry their CPU. A group's leave it to the stream, and weigh the member."""
    rng, kernel = random.Random(seed), Kernel(*NAMES)
    ids = [",".join(f"{first + cpu}@{cpu}" for cpu in range(4)) for first in (100, 200)]
    shape = "fields=callchain,-cpu read=id,group" if is_group else "fields=callchain"
    events = [f"event name=other ids={ids[0]} {shape}",
              f"event name=wanted config=1 ids={ids[1]} {shape} {'member' * is_group}"]
    records = [f"comm pid={pid} tid={tid} name={comm}" for tid, (pid, comm) in THREADS.items()]
    samples, counts = [], Counter()
    for i in range(200):
        s = Sample(is_group, START + 1000 * i, rng.choice([*THREADS]), rng.randrange(4),
                   rng.choices(NAMES, k=rng.randint(1, 7)), rng.randrange(not is_group, 9))
        line = (f"sample time={s.time} pid={THREADS[s.tid][0]} tid={s.tid} cpu={s.cpu} "
                + kernel.stack(*s.stack))
        counts[s.cpu] += s.weight
        if is_group:
            records.append(f"{line} id={100 + s.cpu} "
                           f"values={i + 1}@{100 + s.cpu},{counts[s.cpu]}@{200 + s.cpu}")
        else:
            records += [f"{line} id={first + s.cpu} period={s.weight}" for first in (100, 200)]
        samples += [s] * bool(s.weight)
    kernel.convert(database, events, records, "--append")
    return samples


@pytest.fixture(scope="module")
def profile(tmp_path_factory):
    """A database of a group's recording and a plain one, and the samples of each."""
    database = tmp_path_factory.mktemp("routes") / "profile.db"
    return database, [make_recording(database, seed, seed == 1) for seed in (1, 2)]


def dso_of(name):
    return "[mod]" if name.startswith("mod_") else "[kernel.kallsyms]"


def calls(s):
    return zip(s.stack[1:], s.stack)


# A command, its key and weight columns, and the keys that a sample adds its weight to.
QUESTIONS = [
    (["top"], "function", "self", lambda s: s.stack[:1]),
    (["top"], "function", "total", lambda s: s.stack),
    (["top", "--by", "dso"], "dso", "self", lambda s: [dso_of(s.stack[0])]),
    (["top", "--by", "dso"], "dso", "total", lambda s: map(dso_of, s.stack)),
    (["top", "--by", "comm"], "comm", "self", lambda s: [THREADS[s.tid][1]]),
    (["top", "--by", "thread"], "tid", "self", lambda s: [s.tid]),
    (["top", "--by", "cpu"], "cpu", "self", lambda s: [s.cpu]),
    (["lines"], "function", "self", lambda s: s.stack[:1]),
    (["callers", "a"], "function", "total", lambda s: [up for up, down in calls(s) if down == "a"]),
    (["callees", "a"], "function", "total", lambda s: [down for up, down in calls(s) if up == "a"]),
    (["timeline", "--bucket", "30us"], "start_ns", "weight",
     lambda s: [(s.time - START) // 30_000 * 30_000]),
]


@pytest.mark.parametrize("flags", FILTERS)
def test_reports_match_the_model(profile, flags):
    database, recordings = profile
    chosen = [sample for samples in recordings for sample in samples if FILTERS[flags](sample)]
    for (command, *words), key, column, keys_of in QUESTIONS:
        expected, got = Counter(), Counter()
        for sample in chosen:
            expected.update(dict.fromkeys(keys_of(sample), sample.weight))
        for row in pconv_json(command, database, *words, "-e", "wanted", *flags.split()):
            got[row[key]] += row[column]
            if command != "timeline":
                assert row[f"{column}_percent"] == pytest.approx(
                    100 * row[column] / sum(sample.weight for sample in chosen))
        assert expected and +got == expected, (command, words, column)


@pytest.mark.parametrize("flags", ["", "--comm two --limit 3", "--cpu 1 --from 20us"])
def test_the_shown_sql_gives_the_same_rows_in_the_shell(profile, flags):
    require("sqlite3")
    database = profile[0]
    commands = {tuple(words) for words, *_ in QUESTIONS} | {("diff", database)}
    for command, *words in commands:
        line = [command, database, *words, "-e", "wanted", *flags.split()]
        shell = run("sqlite3", "-bail", "-json", database, pconv(*line, "--show-sql").stdout)
        assert json.loads(shell.stdout) == [pytest.approx(row) for row in pconv_json(*line)], line


@pytest.mark.parametrize("words", [["top"], ["callers", "a"], ["callees", "a"], ["diff"]])
def test_unfiltered_reports_read_only_stored_totals(profile, words):
    database = profile[0]
    sql = pconv(words[0], database, *(words[1:] or [database] * (words == ["diff"])),
                "--show-sql").stdout
    assert "function_profile" in sql and "stack_id" not in sql


@pytest.mark.parametrize("words, view", [(["lines"], "line_profile"),
                                         (["top", "--by", "dso"], "dso_profile"),
                                         (["top", "--by", "thread"], "task_profile")])
def test_a_rollup_that_the_first_release_lacks_is_worked_out(profile, tmp_path, words, view):
    old = tmp_path / "old.db"
    old.write_bytes(lzma.decompress((ROOT / "tests/fixtures/schema1/all.db.xz").read_bytes()))
    assert view in pconv(words[0], profile[0], *words[1:], "--show-sql").stdout
    for is_appended in (False, True):
        if is_appended:
            pconv("convert", ROOT / "samples/lost-6.1.data", "-o", old, "--append")
        rows = pconv_json(words[0], old, *words[1:], "--recording", 1, "--limit", 0)
        assert sum(row["self"] for row in rows) == sum(
            row["self"] for row in pconv_json("top", old, "--recording", 1, "--limit", 0)) > 0


def test_the_shown_sql_runs_on_a_database_of_the_first_release(tmp_path):
    require("sqlite3")
    database = tmp_path / "old.db"
    database.write_bytes(lzma.decompress((ROOT / "tests/fixtures/schema1/all.db.xz").read_bytes()))
    for command, *words in (["top", "--from", "1ms"], ["offcpu"], ["diff", database]):
        line = [command, database, *words]
        shell = run("sqlite3", "-bail", "-json", database, input=pconv(*line, "--show-sql").stdout)
        rows = pconv_json(*line)
        assert rows and json.loads(shell.stdout) == [pytest.approx(row) for row in rows], line
