"""The arm's work area, from the shapes that its task gives."""

import cmath
from collections.abc import Iterator
from dataclasses import replace

from assist_common.records import ToolState
from assist_tasks.registry import view_of
from assist_tasks.shapes import Shape
from teleop_ui.screen.pane import Chip, Mark, Pane
from teleop_ui.trail import Window

GRID_STEPS = 12
COLOURS = {"sample": "#c8743c"}


def work_area(tool: ToolState | None) -> Pane:
    shapes = view_of(tool) if tool else [Shape("notice", text="Waiting for the arm")]
    reach_m = next((shape.radius_m for shape in shapes if shape.kind == "grid"), 0.0)
    return Pane(
        "tool",
        "Work area",
        share=7,
        fill="card",
        window=Window(half_m=1.35 * reach_m or 1.0),
        marks=tuple(mark for shape in shapes for mark in _marks(shape)),
        high=tuple(Chip(each.text, each.fill or "plain") for each in shapes if each.kind == "chip"),
        notice=" ".join(shape.text for shape in shapes if shape.kind == "notice"),
    )


def _marks(shape: Shape) -> Iterator[Mark]:
    line, fill = (COLOURS.get(role, role) for role in (shape.line, shape.fill))
    dashes = (4, 3) if shape.dashed else ()
    mark = Mark("line", shape.points, line, fill, shape.width_px, dashes=dashes)
    if shape.kind == "grid":
        yield from _grid(shape.radius_m)
    elif not shape.points or shape.kind == "chip" or shape.kind == "notice":
        return
    elif shape.kind == "label":
        yield Mark("label", shape.points, line or "text", pixels=((0, -12),), text=shape.text)
    elif shape.kind == "arrow":
        start, end = shape.points[0], shape.points[-1]
        angle, length = cmath.phase(complex(*start) - complex(*end)), 5 + 2 * shape.width_px
        barbs = cmath.rect(length, angle - 0.45), 0j, cmath.rect(length, angle + 0.45)
        shaft = replace(mark, points=(start, end), line=line or "text")
        yield shaft
        yield replace(shaft, points=(end,), pixels=tuple((b.real, b.imag) for b in barbs))
    else:
        yield replace(mark, kind=shape.kind, radius=shape.radius_m, opacity=shape.opacity)


def _grid(reach: float) -> Iterator[Mark]:
    corners = (-reach, -reach), (reach, -reach), (reach, reach), (-reach, reach)
    yield Mark("polygon", corners, fill="ground")
    for step in range(GRID_STEPS + 1):
        at = reach * (2 * step / GRID_STEPS - 1)
        yield Mark("line", ((at, -reach), (at, reach)), "edge", width_px=1)
        yield Mark("line", ((-reach, at), (reach, at)), "edge", width_px=1)
