"""Past a limit, a quick refusal; below it, nothing quadratic. Both under caps on CPU and memory."""

import gzip
import itertools
import os
import struct

import pytest
from harness import one, pconv, tool
from survival import IS_EXHAUSTIVE, capped, needs_limits

pytestmark = needs_limits

MMAP, COMM, FORK, SAMPLE, ATTR = 1, 3, 7, 9, 64
CALLCHAIN, USER = 1 << 5, 2
DEEPEST = (2**16 - 16) // 8 - 1
# The documented sizes take a minute. A tenth of them still shows what is quadratic.
SCALE = 10 if IS_EXHAUSTIVE else 1


def record(kind, body):
    return struct.pack("<IHH", kind, USER, 8 + len(body)) + body


def event(ids=(), fields=CALLCHAIN):
    return record(ATTR, struct.pack(f"<IIQQQ32x{len(ids)}Q", 1, 64, 0, 1, fields, *ids))


def pipe(*parts):
    return b"".join([b"PERFILE2", struct.pack("<Q", 16), *parts])


def deep_sample(root):
    return record(SAMPLE, struct.pack("<Q", DEEPEST) + struct.pack("<Q", 1) * (DEEPEST - 1) +
                  struct.pack("<Q", root))


def packed(head, block, times):
    return gzip.compress(head) + gzip.compress(block) * times


def fork(pid, parent):
    return record(FORK, struct.pack("<4IQ", pid, parent, pid, parent, 1))


def mmap(pid, start, path):
    return record(MMAP, struct.pack("<IIQQQ", pid, pid, start, 4096, 0) + path)


def forks_of_a_large_process():
    maps = b"".join(mmap(1, n * 4096, b"/a" + bytes(6)) for n in range(5000))
    return packed(pipe(event(), maps), (fork(2, 1) + mmap(1, 0, b"/a" + bytes(6))) * 10000, 1000)


BOMBS = {
    "ids": (lambda: pipe(*(event(range(n, n + 8000)) for n in range(1, 2**20 + 8000, 8000))),
            "more than 1048576 event ids"),
    "events": (lambda: pipe(event() * (2**16 + 1)), "more than 65536 events"),
    "processes": (lambda: packed(pipe(event()), fork(2, 1) * 100000, 1000), "pconv's limit"),
    "names": (lambda: packed(pipe(event()), b"".join(
        record(COMM, bytes(8) + letter * 60000 + bytes(8)) for letter in [b"a", b"b"] * 50), 1000),
        "pconv's limit"),
    "stacks": (lambda: gzip.compress(pipe(event(), *map(deep_sample, range(2, 1500)))),
               "pconv's limit"),
    "maps": (forks_of_a_large_process, "pconv's limit"),
}


@pytest.mark.parametrize("name", BOMBS)
def test_a_small_file_cannot_exhaust_memory(tmp_path, name):
    make, complaint = BOMBS[name]
    (tmp_path / "a.data").write_bytes(make())
    said = pconv(tmp_path / "a.data", status=2, **capped(10, 1024)).stderr
    assert f"{tmp_path}/a.data: " in said and complaint in said
    assert os.listdir(tmp_path) == ["a.data"]


def test_the_deepest_stack_is_kept_whole(tmp_path):
    (tmp_path / "a.data").write_bytes(pipe(event(), *map(deep_sample, range(2, 12))))
    pconv(tmp_path / "a.data", "--no-symbols", **capped(10, 1024))
    assert one(tmp_path / "a.db", "SELECT max(depth) + 1 FROM stack") == DEEPEST
    for words in (["top"], ["callers", "[unknown]"], ["export", "--to", "folded"]):
        pconv(words[0], tmp_path / "a.db", *words[1:], **capped(10, 1024))


def processes():
    """Each is the child of the last, has a binary and generated code, and ends."""
    yield "event fields=callchain flags=inherit"
    for pid in range(2, 10000 * SCALE + 2):
        task = f"pid={pid} time={pid} mode=user"
        yield f"fork {task} ppid={pid - 1}\ncomm {task} name=p{pid}"
        yield f"mmap {task} start={pid * 8192} size=4096 path=/no/such/{pid}"
        yield f"mmap {task} start={pid * 8192 + 4096} size=4096 path=//anon"
        yield f"sample {task} ip={pid * 8192} chain=user,{pid * 8192},{pid * 8192 + 5000}"
        yield f"exit {task} ppid={pid - 1}"


def mappings(step, size, forks_every=0):
    yield "event"
    for n in range(1, 100000 * SCALE + 1):
        yield f"mmap pid=1 time={n} start={2**40 + n * step} size={size} path=/no/such/{n % 50}"
        if n % 10 == 0:
            yield f"sample pid=1 time={n} mode=user ip={2**40 + n * step}"
        if forks_every and n % forks_every == 0:
            yield f"fork pid={n + 1} ppid=1 time={n}"


def events(group_size, cpus=4):
    read = "read=id,group,enabled,running" * (group_size > 1)
    for n in range(1000):
        ids = ",".join(f"{cpu * 1000 + n + 1}@{cpu}@-1" for cpu in range(cpus))
        member = "member" if n % group_size else ""
        yield f"event name=e{n} type=4 config={n} ids={ids} {read} {member}"
    leaders = itertools.product(range(1, SCALE + 3), range(cpus), range(1, 1001, group_size))
    for turn, cpu, leader in leaders:
        first, time = cpu * 1000 + leader, turn * 10**7
        values = ",".join(f"{turn * 1000}@{first + n}" for n in range(group_size))
        place = f"id={first} cpu={cpu} time={time} pid=1"
        yield f"sample {place} ip={leader} values={values} enabled={time} running={time // 2}"
        yield f"throttle {place}\nunthrottle {place}\nlost {place} count=1"


def counts(cpus=8):
    yield "machine counts"
    for n in range(1000):
        ids = ",".join(str(cpu * 1000 + n + 1) for cpu in range(cpus))
        yield f"event name=e{n} type=4 config={n} period=0 ids={ids}"
    yield f"cpu_map cpus={','.join(map(str, range(cpus)))}"
    for turn in range(1, SCALE + 1):
        for cpu, n in itertools.product(range(cpus), range(1000)):
            yield (f"stat id={cpu * 1000 + n + 1} cpu={cpu} value={turn} "
                   f"enabled={turn * 10**9} running={turn * 10**6}")
        yield f"stat_round elapsed={turn * 10**9}"


LARGE = {
    "processes": processes,
    "mappings": lambda: mappings(4096, 4096),
    "overlapping mappings": lambda: mappings(-4096, 3 * 4096),
    "forked mappings": lambda: mappings(4096, 4096, forks_every=10),
    "events": lambda: events(1),
    "groups": lambda: events(2),
    "one group": lambda: events(1000),
    "counts": counts,
}


@pytest.mark.parametrize("name", LARGE)
def test_nothing_is_quadratic(tmp_path, name):
    script, database = "\n".join(LARGE[name]()), tmp_path / "a.db"
    tool("synth", tmp_path / "a.data", input=script)
    cap = capped(4 * SCALE, 2048)
    pconv(tmp_path / "a.data", **cap)
    assert one(database, "SELECT samples FROM recording") == script.count("\nsample ")
    assert pconv("check", database, status=None, **cap).returncode in (0, 1)
    if name != "counts":
        pconv("top", database, **cap)
