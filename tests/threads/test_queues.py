"""Recordings long enough to go round the read-ahead and row queues several times."""

import random
import resource
import sqlite3
import struct
from contextlib import closing

import pytest

from harness import one, pconv, query

COMM, SAMPLE, ATTR, FINISHED_ROUND, EVENT_UPDATE = 3, 9, 64, 68, 78
IP, TID, TIME, CALLCHAIN, PERIOD, RAW, IDENTIFIER = (1 << n for n in (0, 1, 2, 5, 8, 10, 16))
USER, SAMPLE_ID_ALL, UPDATE_NAME = 2, 1 << 18, 2
ATTR_SIZE, FILE_HEADER_SIZE, SECTION_SIZE = 64, 104, 16
EVENTS, ROUNDS_EACH, SAMPLES_A_ROUND = 3, 20, 1000
WITH_RAW = 2  # the other events' rows fill the queue, which a blob drains
MOST_RECORD_TYPES, SMALL_FILE = 4096, 2**19


def record(kind, body=b""):
    return struct.pack("<IHH", kind, USER, 8 + len(body)) + body


def attr(event):
    fields = IDENTIFIER | IP | TID | TIME | PERIOD | CALLCHAIN | (RAW if event == WITH_RAW else 0)
    return struct.pack("<IIQQQQQ16x", 1, ATTR_SIZE, event, 1, fields, 0, SAMPLE_ID_ALL)


def sample(event, time, chance):
    chain = [0x1000 + 16 * chance.randrange(8) for _ in range(4)]
    body = struct.pack("<QQIIQQQ4Q", event, chain[0], 7, 7, time, time, len(chain), *chain)
    if event == WITH_RAW:
        size = 8188 if chance.random() < 0.002 else 12
        body += struct.pack("<I", size) + chance.randbytes(size)
    return record(SAMPLE, body)


def records(is_pipe):
    """Each event has a stretch of its own, and a pipe announces it only there."""
    chance, time = random.Random(1), 0
    for event in range(1, EVENTS + 1):
        if is_pipe:
            yield record(ATTR, attr(event) + struct.pack("<Q", event))
        for turn in range(ROUNDS_EACH):
            yield record(COMM, struct.pack("<II8sIIQQ", 7, 7, b"t%d" % turn, 7, 7, time + 1, event))
            for step in chance.sample(range(SAMPLES_A_ROUND), SAMPLES_A_ROUND):
                yield sample(event, time + 2 + step, chance)
            time += SAMPLES_A_ROUND + 1
            yield record(FINISHED_ROUND)
        yield record(EVENT_UPDATE, struct.pack("<QQ8s", UPDATE_NAME, event, b"e%d" % event))


def recording(is_pipe):
    data = b"".join(records(is_pipe))
    if is_pipe:
        return b"PERFILE2" + struct.pack("<Q", 16) + data
    ids = struct.pack(f"<{EVENTS}Q", *range(1, EVENTS + 1))
    attrs = b"".join(attr(n + 1) + struct.pack("<2Q", FILE_HEADER_SIZE + 8 * n, 8)
                     for n in range(EVENTS))
    attrs_at = FILE_HEADER_SIZE + len(ids)
    header = struct.pack("<8s6Q48x", b"PERFILE2", FILE_HEADER_SIZE, ATTR_SIZE + SECTION_SIZE,
                         attrs_at, len(attrs), attrs_at + len(attrs), len(data))
    return header + ids + attrs + data


def all_rows(database):
    with closing(sqlite3.connect(database)) as db:
        tables = db.execute("SELECT name FROM sqlite_master WHERE type = 'table'").fetchall()
        return {name: db.execute(f"SELECT * FROM {name}").fetchall() for name, in tables}


@pytest.mark.parametrize("is_pipe", [False, True], ids=["file", "pipe"])
def test_the_rows_are_the_same_when_the_queues_fill(tmp_path, is_pipe):
    source = tmp_path / "long.data"
    source.write_bytes(recording(is_pipe))
    databases = {jobs: tmp_path / f"{jobs}.db" for jobs in (1, 2, 8)}
    for jobs, database in databases.items():
        pconv("convert", source, "-o", database, "--jobs", jobs)

    alone = all_rows(databases[1])
    for jobs in (2, 8):
        helped = all_rows(databases[jobs])
        assert [table for table in alone if helped[table] != alone[table]] == []
        assert one(databases[jobs], "PRAGMA integrity_check") == "ok"
    each = ROUNDS_EACH * SAMPLES_A_ROUND
    assert query(databases[8], "SELECT event, count(*), count(raw) FROM sample GROUP BY 1") == [
        ("e1", each, 0), ("e2", each, each), ("e3", each, 0)]


def test_a_refusal_reaches_the_decoder_through_the_queue(tmp_path):
    source = tmp_path / "long.data"
    unknown = b"".join(record(kind) for kind in range(1000, 1000 + MOST_RECORD_TYPES + 1))
    source.write_bytes(recording(is_pipe=True) + unknown)
    assert "unknown types of record" in pconv(source, "--jobs", 8, status=2).stderr
    assert list(tmp_path.iterdir()) == [source]


def test_a_write_fails_while_the_workers_run(tmp_path):
    def allow_only_small_files():
        resource.setrlimit(resource.RLIMIT_FSIZE, (SMALL_FILE, SMALL_FILE))

    source = tmp_path / "long.data"
    source.write_bytes(recording(is_pipe=False))
    done = pconv(source, "--jobs", 8, status=2, preexec_fn=allow_only_small_files)
    assert "cannot write" in done.stderr and "File too large" in done.stderr
    assert list(tmp_path.iterdir()) == [source]
