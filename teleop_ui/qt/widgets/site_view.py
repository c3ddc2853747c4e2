"""The overhead map: terrain, rovers, their trails and goals."""

import math

from PyQt5.QtCore import QPointF, QRectF, QSize, Qt
from PyQt5.QtGui import QColor, QImage, QPainter, QPainterPath, QPixmap, QTransform

from assist_common.records import SiteMap
from teleop_ui.qt.widgets.canvas import RADIUS, Brush, Canvas, polygon, text_width
from teleop_ui.qt.widgets.theme import DARK, faded
from teleop_ui.trail import Ground, Marker, Window

WHITE, SHADOW, ROVER = QColor(Qt.white), QColor(20, 14, 10, 170), QColor("#35c2ff")
ROVER_SHAPE = ((13, 0), (-9, 9), (-4, 0), (-9, -9))


class SiteView(Canvas[Ground]):
    def __init__(self) -> None:
        super().__init__(Ground(), "Map")
        self.setMinimumSize(160, 150)
        self._window = Window()
        self._backdrop = QPixmap()
        self._backdrop_of: tuple[SiteMap | None, Window, QSize] | None = None

    def restated(self) -> None:
        markers = self.state.markers
        points = [point for each in markers for point in (each.place, each.goal) if point]
        self._window = self._window.following(points)

    def draw(self, brush: Brush, box: QRectF) -> None:
        scale = min(box.width(), box.height()) / (2 * self._window.half_m)
        to_screen = QTransform().translate(box.center().x(), box.center().y()).scale(scale, -scale)
        to_screen.translate(-self._window.x_m, -self._window.y_m)
        if self._backdrop_of != (key := (self.state.site, self._window, self.size())):
            self._backdrop_of, self._backdrop = key, self._terrain(box, to_screen)
        brush.drawPixmap(0, 0, self._backdrop)
        for each in self.state.markers:
            _route(brush, each, to_screen)
        for each in self.state.markers:
            _rover(brush, each, to_screen)
        _scale_bar(brush, box, scale)
        brush.chip(10, 10, self.state.caption)
        if self.state.fault:
            brush.chip(10, 40, f"✕ {self.state.fault}", "bad")

    def _terrain(self, box: QRectF, to_screen: QTransform) -> QPixmap:
        ratio = self.devicePixelRatioF()
        pixmap = QPixmap(self.size() * ratio)
        pixmap.setDevicePixelRatio(ratio)
        pixmap.fill(Qt.transparent)
        frame = QPainterPath()
        frame.addRoundedRect(box, RADIUS, RADIUS)
        painter = QPainter(pixmap)
        painter.setRenderHints(QPainter.Antialiasing | QPainter.SmoothPixmapTransform)
        painter.fillPath(frame, DARK.edge)
        painter.setClipPath(frame)
        if (site := self.state.site) and 0 < site.size_m < 1e7:
            ground = QRectF(-site.size_m / 2, -site.size_m / 2, site.size_m, site.size_m)
            painter.drawImage(to_screen.mapRect(ground), QImage.fromData(site.png, "PNG"))
        painter.end()
        return pixmap


def _route(brush: Brush, rover: Marker, to_screen: QTransform) -> None:
    brush.ink(faded(WHITE, 210), 2)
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


def _scale_bar(brush: Brush, box: QRectF, scale: float) -> None:
    decade = 10 ** math.floor(math.log10(90 / scale))
    length_m = max(step * decade for step in (1, 2, 5) if step * decade * scale <= 90.001)
    start = QPointF(
        brush.chip(10, box.bottom() - 32, f"{length_m:g} m", size=10), box.bottom() - 21
    )
    for colour, width in ((SHADOW, 5), (WHITE, 2)):
        brush.ink(colour, width)
        brush.drawLine(start, start + QPointF(length_m * scale, 0))
