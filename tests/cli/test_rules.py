"""Rules that are decided once, while converting: all who use one must give the same answer."""

import gzip
import json
import lzma
import re
import sqlite3
from contextlib import closing

import pytest
from browser import page_data
from harness import BUILD, ROOT, SAMPLES, convert, one, pconv, pconv_json, query, tool

HYBRID = ["pmu name=cpu_core type=4", "pmu name=cpu_atom type=10"]
CORE, ATOM = "cpu_core/instructions/", "cpu_atom/instructions/"
BIG, LITTLE = "armv8_cortex_a72/cycles/", "armv8_cortex_a53/cycles/"


def synth(path, *lines):
    tool("synth", path, input="\n".join(lines) + "\n")
    return path


def counted(path, machine, tid, events):
    """`events` are names, each with {CPU: (value, running time of 100 enabled)}."""
    cpus = list(events[0][1])
    lines, stats = ["machine cpus=2 counts", *machine], []
    for name, counters in events:
        ids = [f"{len(stats) + n}@{cpu}@{tid}" for n, cpu in enumerate(cpus, 1)]
        lines.append(f"event name={name} ids={','.join(ids)}")
        for cpu, (value, running) in counters.items():
            stats.append(f"stat id={len(stats) + 1} cpu={cpu} value={value} enabled=100 "
                         f"running={running}")
    return synth(path, *lines, f"thread_map tids={tid}", f"cpu_map cpus={','.join(map(str, cpus))}",
                 "stat_config", *stats, "stat_round elapsed=100 final")


SCALING = {
    "a task that took turns": ([], 1, [("cycles", {-1: (500, 50)})], [1000]),
    "a task counted on each CPU": ([], 1, [("cycles", {0: (600, 60), 1: (400, 40)})], [1000]),
    "and taking turns there": ([], 1, [("cycles", {0: (300, 30), 1: (200, 20)})], [1000]),
    "a task counted on one CPU of two": ([], 1, [("cycles", {0: (600, 60)})], [600]),
    "whole CPUs, one by one": ([], -1, [("cycles", {0: (900, 100), 1: (10, 10)})], [1000]),
    "a CPU that had no turn": ([], -1, [("cycles", {0: (500, 100), 1: (0, 0)})], [1000]),
    "never counted": ([], 1, [("cycles", {-1: (0, 0)})], [None]),
    "core types": (HYBRID, 1, [(CORE, {-1: (990, 99)}), (ATOM, {-1: (10, 1)})], [990, 10]),
    "core types, twice": (HYBRID, 1, [(CORE, {-1: (990, 99)}), (CORE, {-1: (400, 40)}),
                                      (ATOM, {-1: (10, 1)}), (ATOM, {-1: (10, 10)})],
                          [990, 800, 10, 20]),
    "one core type of two": (HYBRID, 1, [("cpu_core/slots/", {-1: (500, 50)})], [500]),
    "two core types of three": (HYBRID + ["pmu name=cpu_lowpower type=11"], 1,
                                [(CORE, {-1: (400, 40)}), (ATOM, {-1: (100, 10)})], [400, 100]),
    "an Arm with one core type": (["pmu name=armv8_cortex_a72 type=8"], 1,
                                  [(BIG, {-1: (500, 50)})], [1000]),
    "an Arm with two": (["pmu name=armv8_cortex_a72 type=8", "pmu name=armv8_cortex_a53 type=9"],
                        1, [(BIG, {-1: (500, 50)}), (LITTLE, {-1: (100, 50)})], [500, 100]),
}


@pytest.mark.parametrize("case", SCALING)
def test_the_view_compare_and_the_page_scale_alike(tmp_path, case):
    *recording, expected = SCALING[case]
    database = convert(counted(tmp_path / "a.data", *recording), tmp_path / "a.db")
    rows = query(database, "SELECT label, scaled_value FROM event_count ORDER BY event_id")
    assert [value for _, value in rows] == expected
    compared = pconv("compare", database, "--vs", database, "--format", "json", status=None)
    assert [(row["event"], row["new"]) for row in json.loads(compared.stdout)] == rows
    assert [(row["event"], row["count"]) for row in page_data(database)["counts"]] == rows


