"""Which part of a widget a click was aimed at, when its parts come, go and move."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from time import monotonic
from typing import Generic, TypeVar

from PyQt5.QtCore import QEvent, QObject, QPoint, QRect, QTimer
from PyQt5.QtWidgets import QAbstractScrollArea, QWidget

from teleop_ui.aim import Shown

T = TypeVar("T")
LOOK_MS = 50


@dataclass(frozen=True)
class Target(Generic[T]):
    box: QRect
    meaning: T


class Aim(QObject, Generic[T]):
    """Follows the widget's `targets`, whose boxes are in its own coordinates, while it is shown."""

    def __init__(self, widget: QWidget, targets: Callable[[], Sequence[Target[T]]]) -> None:
        super().__init__(widget)
        self._targets = targets
        self._shown: Shown[list[Target[T]]] = Shown([])
        self._timer = QTimer(self)
        self._timer.timeout.connect(self.look)
        widget.installEventFilter(self)

    def at(self, point: QPoint) -> T | None:
        """The meaning of the target there, unless it has only just come."""
        self.look()
        point = point + _origin(self.parent())
        *before, now = (
            next((target.meaning for target in targets if target.box.contains(point)), None)
            for targets in self._shown.lately(monotonic())
        )
        return now if all(meaning == now for meaning in before) else None

    def look(self) -> None:
        widget = self.parent()
        origin, targets = _origin(widget), self._targets() if widget.isVisible() else ()
        placed = [Target(target.box.translated(origin), target.meaning) for target in targets]
        self._shown.show(placed, monotonic())

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Show:
            self._timer.start(LOOK_MS)
        elif event.type() == QEvent.Hide:
            self._timer.stop()
            self._shown.show([], monotonic())
        return False


def _origin(widget: QWidget) -> QPoint:
    """In the window, but for scrolling, which is the person's own doing."""
    origin = QPoint()
    while not widget.isWindow():
        if not isinstance(widget.parent().parent(), QAbstractScrollArea):
            origin += widget.pos()
        widget = widget.parentWidget()
    return origin
