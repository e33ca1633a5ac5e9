"""Whole conversions of recordings that are cut, corrupt or shrinking."""

import bisect
import collections
import ctypes
import os
import random
import shutil
import sqlite3
import struct
from contextlib import closing

import pytest
from harness import SAMPLES, convert, one, pconv, query, tool
from survival import IS_EXHAUSTIVE, MIB, assert_sound, build_faults, capped, some
from workloads import build

FORMS = ["killed-6.1", "pipe-s390x-6.1", "pipe-tracepoint-6.1", "zstd-6.1", "zstd-perf7.3"]
FILES = sorted(path for path in SAMPLES.glob("*.data") if path.is_file())
RECORDINGS = sorted({*some(random.Random(0), FILES, 10), *(f for f in FILES if f.stem in FORMS)})
SAMPLE, TRACING_DATA, COMPRESSED, COMPRESSED2 = 9, 66, 81, 83
PIPE_HEADER_SIZE = 16
BATCH = 50
ROWS = "SELECT ts, tid, cpu, ip, period FROM sample"


def walk(data, at, end):
    """Each whole record's type, start and end. This shares nothing with pconv's reader."""
    order = ">" if data.startswith(b"2ELIFREP") else "<"
    while at + 8 <= end:
        kind, _, size = struct.unpack_from(order + "IHH", data, at)
        if kind == TRACING_DATA:
            size += struct.unpack_from(order + "I", data, at + 8)[0]
        if at + size > end:
            return
        yield kind, at, at + size
        at += size


def unzstd(packed):
    """All that a stream gives, even though it has no end."""
    class Buffer(ctypes.Structure):
        _fields_ = [("bytes", ctypes.c_char_p), ("size", ctypes.c_size_t), ("at", ctypes.c_size_t)]

    zstd, room = ctypes.CDLL("libzstd.so.1"), ctypes.create_string_buffer(MIB)
    zstd.ZSTD_createDStream.restype = ctypes.c_void_p
    stream = ctypes.c_void_p(zstd.ZSTD_createDStream())
    source, target = Buffer(packed, len(packed)), Buffer(ctypes.addressof(room), MIB)
    while source.at < source.size:
        assert zstd.ZSTD_decompressStream(stream, ctypes.byref(target), ctypes.byref(source)) >= 0
    zstd.ZSTD_freeDStream(stream)
    return room.raw[:target.at]


def data_section(data):
    order = ">" if data.startswith(b"2ELIFREP") else "<"
    if struct.unpack_from(order + "Q", data, 8)[0] == PIPE_HEADER_SIZE:
        return PIPE_HEADER_SIZE, len(data)
    start, size = struct.unpack_from(order + "QQ", data, 40)
    return start, start + size if size else len(data)


def tallies(data, start, end):
    """At each record boundary, the numbers of records and of samples before it."""
    found, packed, records, samples, inner = {start: (0, 0)}, b"", 0, 0, []
    for kind, at, after in walk(data, start, end):
        records += 1
        samples += kind == SAMPLE
        if kind in (COMPRESSED, COMPRESSED2):
            packed += data[at + 8:after] if kind == COMPRESSED else \
                data[at + 16:][:struct.unpack_from("<Q", data, at + 8)[0]]
            plain = unzstd(packed)
            inner = [kind for kind, *_ in walk(plain, 0, len(plain))]
        found[after] = records + len(inner), samples + inner.count(SAMPLE)
    return found


def read(database):
    """The numbers of records and samples, the samples, and whether it passes for complete."""
    with closing(sqlite3.connect(database)) as db:
        rows = collections.Counter(db.execute(ROWS))
        [(records, is_complete)] = db.execute(
            "SELECT (SELECT total(count) FROM record_count), is_complete FROM recording")
    return (records, rows.total()), rows, is_complete


def converted_cuts(data, cuts, directory):
    for first in range(0, len(cuts), BATCH):
        paths = {cut: directory / f"{cut}.data" for cut in cuts[first:first + BATCH]}
        for cut, path in paths.items():
            path.write_bytes(data[:cut])
        pconv("convert", *paths.values(), "--no-symbols")
        for cut, path in paths.items():
            yield cut, path.with_suffix(".db")
            path.with_suffix(".db").unlink()
            path.unlink()


@pytest.mark.parametrize("recording", RECORDINGS, ids=lambda path: path.stem)
def test_a_cut_gives_exactly_the_whole_records_before_it(recording, tmp_path):
    data, chance = recording.read_bytes(), random.Random(recording.name)
    start, end = data_section(data)
    expected = tallies(data, start, end)
    boundaries = sorted(expected)
    between = chance.sample(range(start, len(data)), 40 if IS_EXHAUSTIVE else 1)
    cuts = sorted({*some(chance, boundaries, 2), *between, len(data)}, reverse=True)
    for cut, database in converted_cuts(data, cuts, tmp_path):
        tally, rows, is_complete = read(database)
        assert tally == expected[boundaries[bisect.bisect(boundaries, cut) - 1]], cut
        if cut == len(data):
            whole = rows
        assert rows <= whole, cut
        if cut < end and not (start == PIPE_HEADER_SIZE and cut in expected):
            assert not is_complete, cut
        if cut in between:
            assert_sound(database)


