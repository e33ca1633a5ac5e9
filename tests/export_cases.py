"""Recordings and helpers that the tests of the exports share."""

from harness import SAMPLES, convert, query, tool

NAMED = ("--symfs", SAMPLES / "symfs")
KERNEL_START = 0xFFFFFFFFC0000000
MARKUP = "</script><b>"

# Each name as it is recorded, and as the database spells it.
AWKWARD_NAMES = {
    "a;b": "a;b",
    "f(int, char) const": "f(int, char) const",
    "worker 2": "worker 2",
    "# note": "# note",
    " padded ": " padded ",
    "two\nlines": r"two\x0alines",
    "\x1b[31mred": r"\x1b[31mred",
    "back\\slash": r"back\\slash",
    "quote\"'": "quote\"'",
    "${script}": "${script}",
    "<!--<script>": "<!--<script>",
    MARKUP: MARKUP,
}


def spelled(name):
    return "".join(f"\\x{byte:02x}" for byte in name.encode())


def synthesized(directory, lines):
    tool("synth", directory / "made.data", input="\n".join(lines) + "\n")
    return convert(directory / "made.data", directory / "made.db")


def with_stacks(directory, stacks, comm="app"):
    """A database of (function names from the root down, period) samples."""
    names = dict.fromkeys(name for stack, _ in stacks for name in stack)
    starts = {name: KERNEL_START + 64 * i for i, name in enumerate(names)}
    lines = ["event name=ticks fields=callchain", f'comm pid=7 time=1 name="{spelled(comm)}"']
    lines += [f'ksymbol time=1 start={at} size=64 name="{spelled(n)}"' for n, at in starts.items()]
    for time, (stack, period) in enumerate(stacks, 10):
        chain = [str(starts[name] + 8) for name in reversed(stack)]
        lines.append(f"sample pid=7 time={time} mode=kernel period={period} ip={chain[0]} "
                     f"chain=kernel,{','.join(chain)}")
    return synthesized(directory, lines)


def with_awkward_names(directory):
    """Under a thread named like markup, main calls each name; the nth weighs 100 n."""
    stacks = [(["main", name], 100 * n) for n, name in enumerate(AWKWARD_NAMES, 1)]
    return with_stacks(directory, stacks, comm=MARKUP)


def awkward_weights():
    return {name: 100 * n for n, name in enumerate(AWKWARD_NAMES.values(), 1)}


def named_weights(database):
    """(self, total) of each function that has a name."""
    rows = query(database, """SELECT function, sum(self), sum(total) FROM function_profile
                              WHERE function <> '[unknown]' GROUP BY function""")
    return {name: (own, total) for name, own, total in rows}
