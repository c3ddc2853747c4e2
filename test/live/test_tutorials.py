"""The tutorials that need ROS, with Chromium as their reader. Only the port is changed."""

import re
import signal
import sys
import time

import pytest

from assist_bringup.processes.domain import domain_environment
from support.browser import LAPTOP, chromium, is_healthy, new_page, open_tab, sign_in, spare_port
from support.tutorial import Tutorial

expect = pytest.importorskip("playwright.sync_api", reason="needs playwright").expect


class Reader:
    def __init__(self, ros, page):
        self.ros, self.page, self.port = ros, page, spare_port()
        (ros.folder / "assist").write_text(
            f'#!/bin/sh\nexec "{sys.executable}" -m assist_bringup "$@"\n'
        )
        (ros.folder / "assist").chmod(0o700)

    def open(self, name):
        self.tutorial = Tutorial(name, self.ros.folder)

    def start(self):
        """The page's next command, in a terminal that has joined no ROS domain."""
        line = self.tutorial.commands.pop(0).replace("8080", str(self.port))
        unset = [f"--unset={name}" for name in domain_environment(self.ros.domain)]
        return self.ros.start(["env", *unset, "bash", "-c", line])

    def finish(self, started):
        assert self.ros.wait_for_exit(started) == 0, started.output
        return started.output

    def run(self):
        return self.finish(self.start())

    def start_server(self):
        server = self.start()
        self.ros.wait_until(lambda: is_healthy(self.port), "the server")
        return server

    def interrupt(self, server):
        server.process.send_signal(signal.SIGINT)
        return self.ros.wait_for_exit(server)

    def shown(self, words):
        """What the page promises in bold."""
        assert f"**{words}**" in self.tutorial.text
        return self.page.get_by_role("heading", name=words)

    def sit(self, run):
        self.page.goto(re.search(r"http://\S+", run.output)[0])
        open_tab(self.page, "Drive")

    def press_until(self, key, done):
        """The console ignores a key that comes just after its subject has changed."""

        def check():
            self.page.keyboard.down(key)
            time.sleep(0.8)
            self.page.keyboard.up(key)
            return done()

        self.ros.wait_until(check, f"the effect of {key}")


@pytest.fixture
def reader(ros):
    errors = []
    with chromium() as browser:
        yield (reader := Reader(ros, new_page(browser.new_context(**LAPTOP), errors)))
    assert not errors and not reader.tutorial.commands


def test_an_integrator_asks_a_question_and_checks_the_wiring(reader):
    reader.open("integrator")
    reader.run()
    run = reader.start_server()
    reader.sit(run)
    door = reader.start()
    for name in ("clear", "Send"):
        reader.page.get_by_role("button", name=name).click()
    assert "unscored clear" in reader.finish(door)
    reader.start()
    expect(reader.page.get_by_role("heading", name="cart needs your help")).to_be_visible()
    findings = reader.run()
    assert "listens to /cart/cmd_vel" in findings and "moves under a stop" in findings
    reader.interrupt(run)
    assert (reader.ros.folder / "trial" / "report.html").exists()


def test_a_service_keeps_a_stop_and_a_login_over_a_restart(reader):
    reader.open("service")
    reader.run(), reader.run()
    service = reader.start_server()
    sign_in(reader.page, f"http://127.0.0.1:{reader.port}", "day_shift", "only for the tutorial")
    open_tab(reader.page, "Fleet")
    reader.run()
    assert "assist_healthy 1" in reader.run()
    reader.run()
    assert reader.interrupt(service) == 0
    reader.start_server()
    reader.page.reload()
    reason = reader.page.get_by_role("region", name="Robots").get_by_text("battery swap").first
    expect(reason).to_be_visible()
    reader.run()
    expect(reason).to_have_count(0)
    reader.run()
    state = reader.ros.folder / "state"
    assert all("battery swap" in (state / f).read_text() for f in ("report.html", "audit.jsonl"))


def test_an_operator_accepts_stops_releases_and_docks(reader):
    reader.open("operator")
    run = reader.start_server()
    reader.start()
    reader.sit(run)
    expect(reader.shown("cart needs your help")).to_be_visible()
    in_control = reader.shown("YOU have control of cart").is_visible
    reader.press_until("Enter", in_control)
    reader.press_until("Escape", reader.shown("STOPPED: cart").is_visible)
    reader.press_until("r", in_control)
    reader.press_until("ArrowUp", lambda: "RECOVERED" in run.output)
    reader.interrupt(run)
    assert ",recovered," in (reader.ros.folder / "practice" / "recoveries.csv").read_text()