def test_twins_are_numbered_within_their_recording(tmp_path):
    database = tmp_path / "a.db"
    for n in (1, 2):
        events = [(name, {-1: (n, 100)}) for name in ("cycles", "cycles:b", "cycles")]
        convert(counted(tmp_path / f"{n}.data", [], 1, events), database, "--append")
    assert query(database, "SELECT label, compare_label FROM event ORDER BY id") == 2 * [
        ("cycles", "cycles"), ("cycles:b", "cycles#2"), ("cycles#2", "cycles#3")]


def test_events_are_described_in_words(tmp_path):
    database = convert(synth(
        tmp_path / "a.data", *HYBRID,
        "event name=a type=0 config=0xa00000001 read=running,group,id",
        "event name=b type=1 config=1", "event name=c type=1 config=9",
        "event name=d type=2 config=1", "event name=e type=12",
        "event name=f type=0xfffffffe config=1"), tmp_path / "a.db")
    assert query(database, """SELECT kind, generic_name, core_type, is_clock, is_counter,
                                     reads_counters + reads_running_time + reads_group
                              FROM event ORDER BY id""") == [
        ("hardware", "instructions", "cpu_atom", 0, 1, 3),
        ("software", "task-clock", None, 1, 1, 0), ("software", "dummy", None, 0, 0, 0),
        ("tracepoint", None, None, 0, 1, 0), ("pmu", None, None, 0, 1, 0),
        ("tool", None, None, 0, 0, 0)]


def test_only_the_kernels_code_is_kernel_code(tmp_path):
    database = convert(synth(
        tmp_path / "a.data", "event name=cpu-clock type=1",
        "mmap pid=-1 mode=kernel start=0xffff0000 size=0x100 path=[kernel.kallsyms]_text",
        "mmap pid=-1 mode=kernel start=0xffff1000 size=0x100 path=/lib/modules/ext4.ko",
        "mmap pid=-1 mode=guest_kernel start=0xffff0000 size=0x100 path=[guest.kernel.kallsyms]",
        "ksymbol start=0xffff2000 size=0x100 name=bpf_prog_1",
        *(f"mmap pid=1 start={n}000 size=100 path={path}" for n, path in enumerate(
            ["[anon:dalvik]", "[vdso]", "[uprobes]", "/bin/true"], 1)),
        "sample pid=1 time=1 ip=1001", "sample pid=1 time=2 ip=9001",
        "sample pid=1 time=3 mode=kernel ip=0xffff1001"), tmp_path / "a.db", "--no-symbols")
    assert dict(query(database, "SELECT name, kind FROM dso")) == {
        "[kernel.kallsyms]": "kernel", "[ext4]": "module", "[guest.kernel.kallsyms]": "guest",
        "bpf_prog_1": "bpf", "[anon:dalvik]": "jit", "[JIT] tid 1": "jit", "[vdso]": "vdso",
        "[uprobes]": "other", "true": "file", "[unknown]": "unknown"}
    assert dict(query(database, """SELECT f.dso, is_kernel FROM sample
                                   JOIN stack_frame f USING (stack_id)""")) == {
        "[anon:dalvik]": 0, "[unknown]": 0, "[ext4]": 1}
    assert {row["name"] for row in page_data(database)["kernel_binaries"]} == {
        "[kernel.kallsyms]", "[ext4]", "[guest.kernel.kallsyms]", "bpf_prog_1"}


@pytest.mark.parametrize("name", ["callgraph-fp-6.1", "group-throttled-6.1"])
def test_a_samples_weight_and_place_are_those_of_the_reports(tmp_path, name):
    database = convert(SAMPLES / f"{name}.data", tmp_path / "a.db", "--symfs", SAMPLES / "symfs")
    assert query(database, """SELECT function_id, sum(weight) FROM sample GROUP BY 1
                              HAVING sum(weight) ORDER BY 1""") == query(database, """
        SELECT function_id, self FROM function_profile WHERE event_id = 1 AND self ORDER BY 1""")
    assert dict(query(database, """SELECT line, sum(weight) FROM sample
                                   WHERE function = 'hot' AND file GLOB '*demo.c' GROUP BY 1""")
                ) == {row["line"]: row["self"] for row in pconv_json("lines", database, "hot")}


