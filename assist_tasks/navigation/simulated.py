"""A simulated operator at the wheel: back out, pick a way by eye, and steer along it."""

import math
from collections import deque

import numpy as np

from assist_common.mission.team import Rover
from assist_common.pose import Pose
from assist_common.records import Command, Ticket
from assist_tasks.base import Form, Screen
from assist_tasks.chassis import CHASSIS
from assist_tasks.ground import Ground, Obstacle
from assist_tasks.navigation import route
from assist_tasks.navigation.traffic import Traffic

SIGHT_M = 8.0
MOST_SETBACKS = 5
_TOUCHING_M = CHASSIS.radius_m + 0.25
_BACK_OFF_M = 0.9
_SAND_PENALTY = 5.0
_OVERLOOKED = 0.08  # The share of rocks that an average operator overlooks.
_EYE_ERROR_M = 0.12
_HAND_ERROR = 0.12


class Driving:
    def __init__(
        self, ticket: Ticket, delay_s: float, ground: Ground, rover: Rover, rng: np.random.Generator
    ) -> None:
        self.given_up = False
        self._goal = (ticket.request.goal[0], ticket.request.goal[1])
        self._delay_s, self._ground, self._rover, self._rng = delay_s, ground, rover, rng
        self._cruise = route.cruising_speed_mps(rover) / rover.max_speed_mps
        self._hazards = [route.Hazard(p.x, p.y, p.radius_m, _SAND_PENALTY) for p in ground.sand]
        self._obstacles = self._unseen = [*ground.rocks, ground.habitat]
        self._traffic = Traffic(ground, rover.id)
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
            self._command = Command(drive=-self._cruise)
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
        touching = [o for o in self._obstacles if _gap_m(pose, o) < _TOUCHING_M]
        self._hazards += [route.rock(o.x, o.y, o.radius_m) for o in touching]
        self._traffic.look(here := (pose.x_m, pose.y_m))
        crowded = any(math.dist(here, (h.x, h.y)) < h.radius_m for h in self._traffic.hazards)
        wheel_m = _BACK_OFF_M if touching or crowded or self._setbacks else 0.0
        back = complex(-math.cos(pose.yaw_rad), -math.sin(pose.yaw_rad))
        for sand_m in np.arange(0, 4, 0.25).tolist():
            place = complex(pose.x_m, pose.y_m) + back * sand_m
            if self._ground.softness_at(place.real, place.imag) < 0.5:
                break
            wheel_m += 0.4
        self._backing_ends_s = now_s + wheel_m / route.cruising_speed_mps(self._rover)
        self._trusts_warning_s = self._backing_ends_s + 2 * self._delay_s + 2 + form.reaction_s
        self._follower = None

    def _steer(self, pose: Pose, form: Form, now_s: float) -> Command:
        x, y, yaw_rad = self._foresee(pose, now_s)
        if self._traffic.must_wait((x, y)):
            return Command()
        if self._look(pose, form) or self._traffic.look((x, y)) or self._follower is None:
            hazards = self._hazards + self._traffic.hazards
            self._follower = route.Follower(route.plan_route((x, y), self._goal, hazards))
        pace, turn_rps = self._follower.steer(x, y, yaw_rad)
        turn = turn_rps / self._rover.max_turn_rps + self._rng.normal(0, _HAND_ERROR * form.error)
        caution = 1 / (1 + 0.15 * self._delay_s)
        return Command(
            drive=pace * form.pace * caution * self._cruise, turn=max(-1.0, min(1.0, turn))
        )

    def _look(self, pose: Pose, form: Form) -> bool:
        """Take in what has come into sight, and say whether there was anything."""
        sighted = [o for o in self._unseen if _gap_m(pose, o) < SIGHT_M]
        self._unseen = [o for o in self._unseen if o not in sighted]
        for obstacle in sighted:
            if obstacle.mapped or self._rng.random() > _OVERLOOKED * form.error:
                x, y = self._rng.normal((obstacle.x, obstacle.y), _EYE_ERROR_M * form.error)
                self._hazards.append(route.rock(x, y, obstacle.radius_m))
        return bool(sighted)

    def _foresee(self, pose: Pose, now_s: float) -> tuple[float, float, float]:
        """Where the rover will be when the next command reaches it, if it does as it was told."""
        since_s = pose.stamp_s - self._delay_s
        while len(self._sent) > 1 and self._sent[1][0] <= since_s:
            self._sent.popleft()
        x, y, yaw_rad = pose.x_m, pose.y_m, pose.yaw_rad
        ends_s = [*(sent_s for sent_s, _ in self._sent), now_s][1:]
        for (sent_s, command), end_s in zip(self._sent, ends_s, strict=False):
            held_s = max(end_s - max(sent_s, since_s), 0.0)
            turn_rad = command.turn * self._rover.max_turn_rps * held_s
            travel_m = command.drive * self._rover.max_speed_mps * held_s
            x += travel_m * math.cos(yaw_rad + turn_rad / 2)
            y += travel_m * math.sin(yaw_rad + turn_rad / 2)
            yaw_rad += turn_rad
        return x, y, yaw_rad


def _gap_m(pose: Pose, obstacle: Obstacle) -> float:
    return math.hypot(pose.x_m - obstacle.x, pose.y_m - obstacle.y) - obstacle.radius_m
