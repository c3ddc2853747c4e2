"""The example robot, the selector and a console on three hosts, which are network namespaces."""

import os
import re
import shutil
import time
from pathlib import Path

import pytest

from assist_common.records import Outcome
from assist_selector.journal import FILE_NAME, read_journal
from support.hosts import DOMAIN, subnet
from support.pilot import keyboard

EXAMPLES = Path(__file__).parents[2] / "examples"


@pytest.fixture
def new_host(ros):
    return subnet(ros)


@pytest.fixture
def display(ros, new_host):
    """Other hosts reach X by a file, which the default number shares with every namespace."""
    if not (shutil.which("Xvfb") and shutil.which("xdotool")):
        pytest.skip("needs Xvfb and xdotool")
    number = 1000 + os.getpid() % 9000
    ros.start(["Xvfb", f":{number}", "-nolisten", "tcp", "-screen", "0", "1366x768x24"])
    ros.wait_until(Path(f"/tmp/.X11-unix/X{number}").exists, "the display")
    return {"DISPLAY": f":{number}", "QT_QPA_PLATFORM": "xcb"}


def is_dds_port(port, domain):
    """The ranges that docs/fleet.md gives."""
    return 0 <= int(port) - 7400 - 250 * domain < 250 or 7000 <= int(port) < 7400


def is_ephemeral(port):
    return 32768 <= int(port) <= 60999


def test_a_recovery_across_three_hosts_with_loss_and_a_partition(ros, new_host, display):
    rover, selector, console = new_host(), new_host(), new_host()
    network = ("--network", "--domain", DOMAIN)
    run = ("run", EXAMPLES / "warehouse.yaml", *network, "--only")
    choosing = selector.assist(*run, "selector", "--recoveries", 1, "--out", ros.out)
    rover.assist(*run, "cart", "--out", ros.folder / "rover")
    rover.python(EXAMPLES / "cart.py")
    tap = rover.python(Path(__file__).with_name("tap.py"), "cart")
    console.assist("console", "--operator", "you", *network, env=display)

    def latest(kind):
        values = re.findall(rf"^{kind} (.*)\n", tap.output, re.MULTILINE)
        return values[-1] if values else None

    def outcomes():
        return [e for e in read_journal(ros.out / FILE_NAME) if isinstance(e, Outcome)]

    with keyboard(display["DISPLAY"]) as keys:

        def press_until(key, condition, what):
            def done():
                keys.hold()
                keys.hold(key)
                end_s = time.monotonic() + 1.5
                ros.wait_until(lambda: condition() or time.monotonic() > end_s)
                return condition()

            ros.wait_until(done, what)

        ros.wait_until(lambda: keys.focus("Assist console"), "the window")
        press_until("Return", lambda: latest("mode") == "operator", "control")
        for host in (rover, selector, console):
            for protocol, _, port, _ in host.listeners():
                assert protocol == "udp"
                assert is_dds_port(port, DOMAIN) or is_ephemeral(port)
        console.lose(10)
        press_until("Down", lambda: float(latest("speed")) < 0, "the cart to back off")
        console.lose(100)
        ros.wait_until(lambda: float(latest("speed")) == 0, "the stop")
        ros.wait_until(lambda: latest("mode") == "waiting", "the lease to end")
        assert outcomes()[-1].ending == "lost"
        console.lose(10)
        rover.lose(10)
        press_until("Return", lambda: latest("mode") == "operator", "control again")
        press_until("Up", lambda: outcomes()[-1].final, "the cart to dock")
        keys.hold()
    assert ros.wait_for_exit(choosing) == 0
    assert [o.ending for o in outcomes() if o.final] == ["recovered"]
    assert len((ros.out / "recoveries.csv").read_text().splitlines()) == 2


@pytest.mark.parametrize("options", [(), ("--free-running",)])
def test_by_default_nothing_but_gazebos_discovery_listens_beyond_loopback(ros, new_host, options):
    host = new_host()
    run = host.assist("run", "--headless", "--domain", DOMAIN, "--out", ros.out, *options)
    ros.wait_until(lambda: "rover_1 ready" in run.output, "the rover")
    gazebo = {pid for name, pid in run.pids().items() if name in ("simulator", "gz_bridge")}
    listeners = host.listeners()
    assert any(is_dds_port(port, DOMAIN) for _, _, port, _ in listeners)
    for protocol, address, port, pid in listeners:
        if address == "127.0.0.1":
            assert is_dds_port(port, DOMAIN) or is_ephemeral(port)
        else:
            assert (protocol, pid in gazebo) == ("udp", True)
            assert port in ("10317", "10318") or is_ephemeral(port)


def test_the_example_robot_is_short():
    assert len((EXAMPLES / "cart.py").read_text().splitlines()) < 60
