"""When names cannot be had for want of memory or of a server, pconv gives the true cause."""

import ctypes.util
import http.server
import os
import pty
import re
import socket
import ssl
import subprocess
import threading
from contextlib import contextmanager, suppress
from pathlib import Path

import pytest

from compiled import compile_files, profile
from harness import IS_SANITIZED, PCONV, SAMPLES, convert, pconv, query, run, tool
from survival import capped, needs_limits
from workloads import require


def test_want_of_memory_is_never_a_lesser_result(tmp_path):
    if IS_SANITIZED:
        pytest.skip("sanitizers need more memory and time")
    # Many lines cost libdw far more memory than they cost the compiler time.
    lines = '__asm__(".rept 400000\\n.loc 1 7\\nnop\\n.endr");'
    binary = compile_files(tmp_path, {"a.c": f"""
        WITHIN void inner(void) {{ SPIN(99); }}
        APART void outer(void) {{ inner(); }}
        int main(void) {{ {lines} }}"""}, "gcc", "-gz")
    question = "SELECT function, file, line FROM stack ORDER BY id"
    whole = query(profile(binary, "outer"), question)
    statuses = set()
    for mib in range(24, 120, 4):
        output = tmp_path / "out" / "db"
        output.parent.mkdir(exist_ok=True)
        done = pconv("convert", binary.with_suffix(".data"), "-o", output, "--jobs", "1",
                     "--no-cache", status=None, **capped(10, mib))
        statuses.add(done.returncode)
        if done.returncode == 0:
            assert query(output, question) == whole
            break
        assert "memory" in done.stderr and not list(output.parent.iterdir()), (mib, done.stderr)
    assert statuses == {0, 2}


@needs_limits
def test_a_capped_run_has_its_stack_before_memory_can_run_out():
    endless = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) SELECT * FROM n"
    words = [PCONV, "sql", SAMPLES / "plain-6.1.data", endless, "--format", "csv", "--no-symbols"]
    with subprocess.Popen(words, stdout=subprocess.PIPE,
                          preexec_fn=capped(10, 1000)["preexec_fn"]) as process:
        assert process.stdout.read(1)
        status = Path(f"/proc/{process.pid}/status").read_text()
        process.kill()
    assert int(re.search(r"VmStk:\s*(\d+) kB", status)[1]) >= 512


@pytest.fixture
def wanting(tmp_path, monkeypatch):
    """A recording of two binaries that only a server could have."""
    if not ctypes.util.find_library("debuginfod"):
        pytest.skip("libdebuginfod is not installed")
    monkeypatch.setenv("DEBUGINFOD_CACHE_PATH", str(tmp_path / "fetched"))
    monkeypatch.setenv("DEBUGINFOD_RETRY_LIMIT", "0")
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    lines = ["event name=cpu-clock"]
    for n in 1, 2:
        lines += [f"mmap pid=2147483632 time=1 start={n << 20} size=4096 path=/gone/lib{n}.so "
                  f"build_id={str(n) * 40}", f"sample pid=2147483632 time=2 mode=user ip={n << 20}"]
    tool("synth", tmp_path / "data", input="\n".join(lines) + "\n")
    return tmp_path / "data"


@contextmanager
def empty_server(monkeypatch, tls=None):
    """Answers 404 on loopback. Gives the client's port for each request."""
    ports = []

    class Handler(http.server.BaseHTTPRequestHandler):
        protocol_version = "HTTP/1.1"

        def do_GET(self):
            ports.append(self.client_address[1])
            self.send_error(404)

        def log_message(self, *_):
            pass

    with http.server.HTTPServer(("127.0.0.1", 0), Handler) as server:
        if tls:
            server.socket = tls.wrap_socket(server.socket, server_side=True)
        monkeypatch.setenv("DEBUGINFOD_URLS",
                           f"{'https' if tls else 'http'}://127.0.0.1:{server.server_port}")
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        try:
            yield ports
        finally:
            server.shutdown()


def reasons(recording):
    database = convert(recording, recording.with_suffix(".db"), "--debuginfod")
    warned = query(database, "SELECT 1 FROM diagnostic WHERE code = 'debuginfod_failed'")
    return [reason for reason, in query(database, "SELECT reason FROM dso")], bool(warned)


def test_a_file_that_the_server_lacks_is_not_found(wanting, monkeypatch):
    with empty_server(monkeypatch) as requests:
        assert reasons(wanting) == ([f"/gone/lib{n}.so was not found" for n in (1, 2)], False)
    assert len(requests) == 4


def test_a_bad_certificate_is_named(wanting, tmp_path, monkeypatch):
    require("openssl")
    run("openssl", "req", "-x509", "-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256", "-nodes",
        "-subj", "/CN=127.0.0.1", "-keyout", tmp_path / "key", "-out", tmp_path / "certificate")
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(tmp_path / "certificate", tmp_path / "key")
    with empty_server(monkeypatch, tls):
        found, is_warned = reasons(wanting)
    assert is_warned and ["certificate" in reason for reason in found] == [True, True]


def test_a_silent_server_is_named_and_waited_for_once(wanting, monkeypatch):
    with socket.create_server(("127.0.0.1", 0)) as server:
        monkeypatch.setenv("DEBUGINFOD_URLS", f"http://127.0.0.1:{server.getsockname()[1]}")
        monkeypatch.setenv("DEBUGINFOD_MAXTIME", "1")
        # On this timeout libdebuginfod logs to a closed descriptor, and a stdio buffer leaks.
        monkeypatch.setenv("ASAN_OPTIONS", os.environ["ASAN_OPTIONS"] + ":detect_leaks=0")
        found, is_warned = reasons(wanting)
        server.setblocking(False)
        server.accept()[0].close()
        with pytest.raises(BlockingIOError):
            server.accept()
    assert is_warned and ["in time" in reason for reason in found] == [True, True]


def test_a_terminal_is_shown_what_is_being_fetched(wanting, monkeypatch):
    ours, theirs = pty.openpty()
    with empty_server(monkeypatch):
        run("sh", "-c", f'exec "$@" 2> {os.ttyname(theirs)}', "sh", PCONV, "convert", wanting,
            "--debuginfod")
    os.close(theirs)
    shown = b""
    with suppress(OSError), open(ours, "rb", buffering=0) as terminal:
        while piece := terminal.read(4096):
            shown += piece
    assert b"debuginfod: lib1.so" in shown
