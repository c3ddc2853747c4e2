"""Things that a task has the simulator lay on the ground, for the rover's arm."""

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True, kw_only=True)
class Body:
    """A cylinder stands upright. The origin is at the centre."""

    name: str
    shape: Literal["box", "cylinder"] = "box"
    size_m: tuple[float, float, float]
    mass_kg: float
    colour: tuple[float, float, float]


@dataclass(frozen=True, kw_only=True)
class Prop:
    """A body on the ground, in the frame of the rover when the attempt begins."""

    body: Body
    x_m: float
    y_m: float
    yaw_rad: float = 0.0
