"""The parts of a view. They need no toolkit, and `dataclasses.asdict` makes them JSON."""

from dataclasses import dataclass
from typing import Literal

from assist_tasks.ground import Point

Role = Literal["", "plain", "info", "good", "warn", "bad", "text", "sample"]  # "" is no colour.


@dataclass(frozen=True)
class Shape:
    """Points and `radius_m` are in metres, with +y up. Later shapes cover earlier ones.

    grid      the work area, `radius_m` to each side of the origin; it sets the view's scale
    polygon   closed, through the points
    line      open, through the points
    arrow     from the first point to the second
    circle    round the point
    cloud     round the point, fading as a Gaussian whose deviation is a third of `radius_m`
    label     `text`, hanging from the point
    chip      `text`, in a row along the top of the view
    notice    `text`, in the middle of the view
    """

    kind: Literal["grid", "polygon", "line", "arrow", "circle", "cloud", "label", "chip", "notice"]
    points: tuple[Point, ...] = ()
    radius_m: float = 0.0
    text: str = ""
    line: Role = ""
    width_px: float = 1.5
    dashed: bool = False
    fill: Role = ""
    opacity: float = 1.0  # Of the fill.


def cross(x: float, y: float) -> list[Shape]:
    arms = ((0.008, 0.0), (0.0, 0.008))
    return [Shape("line", ((x - u, y - v), (x + u, y + v)), line="text") for u, v in arms]
