"""What a router has last sent to its robot's base and tool, and for how long that holds."""

import math
from collections.abc import Callable

from assist_common.mission.team import Rover
from assist_common.pace import STALE_INPUT_S
from assist_robot.drive import Drive, ToolMotion

_FIRST_STEP_S = 0.05  # The time that a command from rest may accelerate for.


class Output:
    def __init__(self, rover: Rover, send: Callable[[Drive | ToolMotion], None]) -> None:
        self.drive, self._tool = Drive(), ToolMotion()
        self.passed_s, self.expires_s = -math.inf, math.inf
        self._rover, self._send = rover, send

    @property
    def moving(self) -> bool:
        return self.drive != Drive()

    def rest(self) -> None:
        self.expires_s = math.inf
        self.drive, self._tool = Drive(), ToolMotion()
        self._send(self.drive)
        self._send(self._tool)

    def send(self, drive: Drive, tool: ToolMotion, steady_s: float, age_s: float) -> None:
        if drive != Drive() or self.moving:
            self._send(drive)
        if tool != ToolMotion() or self._tool != ToolMotion():
            self._send(tool)
        self.drive, self._tool, self.passed_s = drive, tool, steady_s
        moving = (drive, tool) != (Drive(), ToolMotion())
        self.expires_s = steady_s + STALE_INPUT_S - age_s if moving else math.inf

    def ramped(self, wanted: Drive, steady_s: float) -> Drive:
        """Within an operator's accelerations."""
        rover, last = self._rover, self.drive
        step_s = min(steady_s - self.passed_s, STALE_INPUT_S if self.moving else _FIRST_STEP_S)
        linear, angular = rover.operator_acceleration_mps2, rover.operator_turn_acceleration_rps2
        return Drive(
            _ramp(last.speed_mps, wanted.speed_mps, linear, step_s),
            _ramp(last.turn_rps, wanted.turn_rps, angular, step_s),
            _ramp(last.side_mps, wanted.side_mps, linear, step_s),
        )


def _ramp(last: float, wanted: float, acceleration: float | None, step_s: float) -> float:
    """Only gaining speed is limited: letting go always stops at once."""
    if acceleration is None:
        return wanted
    reached = abs(last) if last * wanted > 0 else 0.0
    return math.copysign(min(abs(wanted), reached + acceleration * step_s), wanted)
