"""`pconv convert` as a command: names, refusals, appending, labels and what it says."""

import gzip
import os
import pty
import shutil
import sqlite3
import stat
import subprocess
import tempfile
from contextlib import closing

import pytest
from harness import PCONV, SAMPLES, convert, one, pconv, query

PLAIN = SAMPLES / "plain-6.1.data"
LOST = SAMPLES / "lost-6.1.data"


def names(directory):
    return sorted(path.name for path in directory.iterdir())


@pytest.mark.parametrize("given, made", [("perf.data", "perf.db"), ("a.DATA.gz", "a.db"),
                                         ("a.data.xz", "a.db"), ("profile", "profile.db"),
                                         ("a.db", "a.db.db")])
def test_the_database_is_named_after_the_input(tmp_path, given, made):
    data = PLAIN.read_bytes()
    (tmp_path / given).write_bytes(gzip.compress(data) if given.endswith("gz") else data)
    done = pconv(given, cwd=tmp_path)
    assert names(tmp_path) == sorted([given, made])
    assert done.stdout == "" and "135 samples, 0 lost, 0 throttles" in done.stderr


@pytest.mark.skipif(not os.access("/dev/shm", os.W_OK), reason="there is no /dev/shm")
def test_a_file_under_dev_is_no_device(tmp_path):
    with tempfile.TemporaryDirectory(dir="/dev/shm") as directory:
        pconv(shutil.copy(PLAIN, f"{directory}/a.data"), cwd=tmp_path)
        assert sorted(os.listdir(directory)) == ["a.data", "a.db"]


def test_a_directory_and_standard_input(tmp_path):
    shutil.copytree(SAMPLES / "threads-dir-6.1.data", tmp_path / "t.data")
    pconv("t.data/", cwd=tmp_path)
    pconv("convert", "-", cwd=tmp_path, input=PLAIN.read_bytes(), text=False)
    assert one(tmp_path / "t.db", "SELECT samples FROM recording") == 112
    assert one(tmp_path / "perf.db", "SELECT samples FROM recording") == 135
    assert "never overwritten" in pconv("t.data", "-fo", "t.data/data.1", cwd=tmp_path,
                                        status=2).stderr


def test_the_summary_gives_losses_and_throttles(tmp_path):
    said = pconv(LOST, SAMPLES / "group-throttled-6.1.data", "-o", tmp_path / "a.db").stderr
    assert "937 samples, 319 lost, 0 throttles" in said
    assert "304 samples, 0 lost, 76 throttles" in said
    assert "unnamed in demo" in said and "--symfs" in said


def test_a_database_is_replaced_only_with_force_and_only_by_a_whole_one(tmp_path):
    db = convert(PLAIN, tmp_path / "a.db")
    before = db.read_bytes()
    assert "--force" in pconv(LOST, "-o", db, status=2).stderr
    pconv(LOST, SAMPLES / "demo.c", "-o", db, "--force", status=2)
    pconv(LOST, SAMPLES / "demo.c", "-o", db, "--append", status=2)
    assert db.read_bytes() == before and names(tmp_path) == ["a.db"]
    convert(LOST, db, "--force")
    assert one(db, "SELECT samples FROM recording") == 937


@pytest.mark.parametrize("flag", ["--force", "--append"])
def test_recordings_and_other_databases_are_left_alone(tmp_path, flag):
    recording = shutil.copy(PLAIN, tmp_path / "a.data")
    (tmp_path / "link").symlink_to(recording)
    with closing(sqlite3.connect(tmp_path / "theirs.db")) as db:
        db.execute("CREATE TABLE precious (x)")
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    for source, target in [(recording, "link"), (LOST, "a.data"), (LOST, "theirs.db")]:
        said = pconv(source, "-o", tmp_path / target, flag, status=2).stderr
        assert (tmp_path / target).resolve().name in said or target in said
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before


