"""A sample's stack and its other fields, and time off the CPU."""

import collections
import json
import random
import struct

import pytest
from harness import SAMPLES, convert, one, query, synthesize

FAKE_TIME = 0xFFFFFFFF00000000
USER_MARKER = 2**64 - 512


def stacks(db):
    found = collections.defaultdict(list)
    for sample, offset in query(db, """SELECT s.id, dso_offset FROM sample s
                                       JOIN stack_frame USING (stack_id) ORDER BY s.id, level"""):
        found[sample].append(offset)
    return list(found.values())


def test_stacks_and_rollups_equal_the_chains(tmp_path):
    chance = random.Random(5)
    outer = [[chance.randrange(1, 9) * 0x100 + 1 for _ in range(chance.randrange(40))]
             for _ in range(12)]
    chains = [[chance.randrange(1, 9) * 0x100 + 2 for _ in range(chance.choice([1, 2, 30]))] +
              chance.choice(outer) for _ in range(500)]
    lines = ["event fields=callchain"] * 2
    lines += [f"ksymbol start={n * 0x100} size=0x100 name=f{n}" for n in range(1, 9)]
    total, calls = collections.Counter(), collections.Counter()
    for i, chain in enumerate(chains):
        event = i % 2 + 1
        lines.append(f"sample id={event} time={i + 1} mode=kernel ip={chain[0]} period={i} "
                     f"chain=kernel,{','.join(map(str, chain))}")
        names = [f"f{address >> 8}" for address in chain]
        total.update({(event, name): i for name in names})
        calls.update({(event, *pair): i for pair in zip(names[1:], names)})
    db = synthesize(tmp_path, "\n".join(lines), "--no-symbols")
    assert stacks(db) == [[address % 0x100 for address in chain] for chain in chains]
    assert {row[:2]: row[2] for row in query(
        db, "SELECT event_id, function, total FROM function_profile")} == total
    assert {row[:3]: row[3] for row in query(
        db, "SELECT event_id, caller, callee, total FROM call_profile")} == calls


@pytest.mark.parametrize("seed", range(4))
def test_each_prefix_and_each_profile_row_is_stored_once(tmp_path, seed):
    chance, chains = random.Random(seed), [(1,)]
    for _ in range(1000):
        known = chance.choice(chains)
        more = (chance.randrange(1, 4) for _ in range(chance.choice([0, 1, 1, 6])))
        chains.append((*known[:chance.randint(1, len(known))], *more))
    lines = ["event fields=callchain"] * 2
    lines += [f"sample id={chance.randint(1, 2)} pid={chance.randint(1, 3)} time={i + 1} "
              f"mode=kernel ip=9 chain=kernel,9,{','.join(map(str, reversed(chain)))}"
              for i, chain in enumerate(chains)]
    db = synthesize(tmp_path, "\n".join(lines), "--no-symbols")
    assert stacks(db) == [[9, *reversed(chain)] for chain in chains]
    prefixes = {chain[:depth + 1] for chain in chains for depth in range(len(chain))}
    assert one(db, "SELECT count(*) FROM stack") == len(prefixes) + len(set(chains))
    assert sorted(query(db, "SELECT event_id, tid, stack_id, samples FROM profile")) == query(
        db, """SELECT event_id, tid, stack_id, count(*) FROM sample
               GROUP BY 1, 2, 3 ORDER BY 1, 2, 3""")


def test_deferred_chains_are_completed(tmp_path):
    db = synthesize(tmp_path, """event fields=callchain flags=defer_callchain
        sample pid=1 time=1 mode=kernel ip=90 chain=kernel,90,91,deferred,7
        sample pid=2 time=2 mode=kernel ip=90 chain=kernel,90,deferred,7
        round
        round
        sample pid=1 time=3 mode=kernel ip=92 chain=kernel,92,deferred,7
        deferred pid=1 time=4 cookie=7 chain=10,11
        deferred pid=1 time=5 cookie=7 chain=10,11
        sample pid=1 time=6 mode=user ip=12 chain=user,12""", "--no-symbols")
    assert stacks(db) == [[90, 91, 10, 11], [90], [92, 10, 11], [12]]
    assert query(db, "SELECT ts, stack_end FROM sample WHERE is_stack_truncated") == [
        (2, "deferred_not_found")]


@pytest.mark.parametrize("flags, expected", [
    ((), [[5, 20], [90, 10], [5, 20]]), (("--no-symbols",), [[6, 20], [10], [90, 91, 6, 20]])])
