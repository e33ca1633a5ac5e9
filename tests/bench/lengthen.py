"""Makes a long recording by repeating the samples of one that perf wrote on this machine."""

import struct
from array import array
from collections.abc import Iterator
from pathlib import Path

SAMPLE, EXIT, ATTR, FINISHED_ROUND = 9, 4, 64, 68
SAMPLE_TYPE_AT = 24
BEFORE_TIME = 1 << 0 | 1 << 1 | 1 << 16  # ip, tid and identifier
DATA_SIZE_AT, FEATURES_AT, HEADER_SIZE, SECTION_SIZE = 48, 72, 104, 16
DIR_FORMAT = 24


class Recording:
    def __init__(self, path: Path, keeps_rounds: bool = True) -> None:
        self.bytes = path.read_bytes()
        self.attr_size, self.attrs_at, self.attrs_size, self.data_at, self.data_size = (
            struct.unpack_from("5Q", self.bytes, 16))
        self.features = int.from_bytes(self.bytes[FEATURES_AT:HEADER_SIZE], "little")
        sample_type, = struct.unpack_from("Q", self.bytes, self.attrs_at + SAMPLE_TYPE_AT)
        time_word = 1 + (sample_type & BEFORE_TIME).bit_count()

        self.first = bytearray()  # with the maps and names
        repeated = bytearray()
        self.time_words = []
        for kind, record in self.records():
            if kind == EXIT or (kind == FINISHED_ROUND and not keeps_rounds):
                continue
            self.first += record
            if kind == SAMPLE:
                self.time_words.append(len(repeated) // 8 + time_word)
            if kind in (SAMPLE, FINISHED_ROUND):
                repeated += record
        self.repeated = bytes(repeated)

    def records(self) -> Iterator[tuple[int, bytes]]:
        at = self.data_at
        while at < self.data_at + self.data_size:
            kind, _, size = struct.unpack_from("IHH", self.bytes, at)
            yield kind, self.bytes[at:at + size]
            at += size

    def copies(self, times: int) -> Iterator[bytes]:
        yield bytes(self.first)
        words = array("Q", self.repeated)
        stamps = [words[at] for at in self.time_words]
        span = max(stamps) - min(stamps) + 1
        for _ in range(times - 1):
            for at in self.time_words:
                words[at] += span
            yield words.tobytes()

    def write_file(self, path: Path, times: int, is_directory_header: bool = False) -> Path:
        table_at = self.data_at + self.data_size
        bits = [bit for bit in range(self.features.bit_length()) if self.features >> bit & 1]
        sections = {}
        for i, bit in enumerate(bits):
            at, size = struct.unpack_from("2Q", self.bytes, table_at + i * SECTION_SIZE)
            sections[bit] = self.bytes[at:at + size]
        if is_directory_header:
            sections[DIR_FORMAT] = struct.pack("Q", 1)
        with path.open("wb") as out:
            out.write(self.bytes[:self.data_at])
            out.writelines(self.copies(times))
            data_size = out.tell() - self.data_at
            at = out.tell() + len(sections) * SECTION_SIZE
            for bit in sorted(sections):
                out.write(struct.pack("2Q", at, len(sections[bit])))
                at += len(sections[bit])
            out.writelines(sections[bit] for bit in sorted(sections))
            out.seek(DATA_SIZE_AT)
            out.write(struct.pack("Q", data_size))
            out.seek(FEATURES_AT)
            out.write(sum(1 << bit for bit in sections).to_bytes(32, "little"))
        return path

    def write_pipe(self, path: Path, times: int) -> Path:
        with path.open("wb") as out:
            out.write(b"PERFILE2" + struct.pack("Q", 16))
            for at in range(self.attrs_at, self.attrs_at + self.attrs_size, self.attr_size):
                ids_at = at + self.attr_size - SECTION_SIZE
                start, size = struct.unpack_from("2Q", self.bytes, ids_at)
                body = self.bytes[at:ids_at] + self.bytes[start:start + size]
                out.write(struct.pack("IHH", ATTR, 0, 8 + len(body)) + body)
            out.writelines(self.copies(times))
        return path

    def write_directory(self, path: Path, times: int) -> Path:
        """The copies alternate between two files, so that their times interleave."""
        path.mkdir(exist_ok=True)
        self.write_file(path / "data", 1, is_directory_header=True)
        with (path / "data.0").open("wb") as even, (path / "data.1").open("wb") as odd:
            for i, copy in enumerate(self.copies(times)):
                if i:
                    (even, odd)[i % 2].write(copy)
        return path
