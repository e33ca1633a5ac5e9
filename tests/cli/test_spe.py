"""Arm SPE, on packets that the tests build. perf decodes the same files."""

import random
import re
import struct

import pytest

import spe
from harness import convert, pconv, pconv_json, query
from spe import packets, time_of, trace
from workloads import perf, require

CODE, DATA, KERNEL = 0x400000, 0x7F0000, 0xFFFF800008010000
START = [spe.comm(time_of(1), 7, 7, "app"), spe.comm(time_of(1), 7, 8, "worker"),
         spe.mmap(time_of(2), 7, CODE, "/opt/app"), spe.mmap(time_of(2), 7, DATA, "/data/table")]
L1, L1_MISS, TLB, NOT_TAKEN, MISPREDICTED, LAST, LAST_MISS = 4, 8, 16, 64, 128, 256, 512
OPERATION_LEVEL_AND_PEER = 0x1FDF | 1 << 39


def decoded(directory, *records, **options):
    (directory / "spe.data").write_bytes(spe.recording(*START, *records, **options))
    return convert(directory / "spe.data", directory / "spe.db", "--force")


def spe_diagnostics(database):
    return dict(query(database, "SELECT code, count FROM diagnostic WHERE code GLOB 'spe*' "
                                "OR code GLOB 'aux*'"))


