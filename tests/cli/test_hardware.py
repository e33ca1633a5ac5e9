"""pconv branches and pconv mem, beside perf's answers on the same made-up recordings."""

import random
import re
from collections import Counter

import pytest

from harness import SAMPLES, pconv, pconv_json, synthesize, tool
from workloads import LOAD_ADDRESS, build, build_id, file_offsets, functions, perf, require

SOURCE = """
#define SPIN(name) __attribute__((noipa)) void name(int n) { while (n--) __asm__ volatile(""); }
SPIN(first) SPIN(second) SPIN(third)
int main(int n, char **v) { first(n); second(n); third(n); }
"""
NAMES = ("first", "second", "third")
HEAP, TABLE = 0x5000000, 0x6000000
MISSED, PREDICTED = 1, 2
LOAD, STORE, NO_ACCESS = 2, 4, 1
HITM = 0x10 << 19
LEVELS = {"L1": 0x08, "L2": 0x20, "L3": 0x40}


def source(operation, level, more=0):
    return operation | (LEVELS[level] | 2) << 5 | more


@pytest.fixture(scope="module")
def program(tmp_path_factory):
    """The lines that map a small program into process 7, and its functions' addresses there."""
    directory = tmp_path_factory.mktemp("hardware")
    (directory / "app.c").write_text(SOURCE)
    app = build(directory / "app.c", directory / "app")
    starts = file_offsets(app, [functions(app)[name][0] for name in NAMES])
    return f"""
        comm pid=7 time=1 name=app
        mmap pid=7 time=1 start={LOAD_ADDRESS} size=0x10000 path={app} build_id={build_id(app)}
        mmap pid=7 time=1 start={HEAP} size=0x1000 path=[heap] prot=3 data
        mmap pid=7 time=1 start={TABLE} size=0x1000 path=/data/table prot=3 data
    """, {name: LOAD_ADDRESS + start for name, start in zip(NAMES, starts)}


def made(directory, *lines):
    tool("synth", directory / "made.data", input="\n".join(lines) + "\n")
    return directory / "made.data"


def perfs_rows(*words):
    require("perf")
    lines = perf(*words, "--stdio", "-n", "-t", ";").stdout.splitlines()
    return [[cell.strip() for cell in line.split(";")[1:]]
            for line in lines if line.strip() and not line.startswith("#")]


def columns(rows, *names):
    return [tuple(row[name] for name in names) for row in rows]


def test_branches_equal_perf_report(tmp_path, program):
    maps, at = program
    chance = random.Random(1)
    ends = [start + i for start in at.values() for i in range(3)]
    stacks = (",".join(f"{chance.choice(ends)}@{chance.choice(ends)}@{chance.choice((1, 2, 2))}"
                       for _ in range(8)) for _ in range(60))
    data = made(tmp_path, "event name=cycles fields=branches branch_type=8", maps,
                *(f"sample pid=7 time={2 + i} ip={at['first']} branches={stack}"
                  for i, stack in enumerate(stacks)))
    taken, missed = Counter(), Counter()
    for count, start, end, is_missed, *_ in perfs_rows(
            "report", "-b", "-i", data, "--sort", "symbol_from,symbol_to,mispredict"):
        taken[start[4:], end[4:]] += int(count)
        missed[start[4:], end[4:]] += int(count) * (is_missed == "Y")
    assert taken.total() == 480 and missed.total() > 100
    for by in ("function", "address"):
        ours, ours_missed = Counter(), Counter()
        for row in pconv_json("branches", data, "--by", by):
            ours[row["from_function"], row["to_function"]] += row["taken"]
            ours_missed[row["from_function"], row["to_function"]] += row["mispredicted"]
        assert (ours, ours_missed) == (taken, missed)


def test_branches_with_cycles_filters_and_unknowns(tmp_path, program):
    maps, at = program
    first, second, third = at.values()
    database = synthesize(tmp_path, f"""
        event name=cycles fields=branches branch_type=8
        {maps}
        sample pid=7 time=2 ip={first} branches={first}@{second}@{MISSED | 10 << 4}
        sample pid=7 tid=8 time=3 ip={first} branches={first}@{second}@{PREDICTED | 20 << 4}
        sample pid=7 time=4 ip={first} branches={third}@{third},{third}@{third},{third}@{third}
    """)

    def ask(*words):
        return columns(pconv_json("branches", database, *words),
                       "from_function", "taken", "mispredicted", "mean_cycles")
    assert ask() == [("third", 3, None, None), ("first", 2, 1, 15)]
    assert ask("--sort", "mispredicted") == ask()[::-1]
    assert ask("--tid", 8) == [("first", 1, 0, 20)]
    assert ask("second") == [("first", 2, 1, 15)]


def test_a_call_stack_is_not_taken_for_branch_counts(tmp_path):
    database = synthesize(tmp_path, "event name=cycles fields=branches branch_type=2049\n"
                                    "sample pid=7 time=1 ip=1 branches=2@3\n")
    assert "calls in progress" in pconv("branches", database).stderr


@pytest.mark.parametrize("command, advice", [("branches", "-b"), ("mem", "perf mem record")])
def test_a_recording_without_them_says_how_to_record(command, advice):
    assert advice in pconv(command, SAMPLES / "plain-6.1.data", status=2).stderr


