"""Speed of the mission with both panels open, and the time from a key press to cmd_vel.

The keys are real X events under Xvfb, so the time includes xdotool, the X server and Qt.
With --fleet: the cost of the supervisor's panel on a service of 100 robots, 20 of them waiting.
"""

import os
import sys
import time
from dataclasses import replace

import numpy as np
import rclpy
from PyQt5.QtCore import QEventLoop, QTimer

from live_bench import cpu_s, make_mission, resident_mb, rig  # isort: skip (it puts test/ on the path)

from assist_bringup.runtime.display import start_xvfb
from assist_common import topics
from assist_common.mission.file import default_mission_path, read_mission
from assist_common.mission.model import HelpSettings
from assist_common.mission.team import Operator
from assist_common.records import HelpRequest
from support import wire
from support.pilot import Pilot, keyboard
from teleop_ui.qt.console_node import ConsoleWindow, make_application
from teleop_ui.qt.executor import QtExecutor

MISSION = replace(
    read_mission(default_mission_path()),
    help=HelpSettings(offer_timeout_s=300, recovery_limit_s=600),
    operators=(Operator(id="pilot", lambda_a=0.1, lambda_w=0.1),),
)
PRESSES = 400
ROBOTS, WAITING, WATCH_S = 100, 20, 10


def time_presses(ros, keys):
    """Turns on the spot, to and fro, with pauses that fall anywhere in the panel's cycle."""
    changes = []
    wire.subscribe(
        ros.node,
        topics.CMD_VEL.of("rover_1"),
        lambda twist: changes.append((time.perf_counter(), twist.angular.z)),
    )

    def until(turning):
        return ros.wait_until(lambda: next((t for t, z in changes if bool(z) == turning), 0))

    delays_s = []
    for number, pause_s in enumerate(np.random.default_rng(1).uniform(0.02, 0.12, PRESSES + 5)):
        end_s = time.monotonic() + pause_s
        ros.wait_until(lambda end_s=end_s: time.monotonic() > end_s)
        changes.clear()
        pressed_s = time.perf_counter()
        keys.hold("Left" if number % 2 else "Right")
        delays_s.append(until(True) - pressed_s)
        changes.clear()
        keys.hold()
        until(False)
    return delays_s[5:]  # The first wait for discovery.


def measure(ros, display):
    env = {"DISPLAY": display, "QT_QPA_PLATFORM": "xcb"}
    run = ros.start_run("--operator", "pilot", mission=MISSION, env=env)
    supervisor = ros.start_node("console", env=env, supervisor=True)
    with keyboard(display) as keys:
        pilot = Pilot(ros.node, ros.wait_until, keys, "pilot")
        pilot.until(lambda: pilot.ticket, "an offer")
        pilot.sit("console: pilot")
        pilot.accept()
        frames = []
        wire.subscribe(ros.node, topics.CAMERA.of("rover_1"), lambda _: frames.append(None))
        ros.wait_until(lambda: frames)
        frames.clear()
        panels = {"operator": run.pids()["console"], "supervisor": supervisor.process.pid}
        used_s = {name: cpu_s(pid) for name, pid in panels.items()}
        start_s, mission_s = time.monotonic(), pilot.pose.stamp_s
        delays_s = time_presses(ros, keys)
        wall_s = time.monotonic() - start_s
    p50, p99 = np.percentile(delays_s, [50, 99]) * 1e3
    print(
        f"speed            {(pilot.pose.stamp_s - mission_s) / wall_s:.3f} x real time  (target 1)"
    )
    print(f"camera           {len(frames) / wall_s:.1f} Hz  (target 10)")
    print(f"key to cmd_vel   p50 {p50:.1f} ms  p99 {p99:.1f} ms  n={PRESSES}  (target p99 < 20)")
    for name, pid in panels.items():
        share = (cpu_s(pid) - used_s[name]) / wall_s
        print(f"{name:16} {share:.0%} of a core, {resident_mb(pid):.0f} MB  (target < 200 MB)")


def spin_until(condition):
    """Returns the gaps between turns of a 5 ms timer, which is how long a click may wait."""
    loop, timer, turns_s = QEventLoop(), QTimer(), [time.perf_counter()]
    timer.timeout.connect(
        lambda: turns_s.append(time.perf_counter()) or (condition() and loop.quit())
    )
    timer.start(5)
    loop.exec()
    return np.diff(turns_s)


def watch_fleet(label, panel):
    start_s, used_s = time.monotonic(), time.process_time()
    gaps_s = spin_until(lambda: time.monotonic() > start_s + WATCH_S)
    share, used_s = (time.process_time() - used_s) / WATCH_S, time.thread_time()
    for _ in range(20):
        panel.refresh()
        panel.repaint()
    print(
        f"{label:9} refresh and repaint {(time.thread_time() - used_s) / 20 * 1e3:.0f} ms of CPU, "
        f"{share:.0%} of a core, input waits {np.percentile(gaps_s, 99) * 1e3:.0f} ms at p99"
    )


def measure_fleet(ros, display):
    os.environ.update(DISPLAY=display, QT_QPA_PLATFORM="xcb")
    names = [f"cart_{n + 1}" for n in range(ROBOTS)]
    mission = make_mission(rovers=names)
    ros.start_node("selector", mission)
    ros.start_node("control_router", mission, rovers="*")
    _application, ask = make_application("light"), ros.publisher(topics.REQUESTS)
    executor = QtExecutor(rclpy.create_node("panel", context=ros.node.context))
    window = ConsoleWindow(executor.node, "", supervisor=True)
    window.show()
    panel, view = window.supervisor, window.supervisor.overview
    spin_until(lambda: len(view.safety.reports) == ROBOTS)
    for name in names[:WAITING]:
        ask(HelpRequest(id=name, rover=name, task_type="docking", reason="A pallet is in the way."))
    spin_until(lambda: len(view.board.tickets) == WAITING)
    watch_fleet("at work", panel)
    pressed_s = time.monotonic()
    panel.stop_button.click()
    spin_until(lambda: panel.banner.state.title.startswith("STOPPED"))
    print(f"STOP ALL  shown as confirmed by all after {time.monotonic() - pressed_s:.2f} s")
    watch_fleet("stopped", panel)
    print(f"{len([*executor.node.subscriptions])} subscriptions, {resident_mb(os.getpid()):.0f} MB")
    executor.close()


def main():
    server, display = start_xvfb(os.environ)
    with server:
        try:
            with rig() as ros:
                (measure_fleet if "--fleet" in sys.argv else measure)(ros, display)
        finally:
            server.terminate()


if __name__ == "__main__":
    main()