def test_a_cut_in_a_directory_costs_only_the_rest_of_that_file(tmp_path):
    directory = shutil.copytree(SAMPLES / "threads-dir-6.1.data", tmp_path / "t.data")
    records, samples = read(convert(directory, tmp_path / "t.db", "--no-symbols"))[0]
    for path in directory.glob("data.*"):
        data = path.read_bytes()
        expected = tallies(data, 0, len(data))
        for cut in some(random.Random(1), expected, 2):
            path.write_bytes(data[:cut + 3])
            database = convert(directory, tmp_path / "t.db", "--no-symbols", "--force")
            lost = [a - b for a, b in zip(expected[len(data)], expected[cut])]
            assert read(database)[0] == (records - lost[0], samples - lost[1])
        path.write_bytes(data)


def corrupt(data, chance):
    data = bytearray(data)
    for _ in range(chance.choice([1, 4, 64])):
        # The header steers everything else, so it gets more than its share.
        at = chance.randrange(chance.choice([512, len(data), len(data)]))
        size = chance.choice([1, 2, 8, 8, 300])
        data[at:at + size] = chance.choice([bytes(size), b"\xff" * size, chance.randbytes(size),
                                            b"\xff" * (size - 1) + b"\x7f"])
    return data


@pytest.mark.parametrize("recording", RECORDINGS, ids=lambda path: path.stem)
def test_corruption_gives_a_sound_database_or_a_message_and_no_file(recording, tmp_path):
    chance, path, database = random.Random(recording.name), tmp_path / "a.data", tmp_path / "a.db"
    for _ in range(40 if IS_EXHAUSTIVE else 2):
        path.write_bytes(corrupt(recording.read_bytes(), chance))
        done = pconv(path, "--symfs", SAMPLES / "symfs", status=None, **capped(10, 1024))
        if done.returncode:
            assert done.returncode == 2 and f"error: {path}: " in done.stderr, done.stderr
        else:
            assert_sound(database)
            database.unlink()
        assert os.listdir(tmp_path) == [path.name]


@pytest.mark.parametrize("name", ["callgraph-fp-6.1", "group-healthy-native-7.3"])
def test_a_bad_header_section_costs_only_itself(name, tmp_path):
    data, path = (SAMPLES / f"{name}.data").read_bytes(), tmp_path / "a.data"
    whole = convert(SAMPLES / f"{name}.data", tmp_path / "whole.db", "--no-symbols")
    # The topology cannot be read without the number of CPUs, which has a section of its own.
    metadata = set(query(whole, "SELECT key, value FROM metadata WHERE key NOT LIKE 'topology%'"))
    table, sections = data_section(data)[1], int.from_bytes(data[72:104], "little").bit_count()
    lost = collections.Counter()
    for section in some(random.Random(2), range(sections), 4):
        size_at = table + 16 * section + 8
        path.write_bytes(data[:size_at] + b"\xff" * 8 + data[size_at + 8:])
        database = convert(path, tmp_path / "a.db", "--no-symbols", "--force")
        assert query(database, ROWS) == query(whole, ROWS)
        assert one(database, "SELECT count(*) FROM diagnostic WHERE code LIKE '%feature%'")
        lost.update(metadata - set(query(database, "SELECT key, value FROM metadata")))
    assert set(lost.values()) == {1}


@pytest.fixture(scope="module")
def with_fault(tmp_path_factory):
    return build_faults(tmp_path_factory.mktemp("faults"))


def test_a_recording_that_shrinks_is_a_cut_one(with_fault, tmp_path):
    path, count = tmp_path / "a.data", 60000
    tool("synth", path, input="event\n" + "sample ip=1\n" * count)
    said = with_fault(path, fault="shrink", step=1, file=path).stderr
    assert "warning" in said and one(tmp_path / "a.db", "SELECT is_complete FROM recording") == 0
    assert count * 0.49 < one(tmp_path / "a.db", "SELECT count(*) FROM sample") < count


@pytest.mark.parametrize("mapped, victim", [("/program", "program"), ("//anon", "perf-7.map")])
def test_a_mapped_file_that_shrinks_is_named(with_fault, tmp_path, mapped, victim):
    symfs, path = tmp_path / "symfs", tmp_path / "a.data"
    os.truncate(build("inlined.c", symfs / "program"), 32 * MIB)
    (symfs / "perf-7.map").write_text("1000 1000 compiled\n")
    tool("synth", path, input=f"""event
        mmap pid=7 start=0 size=0x2000 path={mapped}
        sample pid=7 mode=user ip=0x1100""")
    said = with_fault(path, "--symfs", symfs, fault="shrink_mapped", file=symfs / victim, status=2)
    assert f"{symfs / victim} shrank" in said.stderr
    assert sorted(os.listdir(tmp_path)) == ["a.data", "symfs"]