@pytest.mark.parametrize("midr", [spe.NEOVERSE_N1, spe.UNKNOWN_CORE])
@pytest.mark.parametrize("has_context", [True, False])
def test_samples_equal_perfs(tmp_path, midr, has_context):
    require("perf")
    chance = random.Random(3)
    buffers = {0: [], 1: []}
    for ticks in range(100, 900, 2):
        operation = chance.choice(list(spe.OPERATIONS))
        is_access = operation in ("load", "store")
        buffers[chance.randrange(2)].append(bytes(chance.randrange(3)) + packets(
            chance.choice((CODE, KERNEL)) + 4 * chance.randrange(99), operation, ticks,
            tid=chance.choice((7, 8)) if has_context else None, latency=chance.randrange(1, 999),
            address=chance.choice((DATA, DATA | 0x2A << 56, KERNEL)) + ticks if is_access else None,
            source=chance.choice((0, 8, 9, 10, 11, 12, 13, 14)) if operation == "load" else None,
            events=2 | is_access * chance.choice(
                (L1, L1 | L1_MISS | TLB, L1 | L1_MISS | LAST, L1 | L1_MISS | LAST | LAST_MISS))))
    switches = [spe.switch(time_of(ticks), cpu, 7, 7 + (ticks // 2 + cpu) % 2)
                for ticks in range(51, 900, 74) for cpu in (0, 1)]
    database = decoded(tmp_path, *(switches if not has_context else []),
                       *(trace(b"".join(buffers[cpu][half]), cpu)
                         for half in (slice(90), slice(90, None)) for cpu in (0, 1)), midr=midr)
    script = perf("script", "-i", tmp_path / "spe.data", "--itrace=i1i", "--ns",
                  "-F", "pid,tid,cpu,time,addr,data_src,weight,ip").stdout
    pattern = r"^ *(\d+)/(\d+) +\[(\d+)\] +0\.(\d+): +(\w+) +(\w+) .* (\d+) +(\w+)$"
    theirs = [tuple(map(int, row, (10, 10, 10, 10, 16, 16, 10, 16)))
              for row in re.findall(pattern, script, re.M)]
    ours = [tuple(value % 2**64 for value in row) for row in query(database, """
        SELECT pid, tid, cpu, ts, coalesce(addr, 0), coalesce(data_src, 0), d.weight, ip
        FROM sample s JOIN sample_detail d ON d.sample_id = s.id ORDER BY s.id""")]

    def comparable(row):
        """Versions of perf differ on the level of stores and of remote loads."""
        return *row[:5], row[5] & (OPERATION_LEVEL_AND_PEER if row[5] & 2 else 4), *row[6:]
    assert len(ours) == 400 and list(map(comparable, ours)) == list(map(comparable, theirs))
    assert spe_diagnostics(database) == {}


def test_the_reports_read_it(tmp_path):
    database = decoded(tmp_path, trace(b"".join([
        packets(CODE, "store", 10, tid=7, address=DATA, physical=0x9000, events=L1),
        packets(CODE + 4, "load", 11, tid=8, address=DATA + 8, physical=0x9008, latency=90,
                source=9),
        packets(CODE + 8, "branch", 12, tid=7, target=CODE, events=MISPREDICTED),
        packets(CODE + 8, "branch", 13, tid=7, target=CODE + 12, events=NOT_TAKEN),
        packets(KERNEL, "other", 14, tid=7)])))
    [line] = pconv_json("mem", database, "--by", "cacheline")
    assert line.items() >= {"cacheline": hex(DATA), "samples": 2, "peer": 1, "threads": 2,
                            "mapping": "table", "mean_latency": 90}.items()
    [branch] = pconv_json("branches", database, "--by", "address")
    assert branch.items() >= {"from_offset": 8, "to_offset": 0, "taken": 1,
                              "mispredicted": 1}.items()
    assert query(database, "SELECT mode, dso, sum(period), is_exact FROM sample GROUP BY 1") == [
        ("kernel", "[kernel.kallsyms]", spe.PERIOD, 1), ("user", "app", 4 * spe.PERIOD, 1)]


def test_a_late_buffer_is_named_by_the_maps_of_its_time(tmp_path):
    filler = [spe.comm(time_of(30) + i, 9, 9, "x" * 200) for i in range(6000)]
    database = decoded(tmp_path, spe.mmap(time_of(20), 7, CODE, "/opt/other"), *filler,
                       *[spe.ROUND] * 4,
                       trace(packets(CODE, ticks=10, tid=7) + packets(CODE, ticks=25, tid=7)))
    assert query(database, "SELECT dso FROM sample ORDER BY id") == [("app",), ("other",)]


def test_each_core_numbers_its_sources_in_its_own_way(tmp_path):
    load = packets(CODE, ticks=10, tid=7, source=8, events=L1 | L1_MISS)
    database = decoded(tmp_path, *(trace(load, cpu) for cpu in range(3)),
                       cores=[spe.NEOVERSE_N1, 0xC00FAC30, spe.UNKNOWN_CORE])
    assert query(database, "SELECT level FROM memory_access ORDER BY cpu") == [
        ("L2 hit",), ("L1 hit",), ("L1 miss",)]


def test_packets_of_a_later_version_are_stepped_over(tmp_path):
    extended_address, new_counter = b"\x21\xb0" + b"\x71" * 8, b"\x9e\1\1"
    database = decoded(tmp_path, trace(
        packets(CODE, tid=7)[:-1] + extended_address + new_counter + struct.pack("<BQ", 0x71, 10)))
    assert query(database, "SELECT ip, ts FROM sample") == [(CODE, time_of(10))]
    assert spe_diagnostics(database) == {}


def test_what_is_missing_or_damaged_is_said(tmp_path):
    whole = packets(CODE, ticks=10, tid=7)
    truncated = spe.sideband(11, struct.pack("<QQQ", 0, 64, 1), time_of(5), 7)
    database = decoded(tmp_path, truncated, trace(b"\x07" + whole + whole + whole[:16]),
                       trace(packets(CODE, ticks=11), cpu=1, tid=7),
                       trace(packets(CODE), cpu=-1, tid=8))
    assert query(database, "SELECT pid, tid, cpu, ts, dso FROM sample ORDER BY id") == [
        (7, 7, 0, time_of(10), "app"), (7, 7, 1, time_of(11), "app"), (7, 8, None, None, "app")]
    assert spe_diagnostics(database) == {"spe_record_damaged": 2, "spe_records_lost": 1,
                                         "spe_thread_guessed": 1, "spe_time_missing": 1}
    assert "incomplete: The Arm SPE trace lacks" in pconv("mem", database).stderr
