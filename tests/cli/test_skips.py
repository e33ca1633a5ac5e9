"""CI must not pass because a tool went missing."""

import os
import shutil
import sys

import pytest

from harness import ROOT, run


@pytest.mark.parametrize("body, strict, status", [
    ("def test(): pytest.skip('perf is not installed')", "1", 1),
    ("def test(): pytest.skip('perf is not installed')", "", 0),
    ("def test(): pytest.skip('this machine has a PMU')", "1", 0),
    ("pytest.importorskip('no_such_module')", "1", 2),
])
def test_an_unexpected_skip_fails_in_ci(tmp_path, body, strict, status):
    shutil.copy(ROOT / "tests" / "conftest.py", tmp_path)
    (tmp_path / "test_it.py").write_text(f"import pytest\n{body}\n")
    run(sys.executable, "-m", "pytest", cwd=tmp_path, status=status,
        env={**os.environ, "PCONV_STRICT_SKIPS": strict, "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"})
