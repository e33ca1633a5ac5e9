"""Writes Arm SPE's packets, and a perf.data around them as perf record would on an Arm server."""

import struct

PMU, EVENT_ID, PERIOD = 8, 5, 4096
MAGIC = 0x1010101010101010
NEOVERSE_N1, UNKNOWN_CORE = 0x413FD0C1, 0x461F0010
SHIFT, MULTIPLIER, ZERO = 22, 40 << 22, 1000  # a counter of 25 MHz
OPERATIONS = {"other": b"\x48\0", "load": b"\x49\0", "store": b"\x49\1", "branch": b"\x4a\1"}


def time_of(ticks):
    return ZERO + (ticks * MULTIPLIER >> SHIFT)


def packets(ip, operation="load", ticks=None, tid=None, address=None, physical=None, target=None,
            latency=None, source=None, events=2):
    """One record."""
    def packet(header, form, value):
        return b"" if value is None else struct.pack("<B" + form, header, value)

    def code(at):  # not secure, and at exception level 1 or 0
        return at and at & (1 << 56) - 1 | 1 << 63 | (at >> 63) << 61
    return b"".join([
        packet(0xB0, "Q", code(ip)), packet(0x64, "I", tid), OPERATIONS[operation],
        packet(0x52, "H", events) if events < 1 << 16 else packet(0x62, "I", events),
        packet(0x99, "H", 3), packet(0x98, "H", latency), packet(0xB2, "Q", address),
        packet(0xB3, "Q", physical and physical | 1 << 63), packet(0xB1, "Q", code(target)),
        packet(0x53, "H", source), packet(0x71, "Q", ticks) or b"\1"])


def padded(data, size=8):
    return data + bytes(-len(data) % size)


def record(kind, body, misc=0):
    return struct.pack("<IHH", kind, misc, 8 + len(padded(body))) + padded(body)


def sideband(kind, body, time, pid, tid=None, cpu=0, misc=0):
    trailer = struct.pack("<iiQQQ", pid, pid if tid is None else tid, time, cpu, EVENT_ID)
    return record(kind, padded(body) + trailer, misc)


def comm(time, pid, tid, name):
    return sideband(3, struct.pack("<ii", pid, tid) + name.encode() + b"\0", time, pid, tid)


def mmap(time, pid, start, path):
    fields = struct.pack("<iiQQQ", pid, pid, start, 0x10000, 0)
    return sideband(1, fields + path.encode() + b"\0", time, pid, misc=2)


def switch(time, cpu, pid, tid):
    """From the idle task to this one."""
    return sideband(15, struct.pack("<ii", pid, tid), time, 0, cpu=cpu, misc=1 << 13)


def trace(data, cpu=0, tid=-1):
    data = padded(data)
    return record(71, struct.pack("<QQQIiiI", len(data), 0, 0, max(cpu, 0), tid, cpu, 0)) + data


ROUND = record(68, b"")


def recording(*records, midr=NEOVERSE_N1, cores=None):
    """With `cores`, the MIDR of each CPU, it has the second version of SPE's description."""
    words = [PMU, 1] if cores is None else [2, 4, PMU, len(cores)] + [
        word for cpu, core in enumerate(cores) for word in (MAGIC, cpu, 3, core, PMU, 0)]
    data = b"".join([
        record(79, struct.pack("<5QBB", SHIFT, MULTIPLIER, ZERO, 0, (1 << 56) - 1, 1, 1)),
        record(70, struct.pack(f"<II{len(words)}Q", 4, 0, *words)), *records])
    fields = 0xF | 1 << 7 | 7 << 14  # ip, tid, time, addr; cpu; weight, data_src, identifier
    attr = padded(struct.pack("<IIQQQQQ", PMU, 128, 1, PERIOD, fields, 0, 1 << 18), 128)
    attrs_at, data_at = 112, 112 + 144
    at = data_at + len(data) + 3 * 16
    sections = [struct.pack("<I", 64) + padded(b"aarch64", 64), struct.pack("<II", 4, 4),
                struct.pack("<I", 64) + padded(b"0x%016x" % midr, 64)]
    index = b"".join(struct.pack("<QQ", at + len(b"".join(sections[:i])), len(section))
                     for i, section in enumerate(sections))
    features = 1 << 6 | 1 << 7 | 1 << 9  # arch, the count of CPUs, cpuid
    header = struct.pack("<8s12Q", b"PERFILE2", 104, 144, attrs_at, 144, data_at, len(data), 0, 0,
                         features, 0, 0, 0)
    return b"".join([header, struct.pack("<Q", EVENT_ID), attr, struct.pack("<QQ", 104, 8), data,
                     index, *sections])
