"""The first-person view, with speed, tilt and slip."""

from PyQt5.QtCore import QRectF, QSizeF, Qt
from PyQt5.QtGui import QImage, QPainter

from teleop_ui.operator.screen import Sight
from teleop_ui.qt.widgets.canvas import CENTRE, Brush
from teleop_ui.qt.widgets.steerable import Steerable
from teleop_ui.qt.widgets.theme import DARK, faded


class CameraView(Steerable[Sight]):
    def __init__(self) -> None:
        super().__init__(Sight(), "Camera")

    def draw(self, brush: Brush, box: QRectF) -> None:
        sight = self.state
        brush.card(box, DARK.window)
        if frame := sight.frame:
            size = QSizeF(frame.width, frame.height).scaled(
                box.size() - QSizeF(6, 6), Qt.KeepAspectRatio
            )
            target = QRectF(box.topLeft(), size)
            target.moveCenter(box.center())
            pixels, (width, height) = frame.picture.tobytes(), frame.picture.size
            image = QImage(pixels, width, height, 3 * width, QImage.Format_RGB888)
            brush.setRenderHint(QPainter.SmoothPixmapTransform)
            brush.drawImage(target.toRect(), image.convertToFormat(QImage.Format_RGB32))
        if sight.fault:
            brush.fillRect(box.adjusted(1, 1, -1, -1), faded(DARK.window, 175))
            flags = CENTRE | int(Qt.TextWordWrap)
            brush.text(box, f"✕ {sight.fault}", 18, DARK.tones["bad"], flags, bold=True)
        brush.chip(10, 10, sight.caption)
        x = 10.0
        for reading in sight.readings:
            x = brush.chip(x, box.bottom() - 34, reading)
        for row, warning in enumerate(sight.warnings):
            brush.chip(10, box.bottom() - 70 - 34 * row, f"▲ {warning}", "warn", 16)
        self.draw_pull(brush)
