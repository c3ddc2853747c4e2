"""Paints a mark. teleop_ui/screen/pane.py says what each kind means."""

import math

from PyQt5.QtCore import QPointF, QRectF, Qt
from PyQt5.QtGui import QColor, QPolygonF, QRadialGradient, QTransform

from teleop_ui.qt.widgets.canvas import Brush, text_width
from teleop_ui.qt.widgets.theme import faded
from teleop_ui.screen.pane import Mark

HALO = QColor(20, 14, 10, 170)
LEFT_OF_POINT = {"left": 0.0, "center": 0.5, "right": 1.0}  # The share of a label's width.


def paint_mark(brush: Brush, mark: Mark, to_screen: QTransform) -> None:
    points = to_screen.map(QPolygonF([QPointF(*point) for point in mark.points]))
    if mark.pixels:
        points = QPolygonF([points.first() + QPointF(x, -y) for x, y in mark.pixels])
    if mark.kind in ("label", "tag"):
        for point in points:
            _write(brush, mark, point)
        return
    radius = max(mark.radius * to_screen.m11(), mark.radius_px)
    if mark.halo:
        brush.ink(HALO, mark.width_px + 2)
        _trace(brush, mark, points, radius)
    fill = brush.theme.colour(mark.fill)
    wash = None if fill is None else faded(fill, round(255 * mark.opacity))
    brush.ink(brush.theme.colour(mark.line), mark.width_px, wash, mark.dashes)
    if mark.kind == "cloud" and wash is not None:
        cloud = QRadialGradient(points.first(), radius)
        for step in range(7):
            cloud.setColorAt(step / 6, faded(wash, int(wash.alpha() * math.exp(-(step**2) / 8))))
        brush.setBrush(cloud)
    _trace(brush, mark, points, radius)


def _trace(brush: Brush, mark: Mark, points: QPolygonF, radius: float) -> None:
    if mark.kind == "polygon":
        brush.drawPolygon(points)
    elif mark.kind == "line":
        brush.drawPolyline(points)
    elif mark.kind == "dots":
        brush.drawPoints(points)
    else:
        brush.drawEllipse(points.first(), radius, radius)


def _write(brush: Brush, mark: Mark, at: QPointF) -> None:
    width = text_width(mark.text, mark.size_px, bold=mark.kind == "tag")
    if mark.kind == "tag":
        brush.chip(at.x() - width / 2 - 9, at.y() - 11, mark.text, size=mark.size_px)
    else:
        box = QRectF(at.x() - width * LEFT_OF_POINT[mark.align], at.y() - 10, width + 2, 20)
        brush.text(
            box, mark.text, mark.size_px, brush.theme.colour(mark.line), int(Qt.AlignVCenter)
        )
