"""STOP and STOP ALL, in the top right corner of every panel."""

from collections.abc import Callable

from PyQt5.QtCore import QPoint, Qt
from PyQt5.QtWidgets import QHBoxLayout, QWidget

from teleop_ui.qt.widgets.button import Button

WIDTH, HEIGHT = 180, 66


class _StopButton(Button):
    def aimed_at(self, point: QPoint) -> bool:
        return True  # A stop is never refused.


class StopButtons(QWidget):
    """Put it last in a panel's top row. Each button acts as it goes down."""

    def __init__(self) -> None:
        super().__init__()
        self._row = QHBoxLayout(self)
        self._row.setContentsMargins(0, 0, 0, 0)

    def add_one(self, stop: Callable[[], object], key: str = "") -> Button:
        return self._add(0, _StopButton("■ STOP", key, "bad", HEIGHT), stop)

    def add_all(self, stop: Callable[[], object], key: str = "") -> Button:
        return self._add(-1, _StopButton("■ STOP ALL", key, "bad", HEIGHT), stop)

    def _add(self, place: int, button: Button, stop: Callable[[], object]) -> Button:
        button.setFixedWidth(WIDTH)
        button.pressed.connect(stop)
        self._row.insertWidget(place, button, alignment=Qt.AlignTop)
        return button
