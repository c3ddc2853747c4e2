"""The overhead map: terrain or a robot's own map, rovers, their trails, scans and goals."""

import math

from PyQt5.QtCore import QPointF, QRectF, QSize, Qt, pyqtSignal
from PyQt5.QtGui import (
    QColor,
    QImage,
    QMouseEvent,
    QPainter,
    QPainterPath,
    QPixmap,
    QTransform,
    QWheelEvent,
)

from teleop_ui.qt.widgets.canvas import RADIUS, Brush, Canvas, polygon, text_width
from teleop_ui.qt.widgets.theme import DARK, faded
from teleop_ui.sensors import Backdrop
from teleop_ui.trail import Ground, Marker, Window

WHITE, SHADOW, ROVER = QColor(Qt.white), QColor(20, 14, 10, 170), QColor("#35c2ff")
HIT, PICK = QColor("#ff2d55"), QColor("#ffd60a")
ROVER_SHAPE = ((13, 0), (-9, 9), (-4, 0), (-9, -9))


class SiteView(Canvas[Ground]):
    picked = pyqtSignal(float, float)
    zoomed = pyqtSignal(str)

    def __init__(self) -> None:
        super().__init__(Ground(), "Map")
        self.setMinimumSize(160, 150)
        self._wheel = 0
        self._backdrop = QPixmap()
        self._backdrop_of: tuple[Backdrop | None, Window, QSize] | None = None

    def restated(self) -> None:
        self.setCursor(Qt.CrossCursor if self.state.picking else Qt.ArrowCursor)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if event.button() == Qt.LeftButton and self.state.picking:
            point = self.to_screen().inverted()[0].map(event.localPos())
            self.picked.emit(point.x(), point.y())

    def wheelEvent(self, event: QWheelEvent) -> None:
        self._wheel += event.angleDelta().y()
        if abs(self._wheel) >= 120:  # One notch.
            self.zoomed.emit("zoom_in" if self._wheel > 0 else "zoom_out")
            self._wheel = 0

    def to_screen(self) -> QTransform:
        window = self.state.window
        scale = min(self.width(), self.height()) / (2 * window.half_m)
        centred = QTransform().translate(self.width() / 2, self.height() / 2).scale(scale, -scale)
        return centred.translate(-window.x_m, -window.y_m)

    def draw(self, brush: Brush, box: QRectF) -> None:
        ground, to_screen = self.state, self.to_screen()
        if self._backdrop_of != (key := (ground.backdrop, ground.window, self.size())):
            self._backdrop_of, self._backdrop = key, self._terrain(box, to_screen)
        brush.drawPixmap(0, 0, self._backdrop)
        for each in ground.markers:
            _route(brush, each, to_screen)
        brush.ink(HIT, 4)
        brush.drawPoints(to_screen.map(polygon(ground.scan)))
        for each in ground.markers:
            _rover(brush, each, to_screen)
        if ground.pick:
            _pick(brush, to_screen.map(QPointF(*ground.pick)))
        _scale_bar(brush, box, to_screen.m11())
        brush.chip(10, 10, ground.caption)
        if ground.fault:
            brush.chip(10, 40, f"✕ {ground.fault}", "bad")

    def _terrain(self, box: QRectF, to_screen: QTransform) -> QPixmap:
        ratio = self.devicePixelRatioF()
        pixmap = QPixmap(self.size() * ratio)
        pixmap.setDevicePixelRatio(ratio)
        pixmap.fill(Qt.transparent)
        frame = QPainterPath()
        frame.addRoundedRect(box, RADIUS, RADIUS)
        painter = QPainter(pixmap)
        painter.setRenderHint(QPainter.Antialiasing)
        painter.fillPath(frame, DARK.edge)
        painter.setClipPath(frame)
        if ground := self.state.backdrop:
            image = QImage.fromData(ground.png, "PNG")
            reduced = to_screen.m11() * ground.width_m < image.width()
            painter.setRenderHint(QPainter.SmoothPixmapTransform, ground.smooth or reduced)
            placed = QTransform(to_screen).translate(ground.x_m, ground.y_m)
            painter.setTransform(placed.rotateRadians(ground.yaw_rad).scale(1, -1))
            painter.drawImage(QRectF(0, -ground.height_m, ground.width_m, ground.height_m), image)
        painter.end()
        return pixmap


def _route(brush: Brush, rover: Marker, to_screen: QTransform) -> None:
    for colour, width in ((faded(SHADOW, 90), 4.0), (faded(WHITE, 230), 2.0)):
        brush.ink(colour, width)
        brush.drawPolyline(to_screen.map(polygon((*rover.trail, rover.place))))
    if rover.goal is None:
        return
    goal = to_screen.map(QPointF(*rover.goal))
    brush.ink(SHADOW, 1.5, style=Qt.DashLine)
    brush.drawLine(to_screen.map(QPointF(*rover.place)), goal)
    radius = max(rover.tolerance_m * to_screen.m11(), 7.0)
    for colour, width in ((SHADOW, 5.0), (DARK.tones["good"], 2.5)):
        brush.ink(colour, width)
        brush.drawEllipse(goal, radius, radius)
        brush.drawLine(goal, goal - QPointF(0, 24))
    brush.ink(SHADOW, 1, DARK.tones["good"])
    brush.drawPolygon(polygon(((1, -25), (17, -19), (1, -13))).translated(goal))


def _rover(brush: Brush, rover: Marker, to_screen: QTransform) -> None:
    place = to_screen.map(QPointF(*rover.place))
    turned = QTransform().translate(place.x(), place.y()).rotateRadians(-rover.yaw_rad)
    brush.ink(DARK.window, 2, ROVER)
    brush.drawPolygon(turned.map(polygon(ROVER_SHAPE)))
    if rover.name:
        left = place.x() - text_width(rover.name, 10, bold=True) / 2 - 9
        brush.chip(left, place.y() + 14, rover.name, size=10)


def _pick(brush: Brush, at: QPointF) -> None:
    for colour, width in ((DARK.window, 6), (PICK, 3)):
        brush.ink(colour, width)
        brush.drawEllipse(at, 11, 11)
        brush.drawPoint(at)


def _scale_bar(brush: Brush, box: QRectF, scale: float) -> None:
    decade = 10 ** math.floor(math.log10(90 / scale))
    length_m = max(step * decade for step in (1, 2, 5) if step * decade * scale <= 90.001)
    start = QPointF(
        brush.chip(10, box.bottom() - 32, f"{length_m:g} m", size=10), box.bottom() - 21
    )
    for colour, width in ((SHADOW, 5), (WHITE, 2)):
        brush.ink(colour, width)
        brush.drawLine(start, start + QPointF(length_m * scale, 0))
