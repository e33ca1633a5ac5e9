"""Runs docs/fleet.md on Spark and on DuckDB, and compares their answers with pconv's own."""

import gzip
import json
import os
import re
import shutil
from collections import Counter
from types import SimpleNamespace

import pytest
from fleet.cluster import LOOPBACK, WORKERS, process_group, running_cluster
from fleet.hosts import (AWKWARD_NAMES, EMPTY_TABLES, HOT_FUNCTION, KERNEL_BASE, expected_tables,
                         export, rare_inputs, record_host, table_names)
from harness import BUILD, ROOT, SAMPLES, convert, one, pconv_json, query, run

GENERATED_HOSTS = 12
SCRIPT_SECONDS = 600
QUERIES = {
    "hottest": "The hottest functions",
    "releases": "One function's cost by release",
    "failures": "Hosts and kernels that fail `check`",
    "addresses": "The hottest kernel addresses",
}


def documented(heading):
    """The first block of code under a heading."""
    page = (ROOT / "docs" / "fleet.md").read_text()
    return re.search(rf"^#+ {re.escape(heading)}\n.*?^```\w+\n(.*?)^```", page, re.M | re.S)[1]


def shell(script, fleet, environment=None):
    log = fleet.root / "script.log"
    environment = os.environ | (environment or {}) | {
        "FLEET": str(fleet.directory), "PARQUET": str(fleet.root / "parquet"),
        "PATH": f"{BUILD}:{os.environ['PATH']}"}
    with process_group(["sh", "-ec", script], log, cwd=fleet.root, env=environment) as process:
        assert process.wait(SCRIPT_SECONDS) == 0, log.read_text()[-5000:]


def rewrite_lines(path, change):
    lines = gzip.decompress(path.read_bytes()).splitlines()
    path.write_bytes(gzip.compress(b"".join(change(line) + b"\n" for line in lines)))


def add_what_a_real_directory_has(fleet):
    """Files of an older and a newer release, and those of exports that are unfinished."""
    older, newer = (fleet.directory / "sample" / f"{uid}.csv.gz" for [uid] in query(
        fleet.database, "SELECT uid FROM recording WHERE path GLOB '*/callgraph-*' LIMIT 2"))
    rewrite_lines(older, lambda line: line.rpartition(b",")[0])
    rewrite_lines(newer, lambda line: line + b',"later"')
    (fleet.directory / "sample" / ".pconv-1-1.part").write_bytes(newer.read_bytes()[:99])
    unfinished = record_host(fleet.root / "unfinished.data", GENERATED_HOSTS)
    before = set((fleet.directory / "recording").iterdir())
    export(unfinished, fleet.directory)
    [marker] = set((fleet.directory / "recording").iterdir()) - before
    marker.unlink()


@pytest.fixture(scope="module")
def fleet(tmp_path_factory):
    """Each recording exported from a database of its own, and all of them appended to one."""
    root = tmp_path_factory.mktemp("fleet")
    fleet = SimpleNamespace(root=root, directory=root / "csv", database=root / "all.db")
    record_host(root / "perf.data", 0)
    shell(documented("On each host"), fleet)
    shutil.copy(root / "run.db", fleet.database)
    generated = [record_host(root / f"{n}.data", n) for n in range(1, GENERATED_HOSTS)]
    rare = rare_inputs(root)
    for number, recording in enumerate(sorted(SAMPLES.glob("*.data")) + generated + rare):
        flags = ["--symfs", SAMPLES / "symfs", "--label", f"release=1.{number % 3}"]
        if number % 7:
            flags += ["--label", "service=" + ["api", 'a,"b"\\', " ", "=x"][number % 4]]
        export(convert(recording, root / "own.db", "--force", *flags), fleet.directory)
        convert(recording, fleet.database, "--append", *flags)
    assert one(fleet.database, "SELECT count(*) FROM recording") >= 50
    add_what_a_real_directory_has(fleet)
    fleet.tables = table_names(fleet.directory)
    fleet.questions = {name: f"SELECT * FROM {name}" for name in fleet.tables}
    for name, heading in QUERIES.items():
        fleet.questions[name] = documented(heading).rstrip(";\n")
        fleet.questions[f"all_{name}"] = re.sub(r"LIMIT \d+$", "", fleet.questions[name])
    return fleet


def read_json_lines(paths):
    return [json.loads(line) for path in sorted(paths) for line in path.read_bytes().splitlines()]


@pytest.fixture(scope="module")
def spark(fleet, tmp_path_factory):
    (fleet.root / "ask.sql").write_text("".join(
        f"INSERT OVERWRITE DIRECTORY '{fleet.root}/spark/{name}' USING json "
        f"OPTIONS (ignoreNullFields 'false') {sql};\n" for name, sql in fleet.questions.items()))
    with running_cluster(tmp_path_factory.mktemp("cluster")) as cluster:
        addresses = cluster.listening_addresses()
        assert len(addresses) > WORKERS
        assert set(addresses) <= {LOOPBACK, f"[::ffff:{LOOPBACK}]"}
        shell(documented("From CSV to Parquet"), fleet, cluster.environment)
        shell("spark-sql -i parquet.sql -f ask.sql", fleet, cluster.environment)
        assert len(cluster.busy_workers()) == WORKERS
    return {name: read_json_lines((fleet.root / "spark" / name).glob("part-*"))
            for name in fleet.questions}


