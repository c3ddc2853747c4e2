"""Paints a pane, and reports a pull, a picked point, the wheel and a click on an inset."""

from PyQt5.QtCore import QEvent, QPointF, QRectF, Qt
from PyQt5.QtGui import QColor, QImage, QMouseEvent, QPainter, QPixmap, QTransform, QWheelEvent

from assist_common.sensors import Backdrop
from teleop_ui.qt.widgets.aim import Aim, Target
from teleop_ui.qt.widgets.canvas import CENTRE, Brush, Canvas, text_width
from teleop_ui.qt.widgets.marks import paint_mark
from teleop_ui.qt.widgets.theme import DARK, faded
from teleop_ui.qt.widgets.wires import Wires
from teleop_ui.screen.pane import Pane

FULL_PULL_PX, SLACK_PX = 80.0, 6.0
NOTCH = 120  # Of the wheel.


class PaneView(Canvas[Pane]):
    def __init__(self, part: Pane, wires: Wires) -> None:
        super().__init__(part, wires)
        self._anchor: QPointF | None = None
        self._pointer = QPointF()
        self._wheel = 0
        self._backdrop = QPixmap()
        self._backdrop_of: object = None
        self._aim = Aim(self, lambda: [Target(self.rect(), part.name)])
        self.setMinimumSize(40, part.height_px or 60)
        self.setMaximumHeight(part.height_px or self.maximumHeight())

    def restated(self) -> None:
        self.setAccessibleName(self.state.label)
        self.setCursor(Qt.CrossCursor if self.state.picking else Qt.ArrowCursor)

    def let_go(self) -> None:
        if self._anchor is not None:
            self._anchor = None
            self.wires.dragged.emit(0.0, 0.0)
            self.update()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        pane, at = self.state, event.localPos()
        if event.button() != Qt.LeftButton:
            return
        if inset := next((each for each, box in self._insets() if box.contains(at)), None):
            self.wires.began.emit()
            self.wires.clicked.emit(inset.action, ())
        elif pane.picking:
            point = _to_screen(pane, QRectF(self.rect())).inverted()[0].map(at)
            self.wires.picked.emit(point.x(), point.y(), pane.name)
        elif pane.steerable and self._aim.at(event.pos()):
            self._anchor = self._pointer = QPointF(at)
            self.wires.held.emit("pull")

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self._anchor is not None:
            self._pointer = QPointF(event.localPos())
            pull = self._pointer - self._anchor
            shares = (
                px / FULL_PULL_PX if abs(px) > SLACK_PX else 0 for px in (pull.x(), -pull.y())
            )
            self.wires.dragged.emit(*shares)
            self.update()

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        self.let_go()

    def hideEvent(self, event: QEvent) -> None:
        self.let_go()

    def wheelEvent(self, event: QWheelEvent) -> None:
        self._wheel += event.angleDelta().y()
        if self.state.zoomable and abs(self._wheel) >= NOTCH:
            self.wires.clicked.emit("zoom_in" if self._wheel > 0 else "zoom_out", ())
            self._wheel = 0

    def draw(self, brush: Brush, box: QRectF) -> None:
        self._paint(brush, self.state, box, 12)
        for inset, cell in self._insets():
            brush.setClipRect(cell)
            self._paint(brush, inset, cell, 9)
        brush.setClipping(False)
        if self._anchor is not None:
            brush.ink(QColor(255, 255, 255, 200), 2, QColor(0, 0, 0, 50))
            brush.drawEllipse(self._anchor, FULL_PULL_PX, FULL_PULL_PX)
            brush.drawLine(self._anchor, self._pointer)
            brush.drawEllipse(self._pointer, 10, 10)

    def _insets(self) -> list[tuple[Pane, QRectF]]:
        """Up the right edge, in as many columns as they need."""
        width = max(0.28 * self.width(), 96)
        step_x, step_y = width + 6, 0.75 * width + 6
        rows = max(int((self.height() - 88) / step_y), 1)
        first = QRectF(self.width() - step_x, self.height() - 38 - step_y, width, 0.75 * width)
        return [
            (inset, first.translated(-step_x * (number // rows), -step_y * (number % rows)))
            for number, inset in enumerate(self.state.insets)
        ]

    def _paint(self, brush: Brush, pane: Pane, box: QRectF, size: int) -> None:
        to_screen, inner = _to_screen(pane, box), box.adjusted(2, 2, -2, -2)
        if pane.fill:
            brush.card(box, brush.theme.colour(pane.fill))
            brush.setClipRect(inner)
        if frame := pane.feed.frame if pane.feed else pane.photo:
            brush.picture(inner, frame.picture)
        if pane.backdrop:
            if self._backdrop_of != (key := (pane.backdrop, pane.window, self.size())):
                self._backdrop_of, self._backdrop = key, self._placed(pane.backdrop, to_screen)
            brush.drawPixmap(0, 0, self._backdrop)
        pinned = QTransform(to_screen.m11(), 0, 0, to_screen.m22(), 68, box.bottom() - 20)
        for mark in pane.marks:
            if mark.points:
                paint_mark(brush, mark, pinned if mark.pinned else to_screen)
        brush.text(box, pane.notice, 16, brush.theme.muted, CENTRE)
        if pane.fault:
            brush.fillRect(inner, faded(DARK.window, 175))
            flags = CENTRE | int(Qt.TextWordWrap)
            brush.text(box, f"✕ {pane.fault}", size * 3 // 2, DARK.tones["bad"], flags, bold=True)
        left = box.left() + size - 4
        for chips, y, step in ((pane.high, box.top() + 8, 30), (pane.low, box.bottom() - 34, -30)):
            x = left
            for chip in chips:
                points = size + 3 if chip.tone == "warn" else size
                if x > left and x + text_width(chip.text, points, bold=True) + 24 > box.right():
                    x, y = left, y + step
                x = brush.chip(x, y, chip.text, chip.tone, points)

    def _placed(self, ground: Backdrop, to_screen: QTransform) -> QPixmap:
        ratio = self.devicePixelRatioF()
        pixmap = QPixmap(self.size() * ratio)
        pixmap.setDevicePixelRatio(ratio)
        pixmap.fill(Qt.transparent)
        painter, image = QPainter(pixmap), QImage.fromData(ground.png)
        reduced = to_screen.m11() * ground.width_m < image.width()
        painter.setRenderHint(QPainter.SmoothPixmapTransform, ground.smooth or reduced)
        placed = QTransform(to_screen).translate(ground.x_m, ground.y_m)
        painter.setTransform(placed.rotateRadians(ground.yaw_rad).scale(1, -1))
        painter.drawImage(QRectF(0, -ground.height_m, ground.width_m, ground.height_m), image)
        painter.end()
        return pixmap


def _to_screen(pane: Pane, box: QRectF) -> QTransform:
    window, width, height = pane.window, box.width(), box.height()
    if not pane.stretched:
        height = min(width / (pane.aspect or 1), height)
        width = height * (pane.aspect or 1)
    centred = QTransform().translate(box.center().x(), box.center().y())
    centred.scale(width / (2 * window.half_m), -height / (2 * window.half_m))
    return centred.translate(-window.x_m, -window.y_m)
