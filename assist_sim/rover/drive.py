"""The simulated drive: its watchdog, its grip in soft sand and the error of its position fix."""

import math

import numpy as np

from assist_sim.site import CHASSIS

WATCHDOG_S = 0.35
POSE_ERROR_M = 0.15  # At most, on each axis.
HEADING_ERROR_RAD = 0.02

_BEARING_SOFTNESS = 0.5  # Firmer sand than this carries the rover.
_DIG_PER_M = 0.3  # Sinkage for each metre of wheel travel and unit of softness beyond that.
_CLIMB_PER_M = 0.5
_LEAST_GRIP = 0.45  # When backing out or turning.


class Drive:
    """Turns the commanded velocity into what the wheels achieve.

    In soft sand the wheels dig in until the rover no longer moves. Driving the other way, along
    its own ruts, always works.
    """

    def __init__(self) -> None:
        self._speed_mps = self._turn_rps = 0.0
        self._heard_s = -math.inf
        self._softness = 0.0
        self._sinkage = 0.0  # From -1 to 1, with the sign of the direction that dug it.

    def command(self, speed_mps: float, turn_rps: float, steady_s: float) -> None:
        if not (math.isfinite(speed_mps) and math.isfinite(turn_rps)):
            speed_mps = turn_rps = 0.0
        self._speed_mps = max(-CHASSIS.max_speed_mps, min(CHASSIS.max_speed_mps, speed_mps))
        self._turn_rps = max(-CHASSIS.max_turn_radps, min(CHASSIS.max_turn_radps, turn_rps))
        self._heard_s = steady_s

    def roll(self, softness: float, duration_s: float) -> None:
        """Let mission time pass on ground of this softness."""
        self._softness = softness
        travel_m = self._speed_mps * max(duration_s, 0.0)
        if softness == 0:
            self._sinkage = 0.0
        elif travel_m * self._sinkage < 0 or softness < _BEARING_SOFTNESS:
            left = max(abs(self._sinkage) - _CLIMB_PER_M * abs(travel_m), 0.0)
            self._sinkage = math.copysign(left, self._sinkage)
        else:
            dug = _DIG_PER_M * (softness - _BEARING_SOFTNESS) * travel_m
            self._sinkage = max(-1.0, min(1.0, self._sinkage + dug))

    def wheels(self, steady_s: float) -> tuple[float, float]:
        """The speed and rate of turn to ask of the simulator."""
        if steady_s - self._heard_s > WATCHDOG_S:
            self._speed_mps = self._turn_rps = 0.0
        grip = (1 - 0.35 * self._softness) * (1 - abs(self._sinkage))
        free = max(grip, _LEAST_GRIP)
        backing_out = self._speed_mps * self._sinkage < 0
        return self._speed_mps * (free if backing_out else grip), self._turn_rps * free


class PoseError:
    """A bounded error that drifts with place and time, and so is the same after a restart."""

    def __init__(self, rng: np.random.Generator) -> None:
        self._waves = rng.uniform((-0.3, -0.3, 0.005, 0), (0.3, 0.3, 0.02, math.tau), (3, 4))

    def at(self, x_m: float, y_m: float, time_s: float) -> tuple[float, float, float]:
        """What to add to x, y and yaw."""
        east, north, yaw = np.sin(self._waves @ (x_m, y_m, time_s, 1.0)).tolist()
        return POSE_ERROR_M * east, POSE_ERROR_M * north, HEADING_ERROR_RAD * yaw
