"""Paints the arm's work area from the shapes that its task gives."""

import math

from PyQt5.QtCore import QPointF, QRectF, Qt
from PyQt5.QtGui import QColor, QRadialGradient, QTransform

from assist_common.records import ToolState
from assist_tasks.registry import view_of
from assist_tasks.shapes import Role, Shape
from teleop_ui.qt.widgets.canvas import CENTRE, Brush, polygon
from teleop_ui.qt.widgets.steerable import Steerable
from teleop_ui.qt.widgets.theme import faded

SAMPLE = QColor("#c8743c")
GRID_STEPS = 12
_WAITING = [Shape("notice", text="Waiting for the arm")]


class ToolView(Steerable[ToolState | None]):
    def __init__(self) -> None:
        super().__init__(None, "Work area")

    def draw(self, brush: Brush, box: QRectF) -> None:
        brush.card(box)
        to_screen, x = QTransform().translate(box.center().x(), box.center().y()), 10.0
        shapes = _WAITING if self.state is None else view_of(self.state)
        for shape in sorted(shapes, key=lambda shape: shape.kind == "chip"):
            if shape.kind == "notice":
                brush.text(box, shape.text, 16, brush.theme.muted, CENTRE)
            elif shape.kind == "chip":
                tones = [tone for tone in brush.theme.tones if tone == shape.fill]
                x = brush.chip(x, 10, shape.text, tones[0] if tones else "plain")
            elif shape.kind == "grid":
                scale = min(box.width(), box.height()) / (2.7 * shape.radius_m)
                _grid(brush, shape.radius_m, to_screen.scale(scale, -scale))
            elif shape.points:
                _paint(brush, shape, to_screen)
        self.draw_pull(brush)


def _grid(brush: Brush, reach_m: float, to_screen: QTransform) -> None:
    area = to_screen.mapRect(QRectF(-reach_m, -reach_m, 2 * reach_m, 2 * reach_m)).toRect()
    brush.fillRect(area, brush.theme.window)
    for step in range(GRID_STEPS + 1):
        offset = round(area.width() * step / GRID_STEPS)
        brush.fillRect(area.left() + offset, area.top(), 1, area.height(), brush.theme.edge)
        brush.fillRect(area.left(), area.top() + offset, area.width(), 1, brush.theme.edge)


def _paint(brush: Brush, shape: Shape, to_screen: QTransform) -> None:
    points, radius = to_screen.map(polygon(shape.points)), shape.radius_m * to_screen.m11()
    line, fill, first = _colour(brush, shape.line), _colour(brush, shape.fill), points.first()
    wash = None if fill is None else faded(fill, round(255 * shape.opacity))
    brush.ink(line, shape.width_px, wash, Qt.DashLine if shape.dashed else Qt.SolidLine)
    if shape.kind == "cloud" and wash is not None:
        cloud = QRadialGradient(first, radius)
        for step in range(7):
            cloud.setColorAt(step / 6, faded(wash, int(wash.alpha() * math.exp(-(step**2) / 8))))
        brush.setBrush(cloud)
    if shape.kind == "polygon":
        brush.drawPolygon(points)
    elif shape.kind == "line":
        brush.drawPolyline(points)
    elif shape.kind == "arrow":
        brush.arrow(first, points.last(), line or brush.theme.text, shape.width_px)
    elif shape.kind == "label":
        brush.text(
            QRectF(first + QPointF(-90, 3), first + QPointF(90, 21)), shape.text, 13, line, CENTRE
        )
    else:
        brush.drawEllipse(first, radius, radius)


def _colour(brush: Brush, role: Role) -> QColor | None:
    tones = {str(tone): colour for tone, colour in brush.theme.tones.items()}
    return {**tones, "text": brush.theme.text, "sample": SAMPLE}.get(role)
