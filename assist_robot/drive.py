"""What a router sends to its robot."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Drive:
    speed_mps: float = 0.0
    turn_rps: float = 0.0
    side_mps: float = 0.0

    def scaled(self, share: float) -> "Drive":
        """The same curve, at a share of the speed."""
        return Drive(self.speed_mps * share, self.turn_rps * share, self.side_mps * share)


@dataclass(frozen=True)
class ToolMotion:
    x: float = 0.0
    y: float = 0.0
    turn: float = 0.0
    trigger: bool = False
