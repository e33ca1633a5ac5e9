"""Makes up recordings of the scheduler, and simulates one whose every state is known."""

import random
import struct
from collections import Counter

PREEMPTED, SLEEPS, BLOCKS = 0x100, 1, 2
HARD_IRQ, SOFT_IRQ = 0x08, 0x10
STATE_AFTER = {PREEMPTED: "runnable", SLEEPS: "sleeping", BLOCKS: "blocked"}
FORMATS = {"sched_switch": ["prev_pid", "prev_state", "next_pid"], "sched_waking": ["pid"]}
CPUS, PID = 2, 10


def tracing_data():
    texts = [(f"name: {name}\nID: {number}\nformat:\n"
              "\tfield:unsigned short common_type;\toffset:0;\tsize:2;\tsigned:0;\n\n" +
              "".join(f"\tfield:int {field};\toffset:{8 + 4 * i};\tsize:4;\tsigned:1;\n"
                      for i, field in enumerate(fields)) + '\nprint fmt: ""\n').encode()
             for number, (name, fields) in enumerate(FORMATS.items(), 1)]
    return (b"\x17\x08Dtracing0.6\0\0\x08" + struct.pack("<I", 4096) + b"header_page\0" + bytes(8) +
            b"header_event\0" + bytes(8) + struct.pack("<II", 0, 1) + b"sched" +
            struct.pack("<xI", len(texts)) +
            b"".join(struct.pack("<Q", len(text)) + text for text in texts) + bytes(16)).hex()


def events(target=-1, cpus=CPUS, switch="period=1"):
    """sched_switch has the ids 10 and up, sched_waking 20 and cpu-clock 30: one for each CPU."""
    def ids(first):
        return "ids=" + ",".join(f"{first + cpu}@{cpu}@{target}" for cpu in range(cpus))

    return [f"machine cpus={CPUS} tracing={tracing_data()}",
            f"event type=2 config=1 fields=raw,callchain {switch} {ids(10)}",
            f"event type=2 config=2 fields=raw,callchain period=1 {ids(20)}",
            f"event name=cpu-clock type=1 config=0 fields=callchain {ids(30)}"]


def origin(time, tid, cpu, first_id=10):
    return f"id={first_id + cpu} time={time} cpu={cpu} pid={PID if tid else 0} tid={tid}"


def switch(time, tid, to, how=SLEEPS, cpu=0, stack="", shift=0):
    """`shift` is what a pid namespace takes off each tid."""
    raw = struct.pack("<4x4i", tid and tid + shift, tid and tid + shift, how, to and to + shift)
    return f"sample {origin(time, tid, cpu)} period=1 raw={raw.hex()} {stack}"


def waking(time, tid, woken, flags=0, cpu=0, stack="", shift=0):
    raw = struct.pack("<2xBx2i", flags, tid and tid + shift, woken + shift)
    return f"sample {origin(time, tid, cpu, 20)} raw={raw.hex()} {stack}"


def names(**tids):
    return [f"comm id=10 pid={PID} tid={tid} name={name}" for name, tid in tids.items()]


class Simulation:
    """Threads run, sleep, wake each other, fork and exit, at random."""

    def __init__(self, seed, has_records=False, shift=0, steps=300):
        self.random, self.has_records, self.shift = random.Random(seed), has_records, shift
        self.time = self.start = 1000
        self.running = [11, 0]
        self.states = {11: "running", 12: "sleeping", 13: "runnable", 14: "sleeping"}
        self.history = {tid: [(self.time, state)] for tid, state in self.states.items()}
        self.lines = names(a=11, b=12, c=13, d=14) + [f"sample {origin(self.time, 11, 0, 30)}"]
        self.wakeups = Counter()
        for _ in range(steps):
            self.time += self.random.randint(1, 50)
            self.random.choice([self.switch] * 12 + [self.wake] * 8 + [self.fork, self.exit])(
                self.random.randrange(CPUS))
        # Each thread shows itself at last, since a tid in a namespace is known by nothing else.
        for cpu in [0, 1] * len(self.states):
            self.time += 1
            self.switch(cpu, SLEEPS)
        self.end = self.time + 1
        self.lines.append(f"sample {origin(self.end, 0, 0, 30)}")

    def become(self, tid, state):
        if tid:
            self.states[tid] = state
            self.history.setdefault(tid, []).append((self.time, state))

    def pick(self, *states):
        return self.random.choice([t for t, s in self.states.items() if s in states] or [0])

    def switch(self, cpu, how=None):
        tid, to = self.running[cpu], self.pick("runnable")
        how = how or self.random.choice(list(STATE_AFTER))
        if tid == to:
            return
        self.lines.append(switch(self.time, tid, to, how, cpu, shift=self.shift))
        if self.has_records:
            self.lines += [f"switch {origin(self.time, tid, cpu)} out other_tid={to}",
                           f"switch {origin(self.time, to, cpu)} other_tid={tid}"]
        if self.states.get(tid) == "running":
            self.become(tid, STATE_AFTER[how])
        self.become(to, "running")
        self.running[cpu] = to

    def wake(self, cpu):
        tid, woken = self.running[cpu], self.pick("sleeping", "blocked")
        flags = self.random.choice([0, 0, HARD_IRQ])
        if woken:
            line = waking(self.time, tid, woken, flags, cpu, shift=self.shift)
            self.lines += [line] * self.random.randint(1, 2)
            self.wakeups[woken, None if flags or not tid else tid] += 1
            self.become(woken, "runnable")

    def fork(self, cpu):
        tid, child = self.running[cpu], max(self.states) + 1
        if tid:
            self.lines.append(f"fork {origin(self.time, child, cpu)} ppid={PID} ptid={tid}")
            self.become(child, "runnable")

    def exit(self, cpu):
        tid = self.running[cpu]
        if tid > 14:
            self.lines.append(f"exit {origin(self.time, tid, cpu)} ppid=1")
            self.become(tid, None)
            self.time += 1
            self.switch(cpu, SLEEPS)

    def truth(self):
        return [(tid, state, start, end) for tid, history in sorted(self.history.items())
                for (start, state), (end, _) in zip(history, history[1:] + [(self.end, None)])
                if state]

    def script(self, lines=None):
        flags = " flags=context_switch" if self.has_records else ""
        return "\n".join(events(switch="period=1" + flags) + (lines or self.lines)) + "\n"

    def with_a_loss(self):
        """The script, less a run of the records of one CPU."""
        cpu = self.random.randrange(CPUS)
        start = self.random.randrange(self.start + 1, self.end - 1000)
        end = start + self.random.randint(100, 900)

        def time_of(line):
            return int(line.partition("time=")[2].partition(" ")[0] or 0)

        kept = [line for line in self.lines if not (
            start <= time_of(line) < end and f"cpu={cpu}" in line and line[0] == "s")]
        return self.script(sorted([f"lost {origin(end, 0, cpu)} count=9", *kept], key=time_of))
