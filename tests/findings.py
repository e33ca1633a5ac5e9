"""Runs `pconv check` for the tests of checks."""

import json

from harness import pconv, tool


def synthesize(path, lines):
    tool("synth", path, input="\n".join(lines) + "\n")
    return path


def check(source, *flags):
    """Its findings, by default without symbols. The exit status must match them."""
    done = pconv("check", source, "--format", "json", *(flags or ["--no-symbols"]), status=None)
    assert done.returncode in (0, 1), done.stderr
    rows = json.loads(done.stdout)
    assert done.returncode == any(row["severity"] == "error" for row in rows)
    return rows


def raised(rows):
    return {f"{row['severity']} {row['check']}" for row in rows if row["severity"] != "info"}
