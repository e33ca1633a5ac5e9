"""The files of `pconv export --to fleet`. tests/fleet/ gives them to Spark and DuckDB."""

import gzip
import re
import resource
import shutil
from concurrent.futures import ThreadPoolExecutor

import pytest
from fleet.hosts import (AWKWARD_NAMES, EMPTY_TABLES, expected_tables, export, rare_inputs,
                         record_host, table_names)
from harness import SAMPLES, convert, one, pconv, query
from survival import alter

# Between them and a generated host, these give every table some rows.
SAMPLE_NAMES = ["callgraph-fp-6.1", "hw-group-one-throttle-arm64-6.1", "lost-group-6.1",
                "stat-interval-6.1", "pipe-tracepoint-6.1"]
FLAGS = ["--symfs", SAMPLES / "symfs", "--label", 'service=a,"b"']
LEFT_OUT = {
    # They follow from views that are exported, or mean little beyond one recording.
    "pconv", "health", "profile", "call_profile", "stack_summary", "sample_summary",
    "reading_summary", "counter_summary", "throttle_summary", "stream_total", "run_change",
    "diagnostic", "record_count", "cgroup", "mapping",
    # They are large.
    "stack_frame", "sample_detail", "register", "branch", "context_switch", "off_cpu",
}
FIELD = re.compile(r'("(?:[^"]|"")*"|[^,"\n]*)([,\n])')


@pytest.fixture(scope="module")
def host(tmp_path_factory):
    return record_host(tmp_path_factory.mktemp("host") / "host.data", 0)


@pytest.fixture(scope="module")
def recordings(host):
    return [*(SAMPLES / f"{name}.data" for name in SAMPLE_NAMES), *rare_inputs(host.parent), host]


@pytest.fixture(scope="module")
def appended(recordings, tmp_path_factory):
    database = tmp_path_factory.mktemp("appended") / "all.db"
    pconv("convert", *recordings, "-o", database, *FLAGS)
    return database


@pytest.fixture(scope="module")
def exported(appended):
    export(appended, appended.parent / "fleet")
    return appended.parent / "fleet"


@pytest.fixture
def database(host, tmp_path):
    return convert(host, tmp_path / "host.db", *FLAGS)


@pytest.fixture
def out(tmp_path):
    return tmp_path / "fleet"


def declared_types(directory):
    declarations = re.findall(r"VIEW `(\w+)` \((.*?)\) USING",
                              (directory / "tables.sql").read_text(), re.S)
    return {name: dict(re.findall(r"`(\w+)` (\w+)", columns)) for name, columns in declarations}


def parse_field(field, column, kind):
    if not field:
        return None
    if kind != "STRING":
        return {"BIGINT": int, "DOUBLE": float}[kind](field)
    assert field.startswith('"') or column == "uid"
    return field[1:-1].replace('""', '"') if field.startswith('"') else field


def read_table(directory, name):
    """By the types in tables.sql. Python's csv module cannot tell NULL from the empty string."""
    types = declared_types(directory)[name]
    rows = []
    for path in (directory / name).iterdir():
        header, _, body = gzip.decompress(path.read_bytes()).decode().partition("\n")
        assert header.split(",") == list(types)
        fields = []
        for field, separator in FIELD.findall(body):
            fields.append(field)
            if separator == "\n":
                assert len(fields) == len(types) and path.name == f"{fields[0]}.csv.gz"
                rows.append({column: parse_field(text, column, kind)
                             for (column, kind), text in zip(types.items(), fields)})
                fields = []
    return rows


def contents(directory):
    return {path.relative_to(directory): path.read_bytes()
            for path in directory.rglob("*") if path.is_file()}


def stamps(directory):
    return {path: (path.stat().st_ino, path.stat().st_mtime_ns)
            for path in [directory, *directory.rglob("*")]}


def test_tables_hold_the_rows_of_the_views_with_the_declared_types(appended, exported):
    names = table_names(exported)
    assert names == sorted(declared_types(exported))
    assert {"recording", "metadata", "event", "sample", "stack", "function_profile", "reading",
            "throttle", "loss", "finding"} <= set(names)
    for name, rows in expected_tables(appended, names).items():
        assert rows or name in EMPTY_TABLES, name
        assert sorted(map(repr, read_table(exported, name))) == sorted(map(repr, rows)), name


def test_each_view_is_exported_or_left_out_on_purpose(appended, exported):
    views = {name for [name] in query(appended, "SELECT name FROM sqlite_master WHERE type='view'")}
    assert views - set(table_names(exported)) == LEFT_OUT


@pytest.mark.parametrize("jobs", [1, 3, 9])
def test_files_are_the_same_at_any_number_of_jobs(appended, exported, out, jobs):
    pconv("export", appended, "--to", "fleet", "-o", out, "--jobs", jobs)
    assert contents(out) == contents(exported)


