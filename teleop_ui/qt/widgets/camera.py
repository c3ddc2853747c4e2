"""The cameras: the large view with its readings, and the others beside it."""

from PyQt5.QtCore import QRectF, Qt, pyqtSignal
from PyQt5.QtGui import QMouseEvent

from teleop_ui.operator.screen import Sight
from teleop_ui.qt.widgets.canvas import CENTRE, Brush, Canvas, text_width
from teleop_ui.qt.widgets.steerable import Steerable
from teleop_ui.qt.widgets.theme import DARK, faded

INSET_PX = 150


class CameraView(Steerable[Sight]):
    def __init__(self) -> None:
        super().__init__(Sight(), "Camera")

    def draw(self, brush: Brush, box: QRectF) -> None:
        sight = self.state
        _picture(brush, box, sight, 18)
        brush.chip(10, 10, sight.caption)
        if sight.limits:
            brush.chip(10, 38, sight.limits, size=11)
        x, y = 10.0, box.bottom() - 34
        for reading in sight.readings:
            if x + text_width(reading, 12, bold=True) + 24 > box.width():
                x, y = 10.0, y - 28
            x = brush.chip(x, y, reading)
        for row, warning in enumerate(sight.warnings):
            brush.chip(10, y - 36 - 34 * row, f"▲ {warning}", "warn", 16)
        self.draw_pull(brush)


class Insets(Canvas[tuple[Sight, ...]]):
    """In a row. A click enlarges one."""

    clicked = pyqtSignal(str)

    def __init__(self) -> None:
        super().__init__((), "Other cameras")
        self.setFixedHeight(INSET_PX)
        self.setCursor(Qt.PointingHandCursor)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        for sight, cell in zip(self.state, self._cells(), strict=True):
            if cell.contains(event.localPos()):
                self.clicked.emit(sight.action)

    def draw(self, brush: Brush, box: QRectF) -> None:
        for sight, cell in zip(self.state, self._cells(), strict=True):
            brush.setClipRect(cell)
            _picture(brush, cell, sight, 12)
            brush.chip(cell.left() + 6, 6, sight.caption, size=10)

    def _cells(self) -> list[QRectF]:
        width = min((self.width() + 6) / max(len(self.state), 1), 1.8 * INSET_PX)
        return [QRectF(n * width, 0, width - 6, INSET_PX) for n in range(len(self.state))]


def _picture(brush: Brush, box: QRectF, sight: Sight, size: int) -> None:
    brush.card(box, DARK.window)
    if sight.frame:
        brush.picture(box.adjusted(3, 3, -3, -3), sight.frame.picture)
    if sight.fault:
        brush.fillRect(box.adjusted(1, 1, -1, -1), faded(DARK.window, 175))
        flags = CENTRE | int(Qt.TextWordWrap)
        brush.text(box, f"✕ {sight.fault}", size, DARK.tones["bad"], flags, bold=True)
