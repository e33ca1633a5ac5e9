"""`pconv tree`, against a plain model, its own SQL and perf."""

import json
import random
import re
from collections import Counter

import pytest

from harness import SAMPLES, pconv, pconv_json, run
from profiles import Kernel
from workloads import build, perf, record, require

KERNEL = Kernel(*"abcd")


def convert(database, stacks):
    records = [f"sample pid=1 time={i + 1} period=10 {KERNEL.stack(*stack[::-1])}"
               for i, stack in enumerate(stacks)]
    return KERNEL.convert(database, ["event name=cycles fields=callchain"], records, "--append")


def by_path(rows):
    path, found = [], {}
    for row in rows:
        path[row["depth"]:] = [row["function"]]
        assert tuple(path) not in found
        found[tuple(path)] = row
    return found


@pytest.fixture(scope="module")
def profile(tmp_path_factory):
    """Two recordings in one database, and their stacks from the root down."""
    rng, database = random.Random(7), tmp_path_factory.mktemp("tree") / "p.db"
    stacks = ["".join(rng.choices("abcd", [5, 3, 2, 1], k=rng.randint(1, 6))) for _ in range(300)]
    convert(database, stacks[:100])
    return convert(database, stacks[100:]), stacks


@pytest.mark.parametrize("least", [0, 4])
@pytest.mark.parametrize("words", ["", "c", "--callers", "c --callers"])
def test_the_tree_and_its_sql_match_a_model(profile, words, least):
    require("sqlite3")
    database, stacks = profile
    total, own = Counter(), Counter()
    for stack in stacks:
        calls = stack[::-1] if "--" in words else stack
        start = calls.find("c") if words.startswith("c") else 0
        for end in range(start + 1, len(calls) + 1) if start >= 0 else []:
            total[tuple(calls[start:end])] += 10
            is_own = start == 0 if "--" in words else end == len(calls)
            own[tuple(calls[start:end])] += 10 * is_own
    whole = sum(weight for path, weight in total.items() if len(path) == 1)
    shown = {path for path in total if 100 * total[path] >= least * whole}
    light = total.keys() - shown
    command = ["tree", database, *words.split(), "--min-percent", str(least)]
    rows = pconv_json(*command)
    assert {path: (r["total"], r["self"], r["folded"]) for path, r in by_path(rows).items()} == {
        path: (total[path], own[path], sum(total[p] for p in light if p[:-1] == path))
        for path in shown}
    script = pconv(*command, "--show-sql").stdout
    in_shell = json.loads(run("sqlite3", "-json", database, input=script).stdout)
    assert in_shell == [pytest.approx(row) for row in rows]


def test_the_table_draws_the_heaviest_branch_first(tmp_path):
    table = pconv("tree", convert(tmp_path / "p.db", ["abd", "abcd", "abca", "abca"])).stdout
    column = table.index("function")
    assert [line[column:].split(" [")[0].rstrip() for line in table.splitlines()[1:]] == [
        "a", "b", "├─ c", "│  ├─ a", "│  └─ d", "└─ d"]


def test_callers_agree_with_perfs_folded_chains(tmp_path):
    program = build("call_shapes.c", tmp_path / "shapes", "-O0", "-g0", "-fno-omit-frame-pointer")
    recording = record(tmp_path / "perf.data", [program], "-g")
    text = perf("report", "-i", recording, "--stdio", "--no-children", "--no-inline", "-s", "sym",
                "-S", "leaf", "-g", "folded,0,callee,function,count").stdout
    theirs = Counter()
    for count, chain in re.findall(r"^(\d+) (leaf\S*)", text, re.M):
        theirs[tuple(chain.partition(";main")[0].split(";"))] += int(count)
    ours = by_path(pconv_json("tree", recording, "leaf", "--callers", "--min-percent", "0"))
    assert ours[("leaf",)]["samples"] == sum(theirs.values()) > 0
    # perf misses the caller of a sample in leaf's first or last instructions.
    [inferred] = pconv_json("sql", recording, """
        SELECT count(*) AS n FROM sample JOIN stack_frame USING (stack_id) WHERE is_inferred""")
    found = Counter({path[:-1]: row["samples"] for path, row in ours.items() if path[-1] == "main"})
    assert (theirs - found).total() <= inferred["n"] < theirs.total() / 2


@pytest.mark.parametrize("words", ["tree", "callers hot", "callers main"])
def test_without_stacks_it_says_to_use_g(words):
    command, *rest = words.split()
    done = pconv(command, SAMPLES / "plain-6.1.data", *rest, "--symfs", SAMPLES / "symfs",
                 status=None)
    assert "record with -g" in done.stderr
