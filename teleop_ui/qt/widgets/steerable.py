"""A view that the mouse can use as a joystick: press, then pull the way to go."""

from PyQt5.QtCore import QEvent, QPointF, Qt, pyqtSignal
from PyQt5.QtGui import QColor, QMouseEvent

from teleop_ui.qt.widgets.aim import Aim, Target
from teleop_ui.qt.widgets.canvas import Brush, Canvas, S

FULL_PULL_PX = 80.0
SLACK_PX = 6.0


class Steerable(Canvas[S]):
    grabbed = pyqtSignal()
    dragged = pyqtSignal(float, float)  # Right and up, 1 at a full pull.

    def __init__(self, state: S, name: str) -> None:
        super().__init__(state, name)
        self._anchor: QPointF | None = None
        self._pointer = QPointF()
        self._aim = Aim(self, lambda: [Target(self.rect(), name)])
        self.setMinimumSize(200, 150)

    def let_go(self) -> None:
        if self._anchor is not None:
            self._anchor = None
            self.dragged.emit(0.0, 0.0)
            self.update()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if event.button() == Qt.LeftButton and self._aim.at(event.pos()):
            self._anchor = self._pointer = QPointF(event.pos())
            self.grabbed.emit()

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self._anchor is not None:
            self._pointer = QPointF(event.pos())
            pull = self._pointer - self._anchor
            right, down = (p / FULL_PULL_PX * (abs(p) > SLACK_PX) for p in (pull.x(), pull.y()))
            self.dragged.emit(right, -down)
            self.update()

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        self.let_go()

    def hideEvent(self, event: QEvent) -> None:
        self.let_go()

    def draw_pull(self, brush: Brush) -> None:
        if self._anchor is not None:
            brush.ink(QColor(255, 255, 255, 200), 2, QColor(0, 0, 0, 50))
            brush.drawEllipse(self._anchor, FULL_PULL_PX, FULL_PULL_PX)
            brush.drawLine(self._anchor, self._pointer)
            brush.drawEllipse(self._pointer, 10, 10)
