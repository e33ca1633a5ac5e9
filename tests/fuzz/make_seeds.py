"""make_seeds.py SYNTH OUT: writes the first inputs of each fuzz target, in OUT/TARGET/."""

import gzip
import lzma
import re
import struct
import subprocess
import sys
from pathlib import Path

HERE = Path(__file__).parent
SAMPLES = HERE.parent.parent / "samples"
LARGEST_SAMPLE = 13_000
RECORD_TYPES = [*range(1, 24), *range(64, 88), *range(32769, 32780)]

Seeds = dict[str, bytes]

NAMES = [
    "std::vector<a::b<int>>::operator<<(c (*)(int)) const", "__GI_parse.lto_priv.0.cold@@V_2.34",
    "_ZN4core3ptr13drop$LT$a$GT$17h0123456789abcdefE", "Ljava/util/Map;get(I)V",
    "2024-02-29T23:59:60.123+01:00", "Feb 29 12:00:01",
]
EVENTS = [
    "cycles:u,instructions:kpp,cpu-clock",
    "g{cycles,branch-misses:P}:SD",
    "L1-dcache-load-misses,r1a8:GHIe",
    "cpu/event=0x3c,umask=1,edge,name='a,b'/u",
    "cpu_core/mem-loads,ldlat=30,period=1000/pp",
    "uncore_imc/reads/,reads,cpu_atom/cycles,config1=2/",
    "sched:sched_*,sched:sched_switch/freq=9/",
]

KALLSYMS = b"""0000000000000000 A fixed_percpu_data
ffffffff81000000 T _text
ffffffff81000000 T _stext
ffffffff81000010 t $x
ffffffff81000100 W weak\r
ffffffff81009000 D data
ffffffffc0000000 t ext4_read\t[ext4]
ffffffffc0001000 t bpf_prog_1\t[bpf]
"""

SPE_TRACE = bytes.fromhex(
    "b0000040000000008064070000004900520c00990300980900b20070000000000000b300900000000000805309"
    "00710a00000000000000b004004000000000804a01528000990300b1000040000000008001"
)

JIT_MAP = b"1000 20 JS:*f a.js:1:2\n0x1010 0x40 _ZN1a1bEv\r\n\n2000 0 _RNvCs1_1a1b\n"

LISTING = b"0000000000001139 <f>:\n    1139:\tmov    %edi,%eax\r\n    113b:      \tret\n\t...\n"
# In the form that targets/cache.c describes.
PLACES = bytes.fromhex("0103 2e11 2e12 3a03  0403 2e12 2e12 3a03  0000 0000 0000 0000")


def synthesize(synth: str, script: bytes, path: Path, *flags: str) -> bytes:
    subprocess.run([synth, *flags, str(path)], input=script, check=True)
    recording = path.read_bytes()
    path.unlink()
    return recording


def recordings(synth: str, scratch: Path) -> Seeds:
    scripts = {path.stem: path.read_bytes() for path in HERE.glob("scripts/*.synth")}
    for kind in RECORD_TYPES:
        scripts[f"type-{kind}"] = f"event name=e\nrecord type={kind} body={'00' * 64}\n".encode()
    seeds = {
        path.name: path.read_bytes()
        for path in SAMPLES.glob("*.data")
        if path.is_file() and path.stat().st_size <= LARGEST_SAMPLE
    }
    for name, script in scripts.items():
        seeds[f"{name}-pipe"] = synthesize(synth, script, scratch, "--pipe")
        if not name.startswith("type-"):
            seeds[name] = synthesize(synth, script, scratch)
            seeds[f"{name}-killed"] = synthesize(synth, script, scratch, "--killed")
    seeds["gzip"] = gzip.compress(seeds["tasks"], mtime=0)
    return seeds


