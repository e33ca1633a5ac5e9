"""Makes up recordings whose stacks have chosen names, by way of a kernel symbol list."""

from harness import convert, tool

KERNEL, MODULE = 0xFFFFFFFF81000000, 0xFFFFFFFFC0400000
FUNCTION_SIZE = 0x100


class Kernel:
    """Functions of [kernel.kallsyms]; those named mod_* are in the module [mod]."""

    def __init__(self, *names):
        self.starts = {
            name: (MODULE if name.startswith("mod_") else KERNEL) + FUNCTION_SIZE * (i + 1)
            for i, name in enumerate(names)
        }

    def stack(self, *names):
        """The words of a synth sample with this stack, innermost first."""
        chain = [str(self.starts[name] + 8) for name in names]
        return f"mode=kernel ip={chain[0]} chain=kernel,{','.join(chain)}"

    def convert(self, database, events, records, *flags):
        size = FUNCTION_SIZE * (len(self.starts) + 2)
        symbols = [f"{KERNEL:x} T _text", f"{KERNEL + size:x} T _etext"] + [
            f"{start:x} t {name}" + ("\t[mod]" if start >= MODULE else "")
            for name, start in self.starts.items()
        ]
        kallsyms, recording = database.with_suffix(".kallsyms"), database.with_suffix(".data")
        kallsyms.write_text("\n".join(symbols) + "\n")
        maps = f"mmap old mode=kernel pid=-1 size={size}"
        tool("synth", recording, input="\n".join([
            "machine hostname=elsewhere release=6.1.0",
            *events,
            f"{maps} start={KERNEL} pgoff={KERNEL} path=[kernel.kallsyms]_text",
            f"{maps} start={MODULE} path=/lib/modules/mod.ko",
            *records,
        ]) + "\n")
        return convert(recording, database, "--kallsyms", kallsyms, *flags)


def pick(rows, *columns):
    return [tuple(row[column] for column in columns) for row in rows]
