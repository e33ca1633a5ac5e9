"""Small programs built from text, and databases with a sample at each byte of their code."""

import re

from harness import convert, run
from workloads import build, build_id, file_offsets, synthesize

PRELUDE = """
#define APART __attribute__((noinline))
#define WITHIN static inline __attribute__((always_inline))
#define SPIN(n) for (long i = 0; i < (n); i++) __asm__ volatile("")
"""


def compile_files(directory, files, compiler, *flags):
    for name, text in files.items():
        (directory / name).parent.mkdir(parents=True, exist_ok=True)
        (directory / name).write_text(("" if name.endswith(".rs") else PRELUDE) + text)
    first, *others = (directory / name for name in files if not name.endswith(".h"))
    return build(first, directory / "app", *others, *flags, compiler=compiler)


def profile(binary, pattern):
    """A database with a sample at each byte of the symbols that match the pattern."""
    rows = re.findall(r"^(\w+) (\w+) [tTW] (\S+)$", run("nm", "-S", binary).stdout, flags=re.M)
    addresses = {int(start, 16) + i for start, size, name in rows if re.search(pattern, name)
                 for i in range(int(size, 16))}
    recording = synthesize(binary.with_suffix(".data"), binary,
                           file_offsets(binary, sorted(addresses)), f"build_id={build_id(binary)}")
    return convert(recording, binary.with_suffix(".db"), "--force")


COLD = """
#ifndef STORAGE
#define STORAGE
#endif
__attribute__((cold)) APART void rare(void) { SPIN(1); }
STORAGE APART int parse(int x) { SPIN(99); if (x == 1) { rare(); SPIN(99); rare(); } return x; }
int main(int argc, char **argv) { return parse(argc); }
"""


NAMESAKES = {
    "main.c": "void one(int), two(int); int main(int n, char **v) { one(n); two(n); }",
    "a/util.c": "static APART void helper(int n) { SPIN(n); } void one(int n) { helper(n); }",
    "b/util.c": "static APART void helper(int n) { SPIN(n * 3); } void two(int n) { helper(n); }",
}


def assembled(directory, *files, first_file="f0.c"):
    """Each file is a list of functions. Names joined by = are aliases, with their binding first."""
    texts = {}
    for number, functions in enumerate(files):
        lines = [f'.file "f{number}.c"' if number else f'.file "{first_file}"']
        for aliases in functions:
            names = [name.split(":")[-1] for name in aliases.split("=")]
            lines += [f'.{kind} "{name}"' for kind, name in re.findall(r"(\w+):([^=]+)", aliases)]
            lines += [f'.type "{name}", "function"\n"{name}":' for name in names]
            lines += ["nop", *(f'.size "{name}", . - "{name}"' for name in names)]
        texts[f"f{number}.S"] = "\n".join(lines) + "\n"
    return compile_files(directory, texts, "gcc", "-g0", "-shared", "-nostdlib")
