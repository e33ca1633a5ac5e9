"""Made-up recordings of tracepoints, as scripts for tools/synth.c."""

import struct

from harness import synthesize

PACKING = {"long": "q", "unsigned long": "Q", "int": "i", "unsigned int": "I", "char": "s"}


def layout(fields):
    """For each "type name[count]": the declaration, its offset and its struct code."""
    offset = 8
    for field in fields:
        declaration, _, count = field.rstrip("]").partition("[")
        code = "<" + count + PACKING[declaration.rpartition(" ")[0]]
        yield field, offset, code
        offset += struct.calcsize(code)


def tracing_data(formats):
    """`formats` maps "system:name" to its fields, and then its print format if it has one."""
    data = (b"\x17\x08Dtracing0.6\0\0\x08" + struct.pack("<I", 4096) + b"header_page\0" + bytes(8) +
            b"header_event\0" + bytes(8) + struct.pack("<II", 0, len(formats)))
    for number, (event, fields) in enumerate(formats.items(), 1):
        system, name = event.split(":")
        printing = next((field for field in fields if field.startswith('"')), '""')
        text = (f"name: {name}\nID: {number}\nformat:\n"
                "\tfield:unsigned short common_type;\toffset:0;\tsize:2;\tsigned:0;\n\n" +
                "".join(f"\tfield:{field};\toffset:{offset};\tsize:{struct.calcsize(code)};"
                        f"\tsigned:{int('unsigned' not in field)};\n"
                        for field, offset, code in layout(f for f in fields if f != printing)) +
                f"\nprint fmt: {printing}\n")
        data += system.encode() + struct.pack("<xIQ", 1, len(text)) + text.encode()
    return data + bytes(16)


class Trace:
    def __init__(self, formats, arch="x86_64", rate="period=1"):
        self.formats = formats
        self.lines = [f"machine arch={arch} tracing={tracing_data(formats).hex()}"] + [
            f"event name={name} type=2 config={number} {rate} fields=raw"
            for number, name in enumerate(formats, 1)]

    def add(self, line):
        self.lines.append(line)

    def hit(self, event, time, *values, pid=7, tid=None, cpu=0):
        fields = (field for field in self.formats[event] if not field.startswith('"'))
        raw = bytes(8) + b"".join(
            struct.pack(code, *(value if isinstance(value, list) else [value]))
            for (_, _, code), value in zip(layout(fields), values))
        self.add(f"sample id={list(self.formats).index(event) + 1} time={time} pid={pid} "
                 f"tid={tid or pid} cpu={cpu} raw={raw.hex()}")

    def convert(self, directory, **options):
        return synthesize(directory, "\n".join(self.lines) + "\n", "--no-symbols", **options)
