"""The arm's work area from above: the object and jaws, or the funnel, scoop, wind and plume."""

import math
from itertools import chain

from PyQt5.QtCore import QPointF, QRectF, Qt
from PyQt5.QtGui import QColor, QRadialGradient, QTransform

from assist_common.records import ToolState
from teleop_ui import words
from teleop_ui.qt.widgets.canvas import CENTRE, Brush, polygon
from teleop_ui.qt.widgets.steerable import Steerable
from teleop_ui.qt.widgets.theme import faded

SAMPLE = QColor("#c8743c")
GRID_STEPS = 12
MAX_VALUE = 1000.0


class ToolView(Steerable[ToolState | None]):
    def __init__(self) -> None:
        super().__init__(None, "Work area")

    def draw(self, brush: Brush, box: QRectF) -> None:
        brush.card(box)
        tool = self.state
        if tool is None or not _drawable(tool):
            text = "Waiting for the arm" if tool is None else "✕ The arm's report is damaged"
            brush.text(box, text, 16, brush.theme.muted, CENTRE)
            return
        scale = min(box.width(), box.height()) / (2.3 * tool.reach_m)
        to_screen = QTransform().translate(box.center().x(), box.center().y()).scale(scale, -scale)
        _grid(brush, tool.reach_m, to_screen)
        if tool.task_type == "grasping":
            _object(brush, tool, to_screen)
            _jaws(brush, tool, to_screen)
        else:
            _funnel(brush, tool, to_screen)
            _scoop(brush, tool, to_screen)
        x = brush.chip(10, 10, words.spoken(tool.task_type).capitalize())
        if tool.done:
            brush.chip(x, 10, _result(tool), "info")
        elif len(tool.wind_mps) == 2:
            speed = math.hypot(*tool.wind_mps)
            brush.chip(x, 10, f"Wind {speed:.1f} m/s, seen {tool.wind_age_s:.1f} s ago")
        self.draw_pull(brush)


def _drawable(tool: ToolState) -> bool:
    sizes = (tool.jaw_gap_m, tool.jaw_width_m, tool.funnel_radius_m, tool.drift_s, tool.reach_m)
    values = chain((tool.x, tool.y, tool.angle_rad), sizes, tool.outline, tool.wind_mps, tool.plume)
    return tool.reach_m > 1e-3 and all(abs(value) < MAX_VALUE for value in values)


def _result(tool: ToolState) -> str:
    if tool.task_type != "grasping":
        return f"{tool.captured:.0%} in the funnel"
    if not tool.contact_rad:
        return "The jaws missed"
    angle = math.degrees(max(tool.contact_rad))
    return f"Gripped {angle:.0f}° off square, {tool.grip_offset_m * 1000:.0f} mm off centre"


def _grid(brush: Brush, reach_m: float, to_screen: QTransform) -> None:
    area = to_screen.mapRect(QRectF(-reach_m, -reach_m, 2 * reach_m, 2 * reach_m)).toRect()
    brush.fillRect(area, brush.theme.window)
    for step in range(GRID_STEPS + 1):
        offset = round(area.width() * step / GRID_STEPS)
        brush.fillRect(area.left() + offset, area.top(), 1, area.height(), brush.theme.edge)
        brush.fillRect(area.left(), area.top() + offset, area.width(), 1, brush.theme.edge)


def _object(brush: Brush, tool: ToolState, to_screen: QTransform) -> None:
    brush.ink(brush.theme.text, 2, SAMPLE)
    corners = zip(tool.outline[::2], tool.outline[1::2], strict=False)
    brush.drawPolygon(to_screen.map(polygon(corners)))


