"""Start the app, and use it in a real browser as a person would."""

import math
import os
import re
import socket
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import urlsplit

from playwright.sync_api import expect

PATIENCE = int(os.environ.get("ORDERSKETCH_PATIENCE_MS", 60_000))
expect.set_options(timeout=PATIENCE)
QUIET = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"]
KEYS = {}  # by port: the key in the address that the app printed


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


@contextmanager
def serving(home, *words, port=None, command=None, script=None):
    """Run the app until the block ends, and give its address. ORDERSKETCH_COMMAND names another install."""
    port = port or free_port()
    installed = os.environ.get("ORDERSKETCH_COMMAND")
    start = [installed] if installed else [sys.executable, "-m", "ordersketch_core"]
    start = [sys.executable, "-c", script] if script else start
    Path(home).mkdir(parents=True, exist_ok=True)
    with (Path(home) / "server.log").open("ab") as log:
        server = subprocess.Popen(
            command or [*start, "app", "--no-browser", "--port", str(port), *map(str, words)],
            env=os.environ | {"ORDERSKETCH_HOME": str(home), "ORDERSKETCH_KERNELS": "auto"},  # as users run it
            cwd=home if installed else Path(__file__).parents[2],
            stdout=log,
            stderr=log,
        )
    try:
        for _ in range(2400):
            printed = (Path(home) / "server.log").read_text()
            assert server.poll() is None, printed
            with socket.socket() as probe:
                if f":{port}/" in printed and probe.connect_ex(("127.0.0.1", port)) == 0:
                    break
            time.sleep(0.05)
        KEYS[port] = "".join(re.findall(rf":{port}/\?key=(\S+)", printed)[-1:])
        yield f"http://127.0.0.1:{port}"
    finally:
        server.kill()
        server.wait()


class Visitor:
    def __init__(self, browser, address, width=1280, **context):
        self.address, self.requests, self.violations = address, [], []
        self._last_click = (0, 0)
        self.page = browser.new_context(viewport={"width": width, "height": 720}, **context).new_page()
        self.page.set_default_timeout(PATIENCE)
        self.page.on("request", lambda request: self.requests.append(request.url))
        self.page.on("console", self._note_violation)
        self.main = self.page.get_by_test_id("stMain")
        key = KEYS[urlsplit(address).port]
        self.page.goto(address + (f"{'&' if '?' in address else '?'}key={key}" if key else ""))
        expect(self.main.get_by_role("heading", level=1)).to_be_visible()
        self.settle()

    def settle(self, pause=250):
        self.page.wait_for_timeout(pause)
        expect(self.page.get_by_test_id("stApp")).to_have_attribute("data-test-script-state", "notRunning")
        expect(self.page.get_by_test_id("stException")).to_have_count(0, timeout=1)

    def go(self, title):
        self.page.get_by_test_id("stSidebarNav").get_by_text(title, exact=True).click()
        self.settle()

    def button(self, name):
        return (
            self.page.locator("button, [role=button]")
            .filter(has=self.page.get_by_text(name, exact=True))
            .or_(self.page.get_by_role("button", name=name, exact=True))
            .locator("visible=true")
            .first
        )

    def click(self, name):
        self._centre(name)
        self.button(name).click()
        self.settle()

    def press(self, name):
        """As a hand does it: the button stays down for 150 ms, and the pointer does not follow it."""
        self.page.mouse.click(*self._centre(name), delay=150)
        self.settle(500)

    def double_click(self, name, gap):
        centre = self._centre(name)
        self.page.mouse.click(*centre)
        self.page.wait_for_timeout(gap)
        self.page.mouse.click(*centre)
        self.settle(700)

    def type_and_press(self, label, text, name):
        """With no pause and no Enter between the two."""
        centre, field = self._centre(name), self.field(label)
        field.fill("")
        field.press_sequentially(text)
        self.page.mouse.click(*centre, delay=150)
        self.settle(700)

    def leave_and_return(self, title):
        self.go("History" if title != "History" else "Home")
        self.go(title)

    def field(self, label):
        return self.page.get_by_label(label, exact=True).locator("visible=true").first

    def tab(self, name):
        self.page.get_by_role("tab", name=name, exact=True).click()
        self.settle()

    def option(self, name):
        self.main.get_by_text(name, exact=True).first.click()
        self.settle()

    def type(self, label, text):
        field = self.field(label)
        field.fill(text)
        field.blur()
        self.settle(400)

    def select(self, label, option):
        self.page.get_by_test_id("stSelectbox").filter(has=self.page.get_by_label(label)).get_by_role(
            "combobox"
        ).first.click()
        self.page.get_by_role("option").filter(has_text=option).first.click()
        self.settle()

    def upload(self, path):
        self.main.locator("input[type=file]").first.set_input_files(path)
        self.settle(800)

    def paste_into_grid(self, text, into_open_cell=False):
        self.page.context.grant_permissions(["clipboard-read", "clipboard-write"])
        self.page.evaluate("text => navigator.clipboard.writeText(text)", text)
        self.main.locator(".dvn-scroller").click(position={"x": 90, "y": 50})
        self.settle()
        if into_open_cell:
            self.page.keyboard.press("Enter")
            self.settle()
        self.page.keyboard.press("ControlOrMeta+v")
        self.settle(800)

    def download(self, name):
        self._centre(name)
        with self.page.expect_download() as event:
            self.button(name).click()
        path = Path(event.value.path())
        return path.rename(path.with_name(path.name + event.value.suggested_filename))

    def open_concept(self, label, typed=None):
        self.type("Search", typed or label)
        self.click(label)
        expect(self.main.get_by_role("heading", level=2)).to_have_text(label)

    def sees(self, text):
        expect(self.page.get_by_text(text).locator("visible=true").first).to_be_visible()

    def sees_chosen(self, label, text):
        box = self.page.get_by_test_id("stSelectbox").filter(has=self.page.get_by_label(label, exact=True)).first
        expect(box.get_by_role("combobox")).to_have_value(re.compile(re.escape(text)))

    def sees_figure(self, title, value):
        metric = self.page.get_by_test_id("stMetric").filter(has=self.page.get_by_text(title, exact=True))
        expect(metric.get_by_test_id("stMetricValue")).to_have_text(value)

    def outside_requests(self):
        return [url for url in self.requests if not url.startswith((self.address, "blob:", "data:"))]

    def _centre(self, name):
        """Where to click. A second click on one spot waits, or the app would take it for half of a double click."""
        (button := self.button(name)).scroll_into_view_if_needed()
        box = button.bounding_box()
        centre = (box["x"] + box["width"] / 2, box["y"] + box["height"] / 2)
        if math.dist(centre, self._last_click) < 20:
            self.page.wait_for_timeout(700)
        self._last_click = centre
        return centre

    def _note_violation(self, message):
        # Streamlit's page has one inline script, a hint to search engines, which may as well be blocked.
        if "Content Security Policy" in message.text and "inline script" not in message.text:
            self.violations.append(message.text)
