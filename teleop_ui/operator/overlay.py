"""Figures on the ground, drawn alike on the map and on the camera's picture."""

import cmath
import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import lru_cache

from assist_common.paths import Stance
from assist_common.records import RobotShape
from teleop_ui.operator.lens import Lens, lens_of
from teleop_ui.operator.situation import Situation
from teleop_ui.screen.pane import Mark, Pane

DISC_CORNERS = 20
TAG_PX = 20  # Above its place, so that it hides nothing there.


@dataclass(frozen=True)
class Figure:
    """A convex polygon in the map's frame, or with `text` a tag at one place."""

    places: tuple[complex, ...]
    line: str = ""
    fill: str = ""
    opacity: float = 0.25
    dashed: bool = False
    text: str = ""


def footprint(stance: Stance, shape: RobotShape, ahead_m: float = 0.0) -> tuple[complex, ...]:
    """What it covers as it goes `ahead_m` straight on."""
    front, rear = shape.length_m / 2 + max(ahead_m, 0), -shape.length_m / 2 + min(ahead_m, 0)
    side = 0.5j * shape.width_m
    return tuple(map(stance.outward, (front + side, rear + side, rear - side, front - side)))


def nose(stance: Stance, shape: RobotShape) -> tuple[complex, ...]:
    """A triangle that shows which way a footprint faces."""
    side, front = 0.5j * shape.width_m, shape.length_m / 2
    return tuple(map(stance.outward, (front, 0.4 * front + side, 0.4 * front - side)))


def disc(centre: complex, radius_m: float) -> tuple[complex, ...]:
    turns = (math.tau * n / DISC_CORNERS for n in range(DISC_CORNERS))
    return tuple(centre + cmath.rect(radius_m, turn) for turn in turns)


def lens_in_view(situation: Situation) -> Lens | None:
    """That of the large picture, if things on the ground can be placed in it."""
    senses, shape = situation.senses, situation.seat.view.shape
    usable = senses.enlarged == 0 and not situation.picture_fault(situation.video)
    return lens_of(shape) if shape and usable and senses.pictured else None


def on_map(pane: Pane, figures: Sequence[Figure]) -> Pane:
    marks = (
        _mark(figure, tuple((round(p.real, 2), round(p.imag, 2)) for p in figure.places))
        for figure in figures
    )
    return replace(pane, marks=(*pane.marks, *marks))


def on_camera(pane: Pane, figures: Sequence[Figure], situation: Situation) -> Pane:
    lens, pictured = lens_in_view(situation), situation.senses.pictured
    if lens is None or pictured is None:
        return pane
    marks = (_seen(figure, lens, pictured.on_map) for figure in figures)
    return replace(pane, aspect=lens.aspect, marks=tuple(mark for mark in marks if mark.points))


@lru_cache(maxsize=1024)
def _seen(figure: Figure, lens: Lens, stance: Stance) -> Mark:
    return _mark(figure, lens.outline([stance.inward(place) for place in figure.places]))


def _mark(figure: Figure, points: tuple[tuple[float, float], ...]) -> Mark:
    if figure.text:
        return Mark("tag", points, pixels=((0, TAG_PX),), text=figure.text, size_px=11)
    dashes = (3.0, 3.0) if figure.dashed else ()
    return Mark(
        "polygon", points, figure.line, figure.fill, 2, opacity=figure.opacity, dashes=dashes
    )
