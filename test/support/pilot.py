"""A person at a real X keyboard: works any window that shows the operator panel.

    with keyboard(display) as keys:
        pilot = Pilot(node, wait_until, keys, "pat")
        pilot.sit("part of the window's title")
        outcome = pilot.recover()

The pilot looks through ROS, as it cannot read the screen, and acts through the keys alone.
"""

import math
import os
import shutil
import subprocess
import time
from contextlib import contextmanager

import numpy as np
import pytest

from assist_common import topics
from assist_common.pose import axes_of
from assist_common.records import Subtask
from assist_common.standard import pose_of
from assist_common.states import Grip
from assist_tasks.grasping.physics import best_grip
from assist_tasks.sample_pickup.layout import sample_of
from assist_tasks.sample_pickup.senses import sight
from assist_tasks.sample_pickup.stages import Move, to_bin, to_grip

PATIENCE_S = 120


class Keyboard:
    """Keys have their X names: Up, Return, space, q."""

    def __init__(self, xdotool, environment):
        self._xdotool = xdotool
        self._environment = environment
        self._held = set()

    def do(self, command):
        print(command, file=self._xdotool.stdin, flush=True)

    def tap(self, key):
        self.do(f"key --delay 0 {key}")

    def hold(self, *keys):
        """Hold just these keys."""
        for key in self._held - set(keys):
            self.do(f"keyup --delay 0 {key}")
        for key in set(keys) - self._held:
            self.do(f"keydown --delay 0 {key}")
        self._held = set(keys)

    def focus(self, title):
        """Give the window the keyboard, as a window manager would. False while it is not there."""
        command = ["xdotool", "search", "--onlyvisible", "--name", title, "windowfocus"]
        return subprocess.run(command, env=self._environment, capture_output=True).returncode == 0


@contextmanager
def keyboard(display):
    """`display` is a value of DISPLAY."""
    if not shutil.which("xdotool"):
        pytest.skip("needs xdotool")
    environment = {**os.environ, "DISPLAY": display}
    environment.pop("LD_LIBRARY_PATH", None)
    command = ["xdotool", "-"]
    with subprocess.Popen(command, env=environment, stdin=subprocess.PIPE, text=True) as xdotool:
        keys = Keyboard(xdotool, environment)
        try:
            yield keys
        finally:
            keys.hold()