def _jaws(brush: Brush, tool: ToolState, to_screen: QTransform) -> None:
    grip = QTransform().translate(tool.x, tool.y).rotateRadians(tool.angle_rad)
    low, high = _jaw_places(tool, grip)
    local, half = grip * to_screen, tool.jaw_width_m / 2
    colour = brush.theme.tones["info"]
    brush.ink(colour, 1, faded(colour, 45), Qt.DashLine)
    brush.drawPolygon(local.map(polygon(((low, -half), (high, -half), (high, half), (low, half)))))
    brush.ink(brush.theme.text, 1.5, colour)
    for face, back in ((low, low - half), (high, high + half)):
        pad = ((face, -half), (back, -half), (back, half), (face, half))
        brush.drawPolygon(local.map(polygon(pad)))
    brush.ink(colour, 1.5, style=Qt.DotLine)
    for face in (low, high):  # Sights, to lay beside the object's faces.
        brush.drawLine(local.map(QPointF(face, -4 * half)), local.map(QPointF(face, 4 * half)))
    _cross(brush, local.map(QPointF()), brush.theme.text)


def _jaw_places(tool: ToolState, grip: QTransform) -> tuple[float, float]:
    """Along the grip: open, closed on the object, or closed on nothing."""
    if not tool.done:
        return -tool.jaw_gap_m / 2, tool.jaw_gap_m / 2
    corners = zip(tool.outline[::2], tool.outline[1::2], strict=False)
    between = QRectF(-tool.jaw_gap_m / 2, -tool.jaw_width_m / 2, tool.jaw_gap_m, tool.jaw_width_m)
    held = grip.inverted()[0].map(polygon(corners)).intersected(polygon(_corners(between)))
    span = held.boundingRect() if tool.contact_rad else QRectF()
    return span.left(), span.right()


def _corners(box: QRectF) -> list[tuple[float, float]]:
    ends = (box.topLeft(), box.topRight(), box.bottomRight(), box.bottomLeft())
    return [(end.x(), end.y()) for end in ends]


def _funnel(brush: Brush, tool: ToolState, to_screen: QTransform) -> None:
    centre, radius = to_screen.map(QPointF()), tool.funnel_radius_m * to_screen.m11()
    for share, width, wash in ((1.0, 3.0, 0.2), (0.62, 1.0, 0.35), (0.24, 1.0, 0.7)):
        brush.ink(brush.theme.tones["good"], width, brush.theme.tint("good", wash))
        brush.drawEllipse(centre, share * radius, share * radius)
    brush.text(QRectF(centre.x() - 40, centre.y() + radius + 3, 80, 18), "funnel", flags=CENTRE)
    if tool.done and len(tool.plume) == 3:
        landed, spread = (
            to_screen.map(QPointF(*tool.plume[:2])),
            3 * tool.plume[2] * to_screen.m11(),
        )
        cloud = QRadialGradient(landed, spread)
        for step in range(7):
            cloud.setColorAt(step / 6, faded(SAMPLE, round(250 * math.exp(-(step**2) / 8)) - 2))
        brush.ink(None)
        brush.setBrush(cloud)
        brush.drawEllipse(landed, spread, spread)


def _scoop(brush: Brush, tool: ToolState, to_screen: QTransform) -> None:
    scoop, colour = to_screen.map(QPointF(tool.x, tool.y)), brush.theme.tones["info"]
    if len(tool.wind_mps) == 2 and not tool.done:
        east, north = (speed * tool.drift_s for speed in tool.wind_mps)
        brush.arrow(scoop, to_screen.map(QPointF(tool.x + east, tool.y + north)), colour, 2.5)
    brush.ink(colour, 3, None if tool.done else SAMPLE)
    brush.drawEllipse(scoop, 14, 14)
    _cross(brush, scoop, brush.theme.text)
    if math.hypot(tool.x, tool.y) > 2 * tool.funnel_radius_m:
        brush.text(QRectF(scoop.x() - 40, scoop.y() + 16, 80, 18), "scoop", flags=CENTRE)


def _cross(brush: Brush, at: QPointF, colour: QColor) -> None:
    brush.ink(colour, 1.5)
    for arm in (QPointF(6, 0), QPointF(0, 6)):
        brush.drawLine(at - arm, at + arm)
