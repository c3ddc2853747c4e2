"""The plugins in real rqt on ROS 2 Humble, with a robot that needs no simulator."""

import os
import signal
import subprocess
import sys
import time

import pytest

from assist_common import topics
from assist_common.records import HelpRequest
from support.pilot import Pilot, keyboard
from support.selector_bench import make_mission

SIGNALLED_IN_A_TICK = """
import signal
from PyQt5.QtCore import QCoreApplication, QTimer
from teleop_ui.qt.plugins import close_at_signals

def tick():
    signal.raise_signal(signal.{})
    print("ticked")

application = QCoreApplication([])
signal.signal(signal.SIGINT, lambda *_: (print("closed"), application.quit()))
close_at_signals()
QTimer.singleShot(0, tick)
application.exec()
"""


def standalone(humble, display, plugin, *arguments):
    command = ["rqt", "--force-discover", "--standalone", f"assist_bringup/{plugin}", *arguments]
    return humble.start(command, env=display)


def interrupt(humble, rqt, number):
    rqt.process.send_signal(number)
    assert humble.wait_for_exit(rqt) == 0, rqt.output
    assert "Traceback" not in rqt.output


def top_window(display):
    command = ["xdotool", "search", "--onlyvisible", "--name", " - rqt", "getwindowname", "%@"]
    found = subprocess.run(command, env=os.environ | display, capture_output=True, text=True)
    return found.stdout.strip().rpartition("\n")[2]


def test_an_offer_leaves_a_covered_panel_covered(humble, display):
    mission = make_mission(operators=("pat",), rovers=("cart",), help={"offer_timeout_s": 300})
    humble.start_node("selector", mission)
    humble.start_node("control_router", mission, rover="cart")
    standalone(humble, display, "Operator", "--args", "--operator", "pat")
    pilot = Pilot(humble.node, humble.wait_until, None, "pat", "cart")
    pilot.until(lambda: pilot.presence != "absent", "the seat")
    standalone(humble, display, "Supervisor")
    pilot.until(lambda: "Supervisor" in top_window(display), "the covering window")
    ask = humble.publisher(topics.REQUESTS)
    request = HelpRequest(id="q", rover="cart", task_type="docking")
    pilot.until(lambda: pilot.ticket, "the offer", lambda: ask(request), every_s=0.5)
    end_s = time.monotonic() + 2
    pilot.until(lambda: time.monotonic() > end_s, "the panel to show the offer")
    assert "Supervisor" in top_window(display)


def test_the_plugins_close_with_a_stop_and_remember_the_operator(humble, display):
    limits = {"offer_timeout_s": 300, "recovery_limit_s": 300}
    mission = make_mission(operators=("pat",), rovers=[{"id": "cart", "cameras": []}], help=limits)
    shared = ["--ros-args", "-p", f"mission:={humble.mission_file(mission)}"]
    humble.start(["ros2", "run", "assist_bringup", "selector", *shared])
    humble.start(["ros2", "run", "assist_bringup", "control_router", *shared, "-p", "rover:=cart"])
    ask = humble.publisher(topics.REQUESTS)
    commands = humble.listen(topics.OPERATOR_COMMAND.of("cart"))
    rqt = standalone(humble, display, "Operator", "--args", "--operator", "pat")
    with keyboard(display["DISPLAY"]) as keys:
        pilot = Pilot(humble.node, humble.wait_until, keys, "pat", "cart")
        pilot.sit("Operator.* - rqt")
        request = HelpRequest(id="q", rover="cart", task_type="docking")
        pilot.until(lambda: pilot.ticket, "the offer", lambda: ask(request), every_s=0.5)
        pilot.accept()
        pilot.hold_until("Up", lambda: commands and commands[-1].drive, "a command")
        interrupt(humble, rqt, signal.SIGTERM)
        humble.wait_until(lambda: commands[-1].drive == 0, "the panel's last stop")
        keys.hold()
        humble.wait_until(lambda: pilot.presence == "absent", "the seat to empty")
        panels = [standalone(humble, display, plugin) for plugin in ("Operator", "Supervisor")]
        pilot.sit("Operator.* - rqt")
        pilot.until(lambda: keys.focus("Supervisor.* - rqt"), "the supervisor's window")
    for rqt in panels:
        interrupt(humble, rqt, signal.SIGINT)


@pytest.mark.parametrize("name", ["SIGINT", "SIGTERM"])
def test_a_signal_closes_no_plugin_in_the_middle_of_its_tick(humble, name):
    program = humble.start([sys.executable, "-c", SIGNALLED_IN_A_TICK.format(name)])
    assert humble.wait_for_exit(program) == 0, program.output
    assert program.output.split() == ["ticked", "closed"]
