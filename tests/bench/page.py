"""The size of the HTML export at two million samples, and how quickly Chromium shows it."""

import json
import re
import statistics
import subprocess
import tempfile
from pathlib import Path

from lengthen import Recording
from measure import RUNS, Command, conversion, directories, print_table, remove, run_once

SAMPLES = 2_000_000
# Runs after the page's own script. Reading a height makes the browser lay the page out.
STOPWATCH = """<script>
const settled = () => document.body.offsetHeight && performance.now();
const times = [settled()];
const length = JSON.parse(byId("data").textContent).recordings[0].duration_ns;
for (const part of [0.1, 0.3, 0.5, 0.7, 0.9]) {
  const start = settled();
  selectTime({ from: 0.05 * length, to: (0.05 + part) * length });
  times.push(settled() - start);
}
document.documentElement.replaceChildren(JSON.stringify(times));
</script>"""


def milliseconds(page: Path) -> tuple[float, float]:
    """To open it, and for the slowest of five selections."""
    with tempfile.TemporaryDirectory() as folder:
        timed = Path(folder) / "timed.html"
        timed.write_text(page.read_text().replace("</body>", f"{STOPWATCH}</body>"))
        shown = subprocess.run(
            ["chromium", "--headless", "--no-sandbox", "--disable-gpu", "--window-size=1400,1000",
             "--disable-background-networking", "--disable-component-update",
             f"--user-data-dir={folder}", "--dump-dom", timed.as_uri()],
            check=True, capture_output=True, text=True).stdout
    opening, *selections = json.loads(re.findall(r">(\[[\d.,]+\])<", shown)[0])
    return opening, max(selections)


def main(build: Path, folder: Path) -> None:
    database, page = folder / "page.db", folder / "page.html"
    stacks = Recording(folder / "stacks.data")
    long = stacks.write_file(folder / "page.data", -(-SAMPLES // len(stacks.time_words)))
    run_once(conversion(build, long, database))
    export = run_once(Command([build / "pconv", "export", database, "--to", "html", "-o", page]))
    opening, selection = map(statistics.median, zip(*(milliseconds(page) for _ in range(RUNS))))
    print_table(["The page for two million samples with stacks", "Figure"],
                [["Size", f"{page.stat().st_size / 1e6:.1f} MB"],
                 ["Exporting", f"{export.seconds:.2f} s"],
                 ["Opening in Chromium", f"{opening:.0f} ms"],
                 ["Redrawing a selection", f"{selection:.0f} ms"]])
    for path in long, database, page:
        remove(path)


if __name__ == "__main__":
    main(*directories())