def test_the_leaf_is_the_ip_unless_chains_stay_as_recorded(tmp_path, flags, expected):
    db = synthesize(tmp_path, """event fields=callchain
        sample time=1 mode=user ip=5 chain=user,6,20
        sample time=2 mode=kernel ip=90 chain=user,10
        sample time=3 mode=user ip=5 chain=kernel,90,91,user,6,20""", *flags)
    assert stacks(db) == expected
    assert query(db, "SELECT dso FROM sample") == [
        ("[unknown]",), ("[kernel.kallsyms]",), ("[unknown]",)]


@pytest.mark.parametrize("depth, end", [(126, None), (127, "depth_limit")])
def test_a_chain_at_the_kernels_limit_is_marked(tmp_path, depth, end):
    db = synthesize(tmp_path, f"event fields=callchain\nsample ip=1 chain=user{',1' * depth}")
    assert one(db, "SELECT stack_end FROM sample") == end


def test_lbr_call_stacks_and_branch_ends(tmp_path):
    db = synthesize(tmp_path, """event fields=callchain,branches branch_type=0x801
        mmap pid=1 start=0 size=0x100 path=/no/such/a
        mmap pid=1 start=0x100 size=0x100 pgoff=0x100 path=/no/such/b
        sample pid=1 time=1 mode=user ip=0x150 chain=user,0x150 branches=40@0x140@0x51,20@30@2""")
    assert stacks(db) == [[0x150, 40, 20]]
    assert query(db, "SELECT position, from_dso, to_dso, is_mispredicted, cycles FROM branch") == [
        (0, "a", "b", 1, 5), (1, "a", "a", 0, None)]


def test_memory_fields_cgroups_and_registers(tmp_path):
    load_l2_hit = 0x2 | (0x02 | 0x20) << 5
    db = synthesize(tmp_path, f"""machine arch=x86_64
        event regs=0xff0fff fields=addr,weight_struct,data_src,cgroup,data_page_size,phys_addr,regs
        cgroup time=1 cgroup=4 path=/web
        sample time=2 addr=-8 weight=0x0003000200000001 data_src={load_l2_hit} cgroup=4 """ +
                    f"data_page_size=4096 regs={','.join(map(str, range(100, 120)))}")
    assert query(db, """SELECT printf('%x', addr), weight, weight2, weight3, mem_operation,
                        mem_level, cgroup, data_page_size, code_page_size, phys_addr
                        FROM sample_detail""") == [
        ("fffffffffffffff8", 1, 2, 3, "load", "L2 hit", "/web", 4096, None, None)]
    registers = query(db, "SELECT number, value, lower(name) FROM register")
    assert [row[:2] for row in registers] == list(zip([*range(12), *range(16, 24)],
                                                      range(100, 120)))
    assert registers[7][2] == "sp"


def test_absent_fields_are_null(tmp_path):
    db = synthesize(tmp_path, "event period=50 fields=-ip,-tid,-time,-cpu,-period\nsample")
    assert query(db, "SELECT ts, pid, tid, cpu, ip, stack_id, period FROM sample") == [
        (*[None] * 6, 50)]


def tracing_data(*fields, system="test", event="probe"):
    text = (f"name: {event}\nID: 9\nformat:\n"
            "\tfield:unsigned short common_type;\toffset:0;\tsize:2;\tsigned:0;\n\n" +
            "".join(f"\tfield:{name};\toffset:{at};\tsize:{size};\tsigned:{signed};\n"
                    for name, at, size, signed in fields) + '\nprint fmt: "%d", future(C)\n')
    return (b"\x17\x08Dtracing0.6\0\0\x08" + struct.pack("<I", 4096) + b"header_page\0" + bytes(8) +
            b"header_event\0" + bytes(8) + struct.pack("<II", 0, 1) + system.encode() +
            struct.pack("<xIQ", 1, len(text)) + text.encode() + bytes(16)).hex()


def test_tracepoint_fields_of_every_shape(tmp_path):
    formats = tracing_data(("short small", 8, 2, 1), ("__u8 ip[2]", 10, 2, 0),
                           ("__data_loc char[] path", 12, 4, 0), ("u64 big", 16, 8, 0),
                           ("int pair[2]", 24, 8, 1), ("__rel_loc char[] near", 32, 4, 0))
    raw = struct.pack("<8xh2BIQ2iI", -2, 10, 200, 5 << 16 | 36, 2**64 - 1, -1, 7,
                      3 << 16 | 5) + b'"\n\xff\\\0ok\0'
    db = synthesize(tmp_path, f"""machine tracing={formats}
        event type=2 config=9 fields=raw
        sample time=1 raw={raw.hex()}
        sample time=2 raw={raw[:12].hex()}""")
    [whole], [short] = query(db, "SELECT fields FROM sample")
    assert json.loads(whole) == {"small": -2, "ip": [10, 200], "path": r'"\x0a\xff\\', "big": -1,
                                 "pair": [-1, 7], "near": "ok"}
    assert json.loads(short)["big"] is None
    assert one(db, "SELECT name FROM event") == "test:probe"
    assert one(db, "SELECT count FROM diagnostic WHERE code = 'tracepoint_too_short'") == 1