class Pilot:
    """`wait_until(condition, what)` spins the node meanwhile. `look(moment)` may take a picture."""

    def __init__(self, node, wait_until, keys, operator, rover="rover_1", look=lambda moment: None):
        from support import wire

        self.keys, self.operator, self.look = keys, operator, look
        self.board = self.roster = self.control = self.pose = self.tool = self.cmd_vel = None
        self.outcomes = {}
        self._wait_until = wait_until
        for name, topic in {
            "board": topics.BOARD,
            "roster": topics.ROSTER,
            "control": topics.CONTROL.of(rover),
            "tool": topics.TOOL_STATE.of(rover),
            "cmd_vel": topics.CMD_VEL.of(rover),
        }.items():
            wire.subscribe(node, topic, lambda news, name=name: setattr(self, name, news))
        wire.subscribe(node, topics.ODOM.of(rover), lambda o: setattr(self, "pose", pose_of(o)))
        wire.subscribe(node, topics.OUTCOMES, lambda o: self.outcomes.update({o.decision_id: o}))

    @property
    def ticket(self):
        tickets = self.board.tickets if self.board else ()
        return next((ticket for ticket in tickets if ticket.operator == self.operator), None)

    @property
    def presence(self):
        members = self.roster.operators if self.roster else ()
        return next((member.state for member in members if member.id == self.operator), "absent")

    def until(self, condition, what, meanwhile=lambda: None, every_s=0.0):
        acted = -math.inf

        def check():
            nonlocal acted
            if condition():
                return True
            if time.monotonic() - acted >= every_s:
                acted = time.monotonic()
                meanwhile()
            return False

        self._wait_until(check, what)

    def sit(self, title):
        self.until(lambda: self.presence != "absent", "the operator's presence")
        self.until(lambda: self.keys.focus(title), "the window")

    def tap_until(self, key, condition, what):
        """The panel may be a moment behind us, so a tap can come too early."""
        self.until(condition, what, lambda: self.keys.tap(key), every_s=0.5)

    def hold_until(self, key, condition, what):
        """Presses anew now and then, as the panel lets go of all keys when control changes."""
        self.until(condition, what, lambda: (self.keys.hold(), self.keys.hold(key)), every_s=1.0)

    def accept(self):
        self.until(lambda: self.ticket and self.ticket.lease_id not in self.outcomes, "an offer")
        ticket = self.ticket
        self.look(f"{ticket.request.task_type}_offer")
        self.tap_until(
            "Return", lambda: self.control and self.control.lease_id == ticket.lease_id, "control"
        )
        return ticket

    def recover(self, ticket=None):
        """Accept the next offer, do the task, and return its Outcome."""
        ticket = ticket or self.accept()
        task_type = ticket.request.task_type

        def scored():
            return ticket.lease_id in self.outcomes

        if task_type == "navigation":
            self._drive(ticket.request.goal, scored)
        elif task_type == "sample_pickup":
            self.pick_up(ticket)
        else:
            self.until(lambda: self.tool and self.tool.lease_id == ticket.lease_id, "the arm")
            self._place_tool(self._grip if task_type == "grasping" else self._upwind)
            self.look(f"{task_type}_work")
            self.tap_until("space", lambda: scored() or self.tool.done, "the trigger")
        self.until(scored, "the score")
        self.look(f"{task_type}_score")
        return self.outcomes[ticket.lease_id]

    def pick_up(self, ticket):
        self.until(lambda: self.tool and self.tool.lease_id == ticket.lease_id, "the arm")
        self.until(lambda: self.tool.props, "the sample")
        body = sample_of(Subtask(difficulty=ticket.request.difficulty))
        for stage in (*to_grip(self.tool, sight(self.tool, body, np.zeros(4))), *to_bin()):
            if isinstance(stage, Move):
                self._jog_to(stage)
            elif stage == Grip.CLOSE:
                self.look("sample_pickup_work")
                self.tap_until("space", lambda: self.tool.gripping, "the grip")
                self._pause(1.5)
            elif self.tool.gripping:
                self.look("sample_pickup_holding")
                self.until(lambda: not self.tool.gripping, "the fingers to open", self._open)

    def _open(self):
        for key in ("g", "Return"):
            self.keys.tap(key)
            self._pause(1.0)

    def _jog_to(self, move):
        """In the tool's axes, which are the default."""

        def errors():
            way, (ahead, _, _) = move.way(self.tool), axes_of(self.tool.tool_pose[3:])
            level = complex(*way[:2]) / complex(*ahead[:2])
            return -level.imag, level.real, way[2], way[5]

        within_m = max(move.within_m / 2, 0.004)
        axes = (("Right", "Left"), ("Up", "Down"), ("i", "k"))
        axes = [*((*keys, within_m) for keys in axes), ("q", "e", 10 * within_m)]
        self._steer(errors, axes, max(0.06 / within_m, 2))

    def _drive(self, goal, arrived):
        """Head for the goal; where the rover is stuck, back off and go round."""
        self.until(lambda: self.pose, "odometry")
        start = mark = self.pose
        pictured = False
        while not arrived():
            pose = self.pose
            bearing = math.atan2(goal[1] - pose.y_m, goal[0] - pose.x_m)
            error = math.remainder(bearing - pose.yaw_rad, math.tau)
            turn = ["Left" if error > 0 else "Right"] if abs(error) > 0.15 else []
            self._hold_for(0.2, arrived, *turn, *(["Up"] if abs(error) < 0.6 else []))
            if not pictured and _apart_m(pose, start) > 2:
                pictured = True
                self.look("navigation_work")
            if _apart_m(self.pose, mark) > 0.4 or abs(error) >= 0.6:
                mark = self.pose
            elif self.pose.stamp_s - mark.stamp_s > 3:
                for seconds, key in ((1.8, "Down"), (1.3, "Left"), (2.8, "Up")):
                    self._hold_for(seconds, arrived, key)
                mark = self.pose

    def _hold_for(self, mission_s, done, *keys):
        end_s = self.pose.stamp_s + mission_s
        self.keys.hold(*keys)
        self.until(lambda: done() or self.pose.stamp_s >= end_s, "the mission clock")
        self.keys.hold()

    def _grip(self):
        grip = best_grip(np.reshape(self.tool.outline, (-1, 2)))
        return grip.x, grip.y, grip.angle_rad

    def _upwind(self):
        east, north = (-speed * self.tool.drift_s for speed in self.tool.wind_mps)
        return east, north, self.tool.angle_rad

    def _place_tool(self, target):
        def errors():
            return np.subtract(target(), (self.tool.x, self.tool.y, self.tool.angle_rad))

        self._steer(errors, (("Right", "Left", 0.006), ("Up", "Down", 0.006), ("q", "e", 0.04)), 6)

    def _steer(self, errors_now, axes, far):
        """Full speed while over `far` tolerances off, then slowly until the tool rests there."""
        deadline = time.monotonic() + PATIENCE_S
        while True:
            assert time.monotonic() < deadline, "the tool never reached its place"
            errors = errors_now()
            misses = np.abs(errors) / [tolerance for *_, tolerance in axes]
            if misses.max() <= 1:
                return
            near = misses.max() < far
            keys = [
                more if error > 0 else less
                for (more, less, _), error, miss in zip(axes, errors, misses, strict=True)
                if miss > (1 if near else far - 1)
            ]
            self.keys.hold(*keys, *(["Shift_L"] if near else []))
            self._pause(0.12 if near else 0.2)
            self.keys.hold()
            self._pause(0.12 if near else 0.0)

    def _pause(self, seconds):
        end = time.monotonic() + seconds
        self.until(lambda: time.monotonic() >= end, "a moment")


def _apart_m(one, other):
    return math.hypot(one.x_m - other.x_m, one.y_m - other.y_m)
