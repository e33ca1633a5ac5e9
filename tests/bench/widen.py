"""Deals out the samples of one recording: over a big machine, or over many recordings."""

import random
from array import array
from collections.abc import Iterator
from pathlib import Path

from lengthen import FINISHED_ROUND, SAMPLE, Recording

CPUS, THREADS = 256, 10_000
FIRST_TID = 1 << 22  # above any that the kernel gives
HALF_WORD = 32
PIECES, PIECE_SAMPLES = 200, 1000


class WideRecording(Recording):
    """Its samples must start with ip, pid and tid, time and CPU, as with --sample-cpu."""

    def copies(self, times: int) -> Iterator[bytes]:
        chance = random.Random(1)
        copies = super().copies(times)
        yield next(copies)
        for copy in copies:
            words = array("Q", copy)
            for at in self.time_words:
                pid = words[at - 1] % (1 << HALF_WORD)
                words[at - 1] = (FIRST_TID + chance.randrange(THREADS)) << HALF_WORD | pid
                words[at + 1] = chance.randrange(CPUS)
            yield words.tobytes()


class ShortRecording(Recording):
    """Each piece has all the maps and names, and the next few samples."""

    def __init__(self, path: Path) -> None:
        super().__init__(path)
        self.samples = [record for kind, record in self.records() if kind == SAMPLE]
        self.others = b"".join(record for kind, record in self.records()
                               if kind not in (SAMPLE, FINISHED_ROUND))
        self.piece = 0

    def copies(self, times: int) -> Iterator[bytes]:
        size = min(PIECE_SAMPLES, len(self.samples) // PIECES)
        yield self.others
        yield from self.samples[self.piece * size:(self.piece + 1) * size]

    def write_pieces(self, folder: Path) -> Iterator[Path]:
        folder.mkdir(exist_ok=True)
        for piece in range(PIECES):
            self.piece = piece
            yield self.write_file(folder / f"{piece}.data", 1)