def test_a_released_database_gets_the_same_facts(tmp_path):
    fixtures, old = ROOT / "tests" / "fixtures" / "schema1", tmp_path / "old.db"
    old.write_bytes(lzma.decompress((fixtures / "all.db.xz").read_bytes()))
    facts = """SELECT label, kind, generic_name, weight_unit, is_inherited, reads_counters,
                      (SELECT sum(scaled_value) FROM event_count WHERE event_id = e.id) AS count,
                      (SELECT sum(weight) FROM sample WHERE event_id = e.id) AS weight
               FROM event e JOIN recording r ON r.id = recording_id
               WHERE uid = '{}' ORDER BY e.id"""
    for name in ("stat-interval-6.1", "hw-ipc-throttled-arm64-6.1"):
        new = convert(SAMPLES / f"{name}.data", tmp_path / "new.db", "--force", "--no-symbols")
        sql = facts.format(one(new, "SELECT uid FROM recording"))
        assert pconv_json("sql", old, sql) == pconv_json("sql", new, sql) != []
    kinds = pconv_json("sql", old, "SELECT DISTINCT name, kind FROM dso")
    assert {"name": "[kernel.kallsyms]", "kind": "kernel"} in kinds
    assert all(row["kind"] for row in kinds)


def test_an_event_without_an_attr_is_known_by_its_name_or_by_its_importer():
    with closing(sqlite3.connect(":memory:")) as db:
        schema = (BUILD / "schema.sql").read_text()
        db.executescript(schema)
        for name, kind in [("task-clock:u", None), ("cpu_core/cycles/", None), ("cycles-t", None),
                           ("sched:sched_switch", "tracepoint")]:
            db.execute("""INSERT INTO _event (recording_id, leader_id, position, name, kind,
                                              sample_type, read_format, flags)
                          VALUES (1, 1, 0, ?, ?, 0, 0, 0)""", (name, kind))
        db.executescript((ROOT / "formats/db/schema/25-event-facts.sql").read_text())
        assert db.execute("""SELECT kind, generic_name, weight_unit, core_type FROM event
                             ORDER BY id""").fetchall() == [
            ("software", "task-clock", "ns", None), ("hardware", "cycles", "events", "cpu_core"),
            (None, None, "events", None), ("tracepoint", None, "events", None)]


def test_no_query_reads_the_numbers_of_an_attr():
    numbers = re.compile(r"\b(type|config|sample_type|read_format) *(=|<>?|>>?|&|(NOT )?IN|BETWEEN)"
                         r" *\(?\d")
    queries = list((ROOT / "analyze").rglob("*.sql"))
    assert queries and [path.name for path in queries if numbers.search(path.read_text())] == []


@pytest.mark.parametrize("rewrite", [lambda line: line.rsplit(b",", 2)[0] + b"\n",
                                     lambda line: line + b",1\n"], ids=["older", "newer"])
def test_another_releases_columns_in_a_fleet_are_no_other_conversion(tmp_path, rewrite):
    database = convert(SAMPLES / "plain-6.1.data", tmp_path / "a.db", "--no-symbols")
    export = ("export", database, "--to", "fleet", "-o", tmp_path / "fleet")
    pconv(*export)
    [path] = (tmp_path / "fleet" / "dso").iterdir()
    lines = [rewrite(line) for line in gzip.decompress(path.read_bytes()).splitlines()]
    for kept, differs in [(lines, False), (lines[:-1], True), (lines + lines[-1:], True)]:
        path.write_bytes(gzip.compress(b"".join(kept)))
        assert ("other labels or symbols" in pconv(*export).stderr) == differs
