"""Makes the recording of a big machine, by dealing out the samples of a small one."""

import random
from array import array
from collections.abc import Iterator

from lengthen import Recording

CPUS, THREADS = 256, 10_000
FIRST_TID = 1 << 22  # above any that the kernel gives
HALF_WORD = 32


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