def jitdump(order: str, padding: int) -> bytes:
    def record(kind: int, time: int, body: bytes) -> bytes:
        return struct.pack(order + "IIQ", kind, 16 + len(body), time) + body

    def line(address: int, file: bytes) -> bytes:
        return struct.pack(order + "QII", address, 7, 0) + file + b"\0"

    lines = struct.pack(order + "QQ", 0x1000, 2) + line(0x1040, b"a.js") + line(0x1048, b"\xff")
    load = struct.pack(order + "IIQQQQ", 5, 5, 0x1000, 0x1000, 0x80, 1) + b"f a.js:1:2\0"
    move = struct.pack(order + "IIQQQQQ", 5, 5, 0x2000, 0x1000, 0x2000, 0x80, 1)
    header = struct.pack(order + "6IQQ", 0x4A695444, 1, 40, 62, padding, 5, 0, 0)
    return header + record(2, 10, lines) + record(0, 11, load) + record(1, 12, move)


def tracepoints() -> Seeds:
    recording = (SAMPLES / "pipe-tracepoint-6.1.data").read_bytes()
    formats = re.findall(rb"name: \w+\nID: \d+\n(format:.*?print fmt: )", recording, re.DOTALL)
    common = formats[0][: formats[0].index(b"\n\n")]
    formats.append(
        common + b"\n\n"
        b"\tfield:__data_loc char[] name;\toffset:8;\tsize:4;\tsigned:1;\n"
        b"\tfield:__rel_loc u16[] list;\toffset:12;\tsize:4;\tsigned:0;\n"
        b"\tfield:const char * const argv[2 + 1];\toffset:16;\tsize:24;\tsigned:0;\n"
        b"\tfield:unsigned long rest[];\toffset:40;\tsize:0;\n"
    )
    raw = struct.pack("<Q4H", 0, 16, 4, 0, 4) + b"abc\0" + bytes(44)
    return {str(i): b"name: e\nID: 1\n" + text + b"\0" + raw for i, text in enumerate(formats)}


def unwind_seed(is_aarch64: bool, instructions: str) -> bytes:
    """In the form that targets/unwind.c describes."""
    code, stack = 1, 2
    program = bytes.fromhex(instructions)
    setting = bytes([is_aarch64, 30 if is_aarch64 else 16, 63, len(program)]) + bytes(32)
    leads_to_code = (30, 32) if is_aarch64 else (8,)
    registers = [(code, 4) if i in leads_to_code else (stack, 0) for i in range(33)]
    frames = [(stack, 16), (code, 9), (stack, 32), (code, 40), (0, 0), (code, 2)]
    return setting + program + bytes(byte for word in registers + frames for byte in word)


def x86_64_elf(sections: dict[str, bytes]) -> bytes:
    """Each section lies at 0x100 times its number, in the file and in memory."""
    names = "".join(f"\0{name}" for name in [*sections, ".shstrtab"]).encode() + b"\0"
    sections = {**sections, ".shstrtab": names}
    end = 0x100 * (len(sections) + 1)
    image = b"\x7fELF\2\1\1" + struct.pack(
        "<9xHHI3QI6H", 3, 62, 1, 0x100, 64, end, 0, 64, 56, 1, 64, len(sections) + 1, len(sections))
    image += struct.pack("<II6Q", 1, 5, 0, 0, 0, end, end, 0x1000)
    headers = bytes(64)
    for number, (name, content) in enumerate(sections.items(), 1):
        image = image.ljust(0x100 * number, b"\0") + content
        kind = {".shstrtab": 3, ".rela.plt": 4}.get(name, 1)
        headers += struct.pack("<II4QII2Q", names.index(name.encode() + b"\0"), kind,
                               6 if name in (".text", ".plt") else 2, 0x100 * number,
                               0x100 * number, len(content), 0, 0, 8, 0)
    return image.ljust(end, b"\0") + headers


