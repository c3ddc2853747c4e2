"""A simulated operator at the wheel: back out, pick a way by eye, and steer along it."""

import math
from collections import deque

import numpy as np

from assist_common.mission.team import Rover
from assist_common.pace import delay_share
from assist_common.pose import Pose
from assist_common.records import Command, Ticket
from assist_tasks.base import Form, Screen, share
from assist_tasks.ground import Ground
from assist_tasks.navigation import route
from assist_tasks.navigation.sight import BACK_OFF_M, MOST_SETBACKS, SAND_STEP_M, Sight

_WHEEL_M = 0.4  # For each step back through soft sand.
_HAND_ERROR = 0.12


class Driving:
    def __init__(
        self, ticket: Ticket, delay_s: float, ground: Ground, rover: Rover, rng: np.random.Generator
    ) -> None:
        self.given_up = False
        self._goal = (ticket.request.goal[0], ticket.request.goal[1])
        self._delay_s, self._rover, self._rng = delay_s, rover, rng
        self._cruise = route.cruising_speed_mps(rover) / rover.max_speed_mps
        self._share = delay_share(2 * delay_s, rover.operator_limits[0], rover.blind_m)
        self._sight = Sight(ground, rover, rng)
        self._follower: route.Follower | None = None
        self._sent: deque[tuple[float, Command]] = deque()
        self._command = Command()
        self._setbacks = -1
        self._act_s = self._backing_ends_s = self._trusts_warning_s = -math.inf

    def step(self, view: Screen, form: Form, now_s: float) -> Command:
        if view.pose is None or now_s < self._act_s:
            return self._command
        slipping = view.mobility is not None and view.mobility.slip_warning
        if self._setbacks < 0 or (slipping and now_s > self._trusts_warning_s):
            self._back_out(view.pose, form, now_s)
        self._act_s = now_s + min(form.reaction_s / 3, 0.6)
        if now_s < self._backing_ends_s:
            self._command = self._stick(-self._cruise, 0.0)
        elif self._rng.random() < form.lapses_per_s * (self._act_s - now_s):
            self._command = Command()
            self._act_s += self._rng.exponential(2.5)
        else:
            self._command = self._steer(view.pose, form, now_s)
        self._sent.append((now_s, self._command))
        return self._command

    def _back_out(self, pose: Pose, form: Form, now_s: float) -> None:
        """Reverse clear of the rock in front, or along the ruts out of the sand."""
        self._setbacks += 1
        self.given_up = self._setbacks > MOST_SETBACKS
        wheel_m = BACK_OFF_M if self._sight.is_hemmed_in(pose) or self._setbacks else 0.0
        wheel_m += _WHEEL_M * self._sight.ruts_m(pose) / SAND_STEP_M
        self._backing_ends_s = now_s + wheel_m / (
            min(self._cruise, self._share) * self._rover.max_speed_mps
        )
        self._trusts_warning_s = self._backing_ends_s + 2 * self._delay_s + 2 + form.reaction_s
        self._follower = None

    def _steer(self, pose: Pose, form: Form, now_s: float) -> Command:
        x, y, yaw_rad = self._foresee(pose, now_s)
        if self._sight.traffic.must_wait((x, y)):
            return Command()
        if (
            self._sight.look(pose, form)
            or self._sight.traffic.look((x, y))
            or self._follower is None
        ):
            hazards = self._sight.hazards
            self._follower = route.Follower(route.plan_route((x, y), self._goal, hazards))
        pace, turn_rps = self._follower.steer(x, y, yaw_rad)
        turn = turn_rps / self._rover.max_turn_rps + self._rng.normal(0, _HAND_ERROR * form.error)
        caution = 1 / (1 + 0.15 * self._delay_s)
        return self._stick(pace * form.pace * caution * self._cruise, turn)

    def _stick(self, drive: float, turn: float) -> Command:
        """They know that the router slows the rover for the delay, and push further for it."""
        return Command(drive=share(drive, self._share), turn=share(turn, self._share))

    def _foresee(self, pose: Pose, now_s: float) -> tuple[float, float, float]:
        """Where the rover will be when the next command reaches it, if it does as it was told."""
        since_s = pose.stamp_s - self._delay_s
        while len(self._sent) > 1 and self._sent[1][0] <= since_s:
            self._sent.popleft()
        x, y, yaw_rad = pose.x_m, pose.y_m, pose.yaw_rad
        ends_s = [*(sent_s for sent_s, _ in self._sent), now_s][1:]
        for (sent_s, command), end_s in zip(self._sent, ends_s, strict=False):
            held_s = self._share * max(end_s - max(sent_s, since_s), 0.0)
            turn_rad = command.turn * self._rover.max_turn_rps * held_s
            travel_m = command.drive * self._rover.max_speed_mps * held_s
            x += travel_m * math.cos(yaw_rad + turn_rad / 2)
            y += travel_m * math.sin(yaw_rad + turn_rad / 2)
            yaw_rad += turn_rad
        return x, y, yaw_rad
