"""Headless Chromium and Firefox, and the HTML export under real clicks and keys."""

import json
import os
import re
import shutil
import socket
import subprocess

import pytest

from harness import pconv
from recording import wait_until
from workloads import require

FLAGS = [
    "--headless",
    "--disable-gpu",
    "--disable-quic",
    "--disable-dev-shm-usage",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--window-size=1280,1600",
]
KEYS = {"Tab": "\ue004", "Enter": "\ue007", "Shift": "\ue008", "Escape": "\ue00c",
        "Left": "\ue012", "Up": "\ue013", "Right": "\ue014", "Down": "\ue015"}
ROW_HEIGHT = 20


def start_chromium():
    """A Selenium driver that keeps the console's messages and the page's requests."""
    webdriver = pytest.importorskip("selenium.webdriver", reason="Selenium is not installed")
    require("chromium", "chromedriver")
    options = webdriver.ChromeOptions()
    options.binary_location = shutil.which("chromium")
    for flag in FLAGS + (["--no-sandbox"] if os.geteuid() == 0 else []):
        options.add_argument(flag)
    options.set_capability("goog:loggingPrefs", {"browser": "ALL", "performance": "ALL"})
    service = webdriver.chrome.service.Service(shutil.which("chromedriver"))
    return webdriver.Chrome(service=service, options=options)


def set_theme(driver, theme):
    features = [{"name": "prefers-color-scheme", "value": theme}]
    driver.execute_cdp_cmd("Emulation.setEmulatedMedia", {"features": features})


class Firefox:
    """As much of a Selenium driver as Page needs. Debian has no geckodriver, so this speaks
    Marionette, Firefox's own protocol."""

    def __init__(self, profile):
        require("firefox-esr")
        (profile / "user.js").write_text('user_pref("marionette.port", 0);\n')
        self.process = subprocess.Popen(
            ["firefox-esr", "--headless", "--offline", "--marionette", "--profile", profile],
            env={**os.environ, "HOME": str(profile), "MOZ_HEADLESS_WIDTH": "1280",
                 "MOZ_HEADLESS_HEIGHT": "1600"},
            stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
        port = profile / "MarionetteActivePort"
        wait_until(lambda: self.process.poll() is not None or port.exists() and port.read_text())
        with socket.create_connection(("127.0.0.1", int(port.read_text()))) as connection:
            self.stream = connection.makefile("rwb")
        self.receive()
        self.send("NewSession")

    def receive(self):
        length = b""
        while (digit := self.stream.read(1)).isdigit():
            length += digit
        return json.loads(self.stream.read(int(length)))

    def send(self, command, **parameters):
        message = json.dumps([0, 1, f"WebDriver:{command}", parameters]).encode()
        self.stream.write(b"%d:%s" % (len(message), message))
        self.stream.flush()
        *_, error, result = self.receive()
        assert not error, error
        return (result or {}).get("value")

    def get(self, url):
        self.send("Navigate", url=url)

    def refresh(self):
        self.send("Refresh")

    def execute_script(self, script, *args):
        return self.send("ExecuteScript", script=script, args=args)

    def execute(self, command, parameters):
        assert command == "actions"
        self.send("PerformActions", **parameters)

    def quit(self):
        self.stream.close()
        self.process.terminate()
        self.process.wait()


def page_data(source, *flags):
    page = pconv("export", source, "--to", "html", *flags).stdout
    return json.loads(re.search(r'type="application/json">([^<]*)</script>', page)[1])


class Page:
    def __init__(self, driver, path):
        self.driver, self.path = driver, path
        self.run = driver.execute_script

    def open(self, source, *flags, view=""):
        pconv("export", source, "--to", "html", "-o", self.path, *flags)
        self.driver.get("about:blank")
        self.driver.get(f"{self.path.as_uri()}#{view}")

    def each(self, selector, expression):
        return self.run(
            f"return [...document.querySelectorAll(arguments[0])].map((e) => {expression})",
            selector)

    def texts(self, selector):
        return self.each(selector, "e.textContent")

    def text(self, selector):
        """What can be seen of the first such element."""
        return " ".join(self.each(selector, "e.checkVisibility() ? e.innerText : ''")[0].split())

    def rows(self, selector):
        return self.each(f"{selector} tbody tr", "[...e.cells].map((cell) => cell.textContent)")

    def value(self, selector):
        return self.each(selector, "e.value")[0]

    def focused(self):
        return self.run("const e = document.activeElement; return e.id || e.textContent")

    def place(self, selector, x=0.5, y=0.5, row=None):
        """A move to those shares of the element's size, or to a row of the flame graph."""
        box = self.run("""const element = document.querySelector(arguments[0]);
            element.scrollIntoView({block: "nearest"});
            return element.getBoundingClientRect().toJSON()""", selector)
        down = y * box["height"] if row is None else (row + 0.5) * ROW_HEIGHT
        return {"type": "pointerMove", "duration": 0, "x": int(box["x"] + x * box["width"]),
                "y": int(box["y"] + down)}

    def act(self, kind, *actions):
        source = {"type": kind, "id": kind, "actions": actions}
        self.driver.execute("actions", {"actions": [source]})

    def hover(self, selector, **where):
        self.act("pointer", self.place(selector, **where))
        return self.texts("#tooltip:not([hidden]) div")

    def drag(self, *moves):
        self.act("pointer", moves[0], {"type": "pointerDown", "button": 0}, *moves[1:],
                 {"type": "pointerUp", "button": 0})

    def click(self, selector, **where):
        self.drag(self.place(selector, **where))

    def press(self, *chords):
        """Such as "Enter", "Shift+Right" or "a"."""
        keys = [[KEYS.get(key, key) for key in chord.split("+")] for chord in chords]
        self.act("key", *({"type": kind, "value": key}
                          for chord in keys for kind in ("keyDown", "keyUp") for key in chord))

    def travel(self, steps):
        """Back or forward, until the page has heard of it."""
        self.run("""delete document.body.dataset.heard;
            addEventListener("popstate", () => { document.body.dataset.heard = 1; }, {once: true});
            history.go(arguments[0])""", steps)
        wait_until(lambda: self.run("return document.body.dataset.heard"))

    def picture(self):
        return self.each("#flame-canvas", "e.toDataURL()")[0]

    def colour(self, x, row):
        """Of the flame graph, above any label."""
        return self.run("""const canvas = document.querySelector("#flame-canvas");
            const copy = document.createElement("canvas").getContext("2d");
            copy.drawImage(canvas, -Math.floor(arguments[0] * canvas.width), -arguments[1]);
            return [...copy.getImageData(0, 0, 1, 1).data]""",
                        x, row * ROW_HEIGHT + 3)[:3]
