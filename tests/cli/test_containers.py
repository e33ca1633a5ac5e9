"""A recording reads the same however it is stored, and anything else is refused by name."""

import gzip
import io
import shutil
import sqlite3
import struct
import tarfile
import zlib
from contextlib import closing

import pytest
from harness import PCONV, SAMPLES, pconv

FILE = SAMPLES / "plain-6.1.data"
PIPE = SAMPLES / "pipe-tracepoint-6.1.data"
DIRECTORY = SAMPLES / "threads-dir-6.1.data"


def zstd(data, block_size=1000):
    """One frame of stored blocks, which needs no compressor."""
    starts = range(0, len(data), block_size)
    frame = b"\x28\xb5\x2f\xfd\x00\x48"
    for start in starts:
        block = data[start:start + block_size]
        frame += (len(block) << 3 | (start == starts[-1])).to_bytes(3, "little") + block
    return frame


FORMS = {
    "plain": bytes,
    "gzip": gzip.compress,
    "gzip members": lambda data: gzip.compress(data[:5]) + gzip.compress(data[5:]),
    "gzip padded": lambda data: gzip.compress(data) + bytes(512),
    "zstd": zstd,
    "zstd frames": lambda data: b"\x50\x2a\x4d\x18\1\0\0\0x" + zstd(data[:999]) + zstd(data[999:]),
}


def dump(source, **options):
    done = pconv("dump", source, text=False, **options)
    return done.stdout.decode(), done.stderr.decode()


def dump_bytes(data, **options):
    return dump("-", input=data, **options)


def samples(text):
    return [line for line in text.splitlines() if " SAMPLE " in line]


@pytest.fixture
def directory(tmp_path):
    copy = tmp_path / "copy"
    copy.mkdir()
    for file in DIRECTORY.iterdir():
        shutil.copyfile(file, copy / file.name)
    return copy


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("recording", [FILE, PIPE], ids=["file", "pipe"])
def test_every_form_gives_the_same_dump_and_uid(recording, form, tmp_path):
    expected = dump(recording)
    assert samples(expected[0]) and "end complete=1 uid=" in expected[0] and not expected[1]
    renamed = tmp_path / "misleading.xz"
    renamed.write_bytes(FORMS[form](recording.read_bytes()))
    assert dump(renamed) == expected
    assert dump_bytes(renamed.read_bytes()) == expected
    with renamed.open("rb") as redirected:
        assert dump("-", stdin=redirected) == expected


def test_only_a_file_needs_scratch_space(tmp_path):
    env = {"TMPDIR": str(tmp_path / "absent")}
    assert dump_bytes(gzip.compress(PIPE.read_bytes()), env=env) == dump(PIPE)
    assert "absent" in dump_bytes(FILE.read_bytes(), env=env, status=2)[1]


@pytest.mark.parametrize("recording", [FILE, PIPE], ids=["file", "pipe"])
def test_a_cut_wrapper_gives_all_that_it_holds(recording):
    data = recording.read_bytes()
    kept = data[:len(data) - 300] if recording == PIPE else data[:4001]
    packer = zlib.compressobj(wbits=31)
    cut_gzip = packer.compress(kept) + packer.flush(zlib.Z_SYNC_FLUSH)
    cut_zstd = zstd(data, len(kept))[:len(zstd(kept, len(kept)))]
    expected, _ = dump_bytes(kept)
    assert 0 < len(samples(expected)) < len(samples(dump(recording)[0]))
    for cut in cut_gzip, cut_zstd:
        text, messages = dump_bytes(cut)
        assert text == expected and "complete=0" in text and "[truncated]" in messages


@pytest.mark.parametrize("change, code, is_complete", [
    (lambda packed: packed[:-4], "wrapper_cut", 1),
    (lambda packed: packed + b"signed off\n", "wrapper_tail", 1),
    (lambda packed: packed[:-8] + bytes(8), "damaged", 0),
])
def test_a_fault_at_the_end_of_a_wrapper(change, code, is_complete):
    text, messages = dump_bytes(change(gzip.compress(FILE.read_bytes())))
    assert len(samples(text)) == 135
    assert f"[{code}]" in messages and f"complete={is_complete}" in text