def test_appending_twice_changes_nothing(tmp_path):
    db = convert(PLAIN, tmp_path / "a.db", "--append", "--label", "run=a=1", "--label", "note=")
    convert(LOST, db, "--append", "--label", "run=b")
    before = db.read_bytes()
    (tmp_path / "renamed").write_bytes(gzip.compress(PLAIN.read_bytes()))
    assert "already" in pconv(tmp_path / "renamed", "-o", db, "--append").stderr
    assert db.read_bytes() == before
    assert query(db, "SELECT * FROM metadata WHERE key LIKE 'label.%'") == [
        (1, "label.note", ""), (1, "label.run", "a=1"), (2, "label.run", "b")]


def test_several_inputs_without_a_name_get_a_database_each(tmp_path):
    shutil.copy(PLAIN, tmp_path / "a.data")
    shutil.copy(LOST, tmp_path / "b.data")
    shutil.copy(LOST, tmp_path / "b")
    assert "both" in pconv("convert", "b.data", "b", cwd=tmp_path, status=2).stderr
    pconv("convert", "a.data", "b.data", cwd=tmp_path)
    assert [one(tmp_path / name, "SELECT samples FROM recording")
            for name in ("a.db", "b.db")] == [135, 937]


def test_the_rows_are_the_same_for_any_number_of_jobs(tmp_path):
    inputs = sorted(SAMPLES.glob("[cgo]*.data"))
    dumps = []
    for jobs in (1, 2, 64):
        database = tmp_path / f"{jobs}.db"
        pconv("convert", *inputs, "-o", database, "--jobs", jobs, "--symfs", SAMPLES / "symfs")
        with closing(sqlite3.connect(database)) as db:
            dumps.append(list(db.iterdump()))
    assert dumps[0] == dumps[1] == dumps[2]
    assert query(database, "SELECT path FROM recording") == [(str(path),) for path in inputs]


def test_a_database_is_no_more_readable_than_its_recordings(tmp_path):
    for name, source, mode in [("open", PLAIN, 0o644), ("private", LOST, 0o600)]:
        shutil.copy(source, tmp_path / name).chmod(mode)
        pconv(tmp_path / name, umask=0o022)
        assert stat.S_IMODE((tmp_path / f"{name}.db").stat().st_mode) == mode
    pconv(tmp_path / "open", tmp_path / "private", "-o", tmp_path / "both.db", umask=0o022)
    convert(tmp_path / "private", tmp_path / "open.db", "--append")
    for name in ("both.db", "open.db"):
        assert stat.S_IMODE((tmp_path / name).stat().st_mode) == 0o600


def test_a_journal_without_its_database_is_not_played_into_a_new_one(tmp_path):
    (tmp_path / "a.db-journal").write_bytes(b"left behind")
    convert(PLAIN, tmp_path / "a.db")
    assert names(tmp_path) == ["a.db"]


def test_progress_shows_only_on_a_terminal(tmp_path):
    ours, theirs = pty.openpty()
    subprocess.run([PCONV, PLAIN, "-o", tmp_path / "a.db"], stderr=theirs, check=True)
    assert b"converting [" in os.read(ours, 4096)
    os.close(ours)
    os.close(theirs)
    assert "converting" not in pconv(PLAIN, "-o", tmp_path / "b.db").stderr


@pytest.mark.parametrize("flags, message", [
    (["--label", "novalue"], "KEY=VALUE"),
    (["--label", "a=1", "--label", "a=2"], "twice"),
    (["--append", "--force"], "choose one"),
    (["--forse"], "did you mean --force"),
    (["--app"], "did you mean --append"),
    (["--symfs"], "needs a value"),
    (["--symfs", "/no/such/place"], "No such file"),
    (["--kallsyms", "/"], "takes a file"),
    (["--jobs", "0"], "from 1 to"),
])
def test_bad_options_are_named(tmp_path, flags, message):
    assert message in pconv("convert", PLAIN, "-o", tmp_path / "a.db", *flags, status=2).stderr
    assert names(tmp_path) == []