def binaries() -> Seeds:
    def entry(at: int, start: int, rules: str) -> bytes:
        return struct.pack("<IIiI", 28, at + 4, start - (0x200 + at + 8), 32) + bytes.fromhex(
            "00" + rules).ljust(16, b"\0")

    # Two functions with frames, a leaf and a stub: each calls the next.
    text = b"".join(bytes.fromhex(code).ljust(32, b"\x90") for code in (
        "55 4889e5 e817000000 ffd0 5d c3", "55 4889e5 e817000000 e8d2010000 5d eb0f", ""))
    framed = "41 0e10 8602 43 0d06 4b 0c0708"
    frames = bytes.fromhex("14000000 00000000 01 7a5200 01 78 10 01 1b 0c0708 9001 0000")
    frames += entry(24, 0x100, framed) + entry(56, 0x120, framed) + entry(88, 0x140, "")
    go = struct.pack("<I2x2B8Q", 0xFFFFFFF1, 1, 8, 1, 0, 0x100, 72, 80, 80, 80, 88) + b"main.f\0\0"
    go += bytes.fromhex("00 0204 1008 0f34 00") + struct.pack("<8I", 0, 12, 64, 0, 0, 0, 0, 1)
    return {
        "shapes": (HERE.parent / "fixtures/aarch64/opt/demo/shapes").read_bytes(),
        "calls": x86_64_elf({".text": text, ".eh_frame": frames,
                             ".plt": bytes.fromhex("ff25fa000000").ljust(16, b"\x90"),
                             ".got": bytes(8), ".rela.plt": struct.pack("<3Q", 0x400, 37, 0x140)}),
        "go": x86_64_elf({".text": text, ".gopclntab": go}),
        "package": x86_64_elf({
            ".debug_cu_index": struct.pack("<4I2Q2I6I", 5, 2, 1, 2, 1, 0, 1, 0, 1, 3, 0, 0, 8, 4),
            ".debug_info.dwo": bytes(8), ".debug_abbrev.dwo": bytes(4)}),
    }


def all_seeds(synth: str, scratch: Path) -> dict[str, Seeds]:
    files = recordings(synth, scratch)
    plain = {name: file for name, file in files.items() if "-" not in name}
    return {
        "records": files,
        "decode": files,
        "convert": plain,
        "exports": plain,
        "names": {str(i): text.encode() for i, text in enumerate(NAMES)},
        "text": {path.name: path.read_bytes()[:4096]
                 for path in (Path(__file__).parents[1] / "fixtures/text").iterdir()},
        "events": {str(i): text.encode() for i, text in enumerate(EVENTS)},
        "kallsyms": {
            "plain": KALLSYMS.ljust(320, b"\n"),
            "utf-16": KALLSYMS.decode().ljust(319, "\n").encode("utf-16"),
            "gzip": gzip.compress(KALLSYMS, mtime=0),
            "xz": lzma.compress(KALLSYMS),
        },
        "jit": {"map": JIT_MAP, "big-endian": jitdump(">", 0), "v8": jitdump("<", 0xDEADBEEF)},
        "binary": binaries(),
        "objdump": {"both-programs": LISTING},
        "cache": {"sound": b"\xff\xff\0\1" + PLACES, "flipped": b"\x60\0\1\0" + PLACES,
                  "cut": b"\x60\0\0\1" + PLACES},
        "spe": {"load-and-branch": SPE_TRACE},
        "tracepoints": tracepoints(),
        "unwind": {
            "x86-slots": unwind_seed(False, "0c0710 9001 8602 48 0d06"),
            "x86-expressions": unwind_seed(False, "0f0b 7708 8000 3f1a 3b2a 3324 22 1010027708"),
            "x86-branches": unwind_seed(False, "0c0710 1610 09 7708 06 12 280100 96 96"),
            "x86-loads": unwind_seed(False, "0f0b 7700 9404 31 32 17 16 1b 22 06 9001"),
            "aarch64-slots": unwind_seed(True, "0c1f10 9d02 9e01 2d 48 0a 091e13 0b"),
        },
    }


def main(synth: str, out: Path) -> None:
    out.mkdir(parents=True, exist_ok=True)
    for target, seeds in all_seeds(synth, out / "scratch").items():
        (out / target).mkdir(exist_ok=True)
        for name, content in seeds.items():
            (out / target / name).write_bytes(content)


if __name__ == "__main__":
    main(sys.argv[1], Path(sys.argv[2]))
