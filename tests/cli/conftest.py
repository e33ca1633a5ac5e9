import pytest

from harness import SAMPLES
from recording import need
from workloads import build


@pytest.fixture(scope="session")
def demo(tmp_path_factory):
    """samples/demo.c, built with frame pointers. Skips where pconv may not record."""
    need()
    flags = ["-O1", "-fno-omit-frame-pointer", "-fno-optimize-sibling-calls", "-pthread"]
    return build(SAMPLES / "demo.c", tmp_path_factory.mktemp("demo") / "demo", *flags)
