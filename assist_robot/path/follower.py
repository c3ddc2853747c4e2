"""Steers along a path's legs, turning on the spot where they bend sharply."""

import cmath
import math
from collections.abc import Sequence
from itertools import takewhile

from assist_common.paths import Leg, Stance, length_m, turn_rad
from assist_robot.drive import Drive

THERE_M, THERE_RAD = 0.02, 0.03
LOOKAHEAD_M = 0.8
PIVOT_RAD = 0.35  # With its aim further to the side than this, the robot turns on the spot.
TURN_GAIN, SPEED_GAIN = 2.0, 1.5  # Per second.
LEAST_MPS, LEAST_RPS = 0.05, 0.1  # Many bases do not move for less.
BRAKING_MPS2 = 0.5
CUT_M = 1.0  # Another follower may round a corner from so far before it.


class Follower:
    """Call `advance` with each new stance, and `steer` until it is `done`."""

    def __init__(self, legs: Sequence[Leg], heading_rad: float | None, start: complex) -> None:
        self.legs = list(legs)  # Those that are left.
        self._heading_rad, self._end = heading_rad, legs[-1].end if legs else start

    @property
    def done(self) -> bool:
        return not self.legs and self._heading_rad is None

    @property
    def forward_legs(self) -> list[Leg]:
        """From the leg in hand to the first that is reversed."""
        return list(takewhile(lambda leg: not leg.backwards, self.legs))

    def advance(self, here: Stance, *, cutting: bool = False) -> None:
        while self.legs and (self._leg_left_m(here) <= THERE_M or (cutting and self._cut(here))):
            del self.legs[0]
        if not self.legs and abs(self.error_rad(here)) <= THERE_RAD:
            self._heading_rad = None

    def left_m(self, here: Stance) -> float:
        return self._leg_left_m(here) + length_m(self.legs[1:]) if self.legs else 0.0

    def astray_m(self, here: Stance) -> float:
        return self.legs[0].distance_m(here.place) if self.legs else abs(here.place - self._end)

    def error_rad(self, here: Stance) -> float:
        """How far it has to turn."""
        if not self.legs:
            return 0.0 if self._heading_rad is None else turn_rad(here.yaw_rad, self._heading_rad)
        leg = self.legs[0]
        aim = leg.at(leg.along_m(here.place) + LOOKAHEAD_M) - here.place
        return turn_rad(here.yaw_rad, cmath.phase(-aim if leg.backwards else aim))

    def steer(self, here: Stance, speed_mps: float, turn_rps: float) -> Drive:
        """Within these limits."""
        error_rad = self.error_rad(here)
        turn = TURN_GAIN * abs(error_rad)
        if not self.legs:
            return Drive(0.0, math.copysign(min(max(turn, LEAST_RPS), turn_rps), error_rad))
        free_m = self._free_m(here)
        speed = min(SPEED_GAIN * free_m, math.sqrt(2 * BRAKING_MPS2 * free_m))
        speed = min(max(speed, LEAST_MPS), speed_mps) * max(1 - (error_rad / PIVOT_RAD) ** 2, 0)
        if turn > turn_rps:  # It keeps its curve, however slowly it may turn.
            speed, turn = speed * turn_rps / turn, turn_rps
        return Drive(
            0.0 - speed if self.legs[0].backwards else speed, math.copysign(turn, error_rad)
        )

    def _leg_left_m(self, here: Stance) -> float:
        return self.legs[0].length_m - self.legs[0].along_m(here.place)

    def _cut(self, here: Stance) -> bool:
        if len(self.forward_legs) < 2 or self._leg_left_m(here) > CUT_M:
            return False
        return self.legs[1].distance_m(here.place) < self.legs[0].distance_m(here.place)

    def _free_m(self, here: Stance) -> float:
        """To the next place at which it must stand."""
        free_m = self._leg_left_m(here)
        for before, leg in zip(self.legs, self.legs[1:], strict=False):
            sharp = abs(turn_rad(before.yaw_rad, leg.yaw_rad)) > PIVOT_RAD / 2
            if sharp or leg.backwards != before.backwards:
                break
            free_m += leg.length_m
        return free_m