@pytest.mark.parametrize("declaration, value", [
    ('const char __attribute__((btf_type_tag("user"))) * f', 0x6261),
    ("char f[TASK_COMM_LEN]", "ab"),
    ("__u8 f[sizeof(struct in6_addr) / 4]", [97, 98, 0, 0]),
    ("unsigned int outer.f", 0x6261),
    ("__data_loc cpumask_t f", []),
])
def test_unusual_tracepoint_declarations(tmp_path, declaration, value):
    formats = tracing_data((declaration, 8, 4, 0))
    raw = bytes(8) + (b"ab\0\0" if value else bytes(4))
    db = synthesize(tmp_path, f"machine tracing={formats}\nevent type=2 config=9 fields=raw\n"
                              f"sample raw={raw.hex()}")
    assert json.loads(one(db, "SELECT fields FROM sample")) == {"f": value}


def test_raw_data_without_a_format_is_kept(tmp_path):
    raw = bytes(range(250)) * 80 + b"tail"
    db = synthesize(tmp_path, f"event type=2 config=9 fields=raw\nsample raw={raw.hex()}")
    assert query(db, "SELECT raw, fields FROM sample") == [(raw, None)]
    assert one(db, "SELECT count FROM diagnostic WHERE code = 'tracepoint_format_missing'") == 1


def test_switches_and_tracepoints_report_one_absence(tmp_path):
    db = convert(SAMPLES / "offcpu-6.1.data", tmp_path / "a.db", "--no-symbols")
    assert query(db, """SELECT count(*), count(stack_id), sum(is_preempted),
                        round(sum(duration_ns) / 1e6, 1) FROM off_cpu""") == [(40, 40, 0, 255.5)]
    assert one(db, "SELECT count(*) FROM context_switch") == 80


def test_sched_switch_alone_times_an_absence(tmp_path):
    formats = tracing_data(("int prev_pid", 8, 4, 1), ("int prev_state", 12, 4, 1),
                           ("int next_pid", 16, 4, 1), system="sched", event="sched_switch")
    switches = [(10, 5, 1, 6), (30, 6, 0x100, 5), (35, 5, 1, 6)]
    db = synthesize(tmp_path, f"machine tracing={formats}\nevent type=2 config=9 fields=raw\n" +
                    "".join(f"sample time={time} pid={fields[0]} "
                            f"raw={struct.pack('<8x3i', *fields).hex()}\n"
                            for time, *fields in switches))
    assert query(db, "SELECT tid, duration_ns, is_preempted FROM off_cpu ORDER BY start_ts") == [
        (5, 20, 0), (6, 5, 1), (5, None, 0)]


def test_bpf_off_cpu_totals(tmp_path):
    db = synthesize(tmp_path, f"""event name=cpu-clock fields=callchain
        event name=offcpu-time type=1 config=10 fields=callchain
        sample time=50 pid=5
        sample id=2 time={FAKE_TIME} pid=5 mode=user period=700 ip=10 chain=user,10,11""")
    assert query(db, "SELECT source, tid, start_ts, duration_ns FROM off_cpu") == [
        ("bpf_total", 5, None, 700)]
    assert query(db, "SELECT first_ts, last_ts FROM recording") == [(50, 50)]


def test_bpf_off_cpu_samples_in_raw(tmp_path):
    def raw(pid, tid, ns):
        return struct.pack("<IIQQ3QQ4x", pid, tid, ns, 3, USER_MARKER, 10, 11, 0).hex()

    db = synthesize(tmp_path, f"""event name=offcpu-time type=1 config=10 fields=raw
        comm pid=5 tid=6 time=1 name=sleeper
        sample time=1000 pid=99 mode=kernel ip=90 raw={raw(6, 5, 600)}
        sample time={FAKE_TIME} raw={raw(5, 6, 40)}""")
    assert query(db, "SELECT source, comm, start_ts, end_ts, duration_ns FROM off_cpu") == [
        ("bpf", "sleeper", 400, 1000, 600), ("bpf_total", "sleeper", None, None, 40)]
    assert stacks(db) == [[10, 11]] * 2
