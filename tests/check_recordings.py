"""Lines for synth, from which the tests of checks make recordings."""

import struct

MS = 1_000_000
START = 1000 * MS
CYCLES, INSTRUCTIONS = "name=cycles type=0 config=0", "name=instructions type=0 config=1"
CPU_CLOCK, TASK_CLOCK = "name=cpu-clock type=1 config=0", "name=task-clock type=1 config=1"
FAULTS = "name=page-faults type=1 config=2"
HYBRID = [
    f"name=cpu_atom/instructions/ type=0 config={8 << 32 | 1}",
    f"name=cpu_core/instructions/ type=0 config={4 << 32 | 1}",
]
ON_EXEC = [f"{event} flags=enable_on_exec" for event in (CYCLES, INSTRUCTIONS)]


def group(leader, member, steps, release="6.1.0", read="enabled,running,id,group"):
    """A step is what each counted, and the ms for which a throttle before it stopped the leader."""
    yield f"machine release={release}"
    yield f"event {leader} period={MS} read={read} ids=1@0@7"
    yield f"event {member} period=0 read={read} ids=2@0@7 member"
    now = first = second = 0
    for one, other, stopped in steps:
        if stopped:
            yield f"throttle time={START + now + 1} pid=7"
            yield f"unthrottle time={START + now + stopped * MS} pid=7"
        now, first, second = now + (1 + stopped) * MS, first + one, second + other
        times = f"time={START + now} enabled={now} running={now}"
        yield f"sample pid=7 {times} values={first}@1,{second}@2"


def counts(events, *rounds):
    """A round is (value, enabled ms, running ms) for each event, or "final" to end a run."""
    yield "machine counts"
    yield from (f"event {event} period=0 read=enabled,running" for event in events)
    yield from ("thread_map tids=7", "cpu_map cpus=-1", "stat_config")
    for number, readings in enumerate(rounds, 1):
        if readings == "final":
            yield "stat_round final"
            continue
        for event, (value, enabled, running) in enumerate(readings, 1):
            times = f"enabled={round(enabled * MS)} running={round(running * MS)}"
            yield f"stat id={event} cpu=-1 value={round(value)} {times}"
        yield f"stat_round elapsed={number * 100 * MS}"


def samples(count, words="", step=MS, start=START, pid=7):
    return [f"sample pid={pid} time={round(start + n * step)} {words}" for n in range(round(count))]


def update(kind, stream, *words):
    """One of the records of formats/perf/audit.h."""
    body = struct.pack(f"<{2 + len(words)}q", 0x70630000 + kind, stream, *map(round, words))
    return f"record type=78 body={body.hex()}"


def run(cpu_ns=MS, system_ns=0, target=0, status=0, signal=-1, interrupted=0):
    times = [cpu_ns - system_ns, system_ns] * 2
    return update(0, 1, START, START + 1000 * MS, target, interrupted, 7, status, signal, *times)


def change(kind, cpu=-1):
    kinds = ["online", "offline", "enabled", "disabled"]
    return update(1, 1, START + 500 * MS, kinds.index(kind), cpu, 0)


def audited(weight, counted, enabled=None, running=None, event=CPU_CLOCK, flags="", count=100,
            **charged):
    """One task, whose samples weigh `weight`. The times default to `counted`."""
    enabled = counted if enabled is None else enabled
    yield f"event {event} period={round(weight / count)} ids=1@0@7 flags=inherit{flags}"
    yield from samples(count)
    yield run(**{"cpu_ns": enabled, **charged})
    yield update(2, 1, counted, enabled, enabled if running is None else running)


def cpus(span_ms, period_ms, silent=((), ()), pid=0, event=CPU_CLOCK):
    """A clock on two whole CPUs. Each may be silent between two times, in ms."""
    yield f"event {event} period={period_ms * MS} ids=1@0@-1,2@1@-1"
    for cpu, hole in enumerate(silent):
        for ms in sorted({*range(0, span_ms + 1, period_ms), *hole}):
            if ms <= span_ms and not (hole and hole[0] < ms < hole[1]):
                yield f"sample id={cpu + 1} cpu={cpu} pid={pid} time={START + round(ms * MS)}"


def children(count, life_ns, sampled, period=MS, are_threads=False, opened="1@0@7", overlap=False):
    """A task with `sampled` samples, whose children have none."""
    yield f"event {CPU_CLOCK} period={period} ids={opened} flags=inherit,enable_on_exec"
    yield from samples(sampled)
    for tid in range(100, 100 + count):
        who = f"pid={7 if are_threads else tid} tid={tid} ppid=7"
        start = START + tid * (1 if overlap else round(life_ns))
        yield from (f"fork {who} time={start}", f"exit {who} time={start + round(life_ns)}")


def in_kernel(name, count, total):
    """A profile with `count` of its samples in a named function, and the rest in no map."""
    yield f"event {CPU_CLOCK} period={MS}"
    yield f"ksymbol start=0xffffffffa0000000 size=64 name={name} time=1"
    yield from samples(count, "mode=kernel ip=0xffffffffa0000010")
    yield from samples(total - round(count), "ip=0x1000", start=2 * START)


def late_timer(kept, lost, step=2 * MS, opened=f"period={MS}", period=MS, exits=True):
    """A clock whose closing total says that samples were lost."""
    yield f"event {CPU_CLOCK} {opened}"
    yield from samples(kept, f"period={round(period)}", step)
    if exits:
        yield f"exit pid=7 time={round(START + kept * step)}"
    yield f"lost_samples count={round(lost)}"


def overwritten(late_ms, count=200, has_map=True):
    """A second of samples, of which the first `late_ms` are gone."""
    yield f"event {CPU_CLOCK} period={MS} flags=write_backward,enable_on_exec"
    if has_map:
        yield f"mmap pid=7 start=0x1000 size=0x1000 path=/opt/demo/absent time={START}"
    yield from samples(count, step=(1000 - late_ms) * MS / (count - 1), start=START + late_ms * MS)
