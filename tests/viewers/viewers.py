"""Perfetto's UI and the Firefox Profiler's command line. Neither may leave this machine."""

import functools
import http.server
import json
import os
import tempfile
import threading
import time
from pathlib import Path

from browser import FLAGS, start_chromium
from harness import run

HOME = Path(os.environ["PCONV_VIEWERS"])
LOOPBACK_ONLY = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"
ASK = """
const [sql, done] = arguments;
[...globals.engines.values()].pop().query(sql).then(result => {
  const rows = [];
  for (const row = result.iter({}); row.valid(); row.next())
    rows.push(result.columns().map(name => row.get(name))
                    .map(value => typeof value == 'bigint' ? Number(value) : value));
  done(rows);
}, error => done(String(error)));
"""
OPEN = """
const done = arguments[0];
fetch('/trace').then(response => response.arrayBuffer()).then(buffer => {
  window.postMessage({perfetto: {buffer, title: 'trace', localOnly: true}}, window.origin);
  const wait = () => globals.state.engine?.ready ? done() : setTimeout(wait, 100);
  wait();
});
"""


class Files(http.server.SimpleHTTPRequestHandler):
    trace = None

    def translate_path(self, path):
        return str(Files.trace) if path == "/trace" else super().translate_path(path)

    def log_message(self, *_):
        pass


class Perfetto:
    def __init__(self):
        root = next(HOME.glob("perfetto/**/web_dist"))
        self.server = http.server.ThreadingHTTPServer(
            ("127.0.0.1", 0), functools.partial(Files, directory=root))
        threading.Thread(target=self.server.serve_forever, daemon=True).start()
        FLAGS.append(LOOPBACK_ONLY)
        self.driver = start_chromium()
        self.driver.set_script_timeout(40)

    def close(self):
        self.driver.quit()
        self.server.shutdown()

    def open(self, trace):
        Files.trace = trace
        self.driver.get(f"http://127.0.0.1:{self.server.server_port}/?testing=1&n={time.time_ns()}")
        self.driver.execute_async_script("""
            const done = arguments[0];
            const wait = () =>
              window.globals && document.querySelector('main') ? done() : setTimeout(wait, 100);
            wait();""")
        self.driver.execute_async_script(OPEN)
        assert self.ask("""SELECT name, value FROM stats
                           WHERE value AND severity IN ('error', 'data_loss')""") == []

    def ask(self, sql):
        rows = self.driver.execute_async_script(ASK, sql)
        assert isinstance(rows, list), rows
        return [tuple(row) for row in rows]


class FirefoxProfiler:
    PROGRAM = "firefox/node_modules/@firefox-devtools/profiler-cli/dist/profiler-cli.js"

    def __init__(self):
        self.sessions = tempfile.TemporaryDirectory()  # a socket's path must be short
        # A profile that has its names asks for none. If it did, this server would refuse.
        self.symbols = http.server.HTTPServer(("127.0.0.1", 0), http.server.BaseHTTPRequestHandler)
        threading.Thread(target=self.symbols.serve_forever, daemon=True).start()

    def run(self, *words, **options):
        return run(HOME / "node/bin/node", HOME / self.PROGRAM, *words, **options,
                   env={**os.environ, "PROFILER_CLI_SESSION_DIR": self.sessions.name})

    def open(self, profile):
        self.run("stop", "--all")
        done = self.run("load", profile, "--session", "test", "--symbol-server",
                        f"http://127.0.0.1:{self.symbols.server_port}", status=None)
        # It waits only half a second for its daemon, which goes on starting.
        assert done.returncode == 0 or "still starting" in done.stderr, done.stderr
        for _ in range(30):
            if self.run("status", "--session", "test", status=None).returncode == 0:
                break
            time.sleep(0.5)

    def close(self):
        self.run("stop", "--all")
        self.symbols.shutdown()
        self.sessions.cleanup()

    def ask(self, *words):
        return json.loads(self.run(*words, "--session", "test", "--json").stdout)
