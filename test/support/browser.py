"""Chromium, worked as a person would work it."""

import os
import shutil
import socket
from contextlib import closing, contextmanager
from http.client import HTTPConnection

import pytest

FLAGS = (
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
)
LAPTOP = {"viewport": {"width": 1366, "height": 700}}
PHONE = {"viewport": {"width": 390, "height": 760}, "has_touch": True, "is_mobile": True}
PATIENCE_MS = 60_000
_X_KEYS = {"Return": "Enter", "space": "Space", "Shift_L": "Shift"}
_X_KEYS |= {name: f"Arrow{name}" for name in ("Up", "Down", "Left", "Right")}


def spare_port():
    with socket.create_server(("127.0.0.1", 0)) as spare:
        return spare.getsockname()[1]


def is_healthy(port):
    with closing(HTTPConnection("127.0.0.1", port, timeout=30)) as connection:
        try:
            connection.request("GET", "/healthz")
            return connection.getresponse().status == 200
        except ConnectionError:
            return False


@contextmanager
def chromium():
    api = pytest.importorskip("playwright.sync_api", reason="needs playwright")
    if not (program := shutil.which("chromium")):
        pytest.skip("needs chromium on the PATH")
    api.expect.set_options(timeout=PATIENCE_MS)
    environment = {name: value for name, value in os.environ.items() if name != "LD_LIBRARY_PATH"}
    with api.sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=program, args=FLAGS, env=environment)
        yield browser
        browser.close()


def new_page(context, errors):
    """`errors` gains each exception that the page's scripts leave uncaught."""
    page = context.new_page()
    page.set_default_timeout(PATIENCE_MS)
    page.on("pageerror", lambda error: errors.append(error.stack))
    return page


def sign_in(page, url, name, password):
    page.goto(url)
    page.get_by_label("Name").fill(name)
    page.get_by_label("Password").fill(password)
    page.get_by_role("button", name="Sign in").click()


def click_until(control, done):
    """A click is ignored if its control has just moved, or if a busy server thinks it stale."""
    for _ in range(10):
        control.click()
        for _ in range(50):
            if done():
                return
            control.page.wait_for_timeout(100)
    pytest.fail(f"clicking {control} has no effect")


def choose(page, name):
    button = page.get_by_role("button", name=name, exact=True)
    click_until(button, lambda: button.get_attribute("aria-pressed") == "true")


def open_tab(page, name):
    link = page.get_by_role("link", name=name)
    click_until(link, lambda: page.evaluate("location.hash") == f"#{name.lower()}")


def look(page, name):
    """Check the page with axe, light and dark. ASSIST_PICTURES names a folder for screenshots."""
    from axe_playwright_python.sync_playwright import Axe

    if not page.evaluate("'axe' in window"):
        page.evaluate(Axe().axe_script)
    found = []
    for theme, rules in (("dark", {"runOnly": ["color-contrast"]}), ("light", {})):
        page.emulate_media(color_scheme=theme)
        page.locator(f"html[data-theme={theme}]").wait_for()
        if folder := os.environ.get("ASSIST_PICTURES"):
            page.screenshot(path=f"{folder}/{name}_{theme}.png", full_page=True)
        options = {"resultTypes": ["violations"], **rules}
        for each in page.evaluate("async o => (await axe.run(o)).violations", options):
            found.append((theme, each["id"], [node["html"] for node in each["nodes"][:3]]))
    assert not found, f"{name}: {found}"
    assert page.evaluate("document.documentElement.scrollWidth") <= page.viewport_size["width"]


class Keys:
    """A page's keyboard, for a `Pilot`."""

    def __init__(self, page):
        self._keyboard = page.keyboard
        self._held = set()

    def tap(self, key):
        self._keyboard.press(_X_KEYS.get(key, key))

    def hold(self, *keys):
        """Hold just these keys."""
        wanted = {_X_KEYS.get(key, key) for key in keys}
        for key in self._held - wanted:
            self._keyboard.up(key)
        for key in sorted(wanted - self._held, key=lambda key: key != "Shift"):
            self._keyboard.down(key)
        self._held = wanted

    def focus(self, title):
        return True