def test_values_are_exact(database, out):
    alter(database, "UPDATE _event SET scale = 0.1 + 0.2, config = -9223372036854775808")
    export(database, out)
    samples = read_table(out, "sample")
    assert (samples[0]["ip"] % 2**64, samples[0]["raw"]) == (0xFFFFFFFFC0000001, "00ff0000")
    assert (samples[0]["comm"], samples[0]["fields"]) == ("", None)
    assert [row["function"] for row in samples[1:len(AWKWARD_NAMES) + 1]] == [
        name.replace("\\", "\\\\").replace("\t", "\\x09") for name in AWKWARD_NAMES]
    [event] = read_table(out, "event")
    assert (event["scale"], event["config"]) == (0.1 + 0.2, -2**63)


def test_hosts_exporting_at_once_give_the_bytes_of_one_appended_database(
        recordings, exported, tmp_path, out):
    own = [convert(path, tmp_path / f"{path.stem}.db", *FLAGS) for path in recordings]
    with ThreadPoolExecutor(len(own)) as pool:
        list(pool.map(lambda database: export(database, out), sorted(own * 2)))
    assert contents(out) == contents(exported)


def test_gzip_headers_hold_no_name_or_time(exported):
    assert {path.read_bytes()[3:8] for path in exported.glob("*/*")} == {bytes(5)}


def test_exporting_again_touches_nothing(database, appended, exported):
    before = stamps(exported)
    for source in appended, database:
        assert "to replace one" not in export(source, exported).stderr
    assert stamps(exported) == before


def test_other_labels_get_a_warning_and_replace_only_on_request(host, database, tmp_path, out):
    export(database, out)
    before = stamps(out)
    relabelled = convert(host, tmp_path / "other.db", "--label", "service=other")
    assert "other labels" in export(relabelled, out).stderr
    assert stamps(out) == before

    next((out / "recording").iterdir()).unlink()
    export(relabelled, out)
    assert "other" in [row["value"] for row in read_table(out, "metadata")]


@pytest.mark.parametrize("change", [
    "UPDATE _function SET name = name || '.part.0'",
    "UPDATE _stack SET parent_id = NULL",
])
def test_files_of_two_conversions_are_not_mixed(database, tmp_path, out, change):
    earlier = shutil.copy(database, tmp_path / "earlier.db")
    alter(earlier, change)
    export(earlier, out)
    shutil.rmtree(out / "thread_state")  # as if its release had no such view
    assert "to replace one" in export(database, out).stderr
    assert not list((out / "thread_state").iterdir())


def test_a_recording_that_was_converted_again_is_not_taken_for_exported(database, tmp_path, out):
    earlier = shutil.copy(database, tmp_path / "earlier.db")
    alter(earlier, "INSERT INTO _absent_fact VALUES (1, '_span')")
    export(earlier, out)
    assert "to replace one" in export(database, out).stderr


def test_missing_files_are_written_again(appended, exported, out):
    shutil.copytree(exported, out)
    shutil.rmtree(out / "stack")
    for path in sorted((out / "sample").iterdir())[::2]:
        path.unlink()
    export(appended, out)
    assert contents(out) == contents(exported)


def test_a_failed_export_leaves_only_whole_files_and_is_finished_later(appended, exported, out):
    limit = max(path.stat().st_size for path in (exported / "sample").iterdir()) - 1
    done = export(appended, out, status=2,
                  preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (limit, limit)))
    assert ".csv.gz: File too large" in done.stderr
    assert contents(out).items() < contents(exported).items()
    assert not list((out / "recording").iterdir())
    export(appended, out)
    assert contents(out) == contents(exported)


@pytest.mark.parametrize("change, is_replaced", [(-1, True), (1, False)])
def test_declarations_follow_the_newest_release(database, exported, out, change, is_replaced):
    ours = (exported / "tables.sql").read_text()
    theirs = re.sub(r"\d+", lambda count: str(int(count[0]) + change), ours, count=1)
    out.mkdir()
    (out / "tables.sql").write_text(theirs)
    export(database, out)
    assert (out / "tables.sql").read_text() == (ours if is_replaced else theirs)


def test_a_column_that_an_older_view_lacks_is_exported(database, exported, out):
    alter(database, "DROP VIEW process; CREATE VIEW process AS "
                    "SELECT id, recording_id, pid FROM _process")
    export(database, out)
    assert declared_types(out) == declared_types(exported)
    assert any(row["name"] for row in read_table(out, "process"))


def test_a_uid_cannot_name_a_file_elsewhere(database, out):
    alter(database, "UPDATE _recording SET uid = '../../' || substr(uid, 7)")
    assert "uid" in export(database, out, status=2).stderr
    assert not out.exists()


def test_files_are_no_more_readable_than_the_database(database, out):
    database.chmod(0o600)
    export(database, out)
    uid = one(database, "SELECT uid FROM recording")
    assert {path.stat().st_mode & 0o777 for path in out.glob(f"*/{uid}.csv.gz")} == {0o600}


def test_a_file_in_place_of_the_directory_is_left_alone(database, out):
    out.write_text("mine")
    assert str(out) in export(database, out, status=2).stderr
    assert out.read_text() == "mine"