def test_a_killed_recorder():
    text, messages = dump(SAMPLES / "killed-6.1.data")
    assert len(samples(text)) == 802 and "complete=0" in text and "[unfinished]" in messages


def test_a_directory_by_any_name(directory):
    expected = dump(DIRECTORY)
    assert len(samples(expected[0])) == 112 and not expected[1]
    assert dump(f"{directory}/") == dump(directory / "data") == expected
    assert dump("data", cwd=directory) == expected
    for file in list(directory.iterdir()):
        file.with_name(f"{file.name}.gz").write_bytes(gzip.compress(file.read_bytes()))
    assert dump(directory) == expected
    for name in "data", "data.0", "data.1":
        (directory / name).unlink()
    assert dump(directory) == expected


@pytest.mark.parametrize("name", ["data.0", "data.1"])
def test_a_directory_that_lacks_a_file(directory, name):
    (directory / name).unlink()
    text, messages = dump(directory)
    assert 0 < len(samples(text)) < 112 and "complete=0" in text
    assert f"{name} is missing" in messages


def test_a_cut_file_does_not_cost_the_next(directory):
    whole = samples(dump(directory)[0])
    (directory / "data.0").write_bytes((DIRECTORY / "data.0").read_bytes()[:-500])
    text, messages = dump(directory)
    assert set(samples(text)) < set(whole) and samples(text)[-1] == whole[-1]
    assert "data.0 is cut short" in messages and "complete=0" in text


def test_a_thousand_events_with_many_ids():
    recording = b"PERFILE2" + struct.pack("<Q", 16)
    for event in range(1000):
        attr = struct.pack("<IIQQQ32x", 4, 64, event, 1, 1 << 16)
        ids = struct.pack("<50Q", *range(event * 50 + 1, event * 50 + 51))
        recording += struct.pack("<IHH", 64, 0, 8 + len(attr + ids)) + attr + ids
    text, _ = dump_bytes(recording + struct.pack("<IHHQ", 9, 0, 16, 49999))
    assert samples(text)[0].endswith("event=999 id=49999")


def tar_of(path):
    archive = io.BytesIO()
    with tarfile.open(fileobj=archive, mode="w") as tar:
        tar.add(path, "perf.data")
    return archive.getvalue()


@pytest.mark.parametrize("content, words", [
    (lambda: b"", "it is empty"),
    (lambda: b"demo 123 [000] 1.5: cycles:\r\n", "it is text"),
    (lambda: PCONV.read_bytes()[:4096], "an ELF file"),
    (lambda: bytes(4096), "starts with zeros"),
    (lambda: bytes(range(256)), "unknown kind"),
    (lambda: gzip.compress(tar_of(FILE)), "gzip compression: not a perf recording: it is a tar"),
    (lambda: gzip.compress(zstd(FILE.read_bytes())), "compressed twice"),
    (lambda: gzip.compress(FILE.read_bytes())[:12], "nothing can be unpacked"),
    (lambda: FILE.read_bytes()[:50], "ends at offset 50, inside its header"),
    (lambda: FILE.read_bytes()[:150], "before its list of events"),
])
def test_what_is_no_recording_is_named(content, words, tmp_path):
    path = tmp_path / "perf.data"
    path.write_bytes(content())
    text, messages = dump(path, status=2)
    assert not text and words in messages and str(path) in messages


def test_a_database_a_directory_and_a_missing_file(tmp_path):
    with closing(sqlite3.connect(tmp_path / "perf.db")) as db:
        db.execute("CREATE TABLE t (x)")
    assert "an SQLite database" in dump(tmp_path / "perf.db", status=2)[1]
    assert 'a directory without the "data" file' in dump(tmp_path, status=2)[1]
    assert "No such file" in dump(tmp_path / "absent", status=2)[1]