@pytest.fixture(scope="module")
def accesses(tmp_path_factory, program):
    maps, at = program
    chance = random.Random(2)
    kinds = [source(LOAD, "L1"), source(LOAD, "L2"), source(LOAD, "L3"), source(LOAD, "L3", HITM),
             source(STORE, "L1")]
    samples = (
        f"sample pid=7 tid={chance.choice((7, 8))} time={2 + i} data_src={chance.choice(kinds)} "
        f"ip={chance.choice(list(at.values()))} weight={chance.randrange(1, 500)} "
        f"addr={chance.choice((HEAP, TABLE)) + 8 * chance.randrange(24)}" for i in range(300))
    return made(tmp_path_factory.mktemp("accesses"), "machine cpus=2",
                "event name=mem fields=addr,weight,data_src", maps, *samples)


@pytest.mark.parametrize("by, key, name", [
    ("level", "mem", lambda cell: cell), ("function", "sym", lambda cell: cell[4:]),
    ("mapping", "dso_daddr", lambda cell: cell)])
def test_mem_equals_perf_mem(accesses, by, key, name):
    theirs, ours = Counter(), Counter()
    for count, cell, weight in perfs_rows("report", "--mem-mode", "-i", accesses,
                                          "--sort", f"{key},local_weight"):
        theirs[name(cell), "samples"] += int(count)
        theirs[name(cell), "total_latency"] += int(count) * int(weight)
    for row in pconv_json("mem", accesses, "--by", by):
        for column in ("samples", "total_latency"):
            ours[row[by], column] += row[column]
    assert ours == theirs and len(ours) >= 4


def test_cache_lines_equal_perfs_samples(accesses):
    require("perf")
    script = perf("script", "-i", accesses, "-F", "addr,data_src").stdout
    samples, hitm = Counter(), Counter()
    for address, words in re.findall(r"^ *(\w+) +\w+ (.*)", script, re.M):
        line = hex(int(address, 16) & -64)
        samples[line] += 1
        hitm[line] += "HitM" in words
    rows = pconv_json("mem", accesses, "--by", "cacheline")
    assert sorted(columns(rows, "cacheline", "samples", "hitm")) == sorted(
        (line, samples[line], hitm[line]) for line in samples)
    assert [row["hitm"] for row in rows] == sorted(hitm.values(), reverse=True)


def test_false_sharing_shows_offsets_threads_and_code(tmp_path, program):
    maps, at = program
    database = synthesize(tmp_path, f"""
        event name=loads fields=addr,weight,data_src
        event name=stores fields=addr,weight,data_src
        {maps}
        fork pid=9 ppid=7 time=2
        sample id=2 pid=7 time=3 ip={at['first']} addr={HEAP} data_src={source(STORE, 'L1')}
        sample pid=7 tid=8 time=4 ip={at['second']} addr={HEAP + 8} weight=300 \
            data_src={source(LOAD, 'L3', HITM)}
        sample pid=7 time=5 ip={at['third']} addr={HEAP + 64} weight=4 data_src={source(LOAD, 'L1')}
        sample pid=9 time=6 ip={at['third']} addr={HEAP} weight=7 data_src={source(LOAD, 'L1')}
        sample pid=7 time=7 ip={at['third']} data_src={NO_ACCESS}
        sample pid=7 time=8 ip={at['third']} data_src={source(LOAD, 'L1')}
    """)

    def ask(by, *names, flags=()):
        return columns(pconv_json("mem", database, "--by", by, *flags), *names)
    assert ask("cacheline", "cacheline", "pid", "hitm", "threads", "offsets", "functions") == [
        (hex(HEAP), 7, 1, 2, "0,8", "first,second"), (hex(HEAP), 9, 0, 1, "0", "third"),
        (hex(HEAP + 64), 7, 0, 1, "0", "third")]
    assert ask("cacheline", "offsets", flags=("--line-size", 128)) == [("0,8,64",), ("0",)]
    assert ask("offset", "offset", "tid", "function", "stores", "hitm", "mean_latency") == [
        (0, 7, "first", 1, 0, None), (8, 8, "second", 0, 1, 300)]
    assert ask("latency", "min_latency", "max_latency", "samples") == [
        (4, 7, 2), (256, 511, 1), (None, None, 2)]
    assert ask("mapping", "mapping", "samples") == [("[heap]", 4), ("[unknown]", 1)]
    assert ask("level", "operation", flags=("--event", "stores")) == [("store",)]
    assert ask("function", "function", flags=("--tid", 8)) == [("second",)]
    assert "whose address was not" in pconv("mem", database, "--by", "cacheline").stderr
    assert "power of two" in pconv("mem", database, "--line-size", 100, status=2).stderr


def test_processes_share_a_line_by_its_physical_address(tmp_path):
    database = synthesize(tmp_path, f"""
        event name=mem fields=addr,phys_addr,data_src
        sample pid=7 time=1 addr=0x1000 phys_addr=0x9000 data_src={source(STORE, 'L1')}
        sample pid=9 time=2 addr=0x2008 phys_addr=0x9008 data_src={source(LOAD, 'L3', HITM)}
    """)
    rows = pconv_json("mem", database, "--by", "cacheline")
    assert columns(rows, "samples", "hitm", "threads") == [(2, 1, 2)]


@pytest.mark.parametrize("period, differs", [(1000, False), (9000, True)])
def test_events_of_different_rates_are_pointed_out(tmp_path, period, differs):
    database = synthesize(tmp_path, f"""
        event name=loads fields=data_src
        event name=stores fields=data_src period={period}
        sample id=1 pid=7 time=1 data_src={LOAD}
        sample id=2 pid=7 time=2 data_src={STORE}
    """)
    assert ("different rates" in pconv("mem", database).stderr) == differs