@pytest.fixture(scope="module")
def duckdb(fleet):
    if not shutil.which("duckdb"):
        pytest.skip("duckdb is not on PATH")
    shell(documented("On one large machine"), fleet)
    run("duckdb", "-bail", "fleet.duckdb", cwd=fleet.root, input="".join(
        f"COPY ({sql}) TO '{name}.json';\n" for name, sql in fleet.questions.items()))
    return {name: read_json_lines([fleet.root / f"{name}.json"]) for name in fleet.questions}


@pytest.fixture(scope="module", params=["duckdb", "spark"])
def answers(request):
    return request.getfixturevalue(request.param)


def bag(rows):
    return Counter(tuple(row.items()) for row in rows)


def ask_pconv(fleet, sql):
    return pconv_json("sql", fleet.database, sql)


def assert_same_answer(answers, name, expected, ordered_by):
    """With and without the query's LIMIT, which may cut through equal rows."""
    assert expected and bag(answers[f"all_{name}"]) == bag(expected)
    shown = answers[name]
    assert shown and not bag(shown) - bag(expected)
    highest = sorted((row[ordered_by] for row in expected), reverse=True)
    assert [row[ordered_by] for row in shown] == highest[:len(shown)]


@pytest.fixture(scope="module")
def tops(fleet):
    """What `pconv top` says of each cpu-clock event, with its recording's labels."""
    events = ask_pconv(fleet, """
        SELECT e.recording_id,
          (SELECT 'cpu-clock#' || count(*) FROM event
           WHERE recording_id = e.recording_id AND name = e.name AND id <= e.id) AS word,
          (SELECT value FROM metadata WHERE recording_id = e.recording_id
           AND key = 'label.release') AS release
        FROM event e WHERE name = 'cpu-clock' AND id IN (SELECT event_id FROM profile)""")
    return [(event, pconv_json("top", fleet.database, "--recording", event["recording_id"],
                               "--event", event["word"])) for event in events]


def test_every_row_arrives_intact(fleet, answers):
    for name, rows in expected_tables(fleet.database, fleet.tables).items():
        assert rows or name in EMPTY_TABLES, name
        assert bag(answers[name]) == bag(rows), name
    assert ("", None) in {(row["comm"], row["fields"]) for row in answers["sample"]}


def test_hottest_functions(fleet, answers):
    assert_same_answer(answers, "hottest", ask_pconv(fleet, """
        SELECT (SELECT value FROM metadata WHERE recording_id = r.id AND key = 'label.service')
                 AS service, p.dso, d.build_id, p.function, sum(self) AS self_ns,
               sum(total) AS total_ns, count(DISTINCT host) AS hosts
        FROM function_profile p, recording r, function f, dso d
        WHERE r.id = p.recording_id AND f.id = p.function_id AND d.id = f.dso_id
          AND event = 'cpu-clock' GROUP BY 1, 2, 3, 4"""), "self_ns")
    escaped = {name.replace("\\", "\\\\").replace("\t", "\\x09") for name in AWKWARD_NAMES}
    assert escaped <= {row["function"] for row in answers["all_hottest"]}


def test_cost_by_release_is_that_of_top(answers, tops):
    cost, whole, recordings = Counter(), Counter(), {}
    for event, rows in tops:
        release = event["release"]
        recordings.setdefault(release, set()).add(event["recording_id"])
        cost[release] += sum(row["total"] for row in rows if row["function"] == HOT_FUNCTION)
        whole[release] += sum(row["self"] for row in rows)
    assert len(cost) > 1 and all(cost.values())
    assert answers["releases"] == [
        {"release": release, "recordings": len(recordings[release]), "total_ns": cost[release],
         "share": pytest.approx(cost[release] / whole[release], rel=1e-12)}
        for release in sorted(cost)]


def test_failures_are_those_of_check(fleet, answers):
    machines = {row["id"]: (row["host"], row["kernel"])
                for row in ask_pconv(fleet, "SELECT id, host, kernel FROM recording")}
    failures = {(row["recording_id"], row["check"])
                for row in pconv_json("check", fleet.database, status=1)
                if row["severity"] == "error"}
    counts = Counter((*machines[recording], check) for recording, check in failures)
    assert_same_answer(answers, "failures", [
        {"host": host, "kernel": kernel, "check": check, "recordings": count}
        for (host, kernel, check), count in counts.items()], "recordings")


def test_kernel_addresses(fleet, answers):
    assert_same_answer(answers, "addresses", ask_pconv(fleet, """
        SELECT kernel, printf('%x', ip) AS address, function, count(*) AS samples
        FROM sample s JOIN recording r ON r.id = s.recording_id
        WHERE mode = 'kernel' GROUP BY 1, 2, 3"""), "samples")
    assert f"{KERNEL_BASE + 1:x}" in {row["address"] for row in answers["all_addresses"]}
