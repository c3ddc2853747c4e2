"""What every panel has: the banner and the stops along its top, a body, and a passing notice."""

from collections.abc import Callable

from PyQt5.QtCore import QPoint, Qt
from PyQt5.QtWidgets import QHBoxLayout, QLabel, QVBoxLayout, QWidget

from teleop_ui.qt.widgets.banner import BannerView
from teleop_ui.qt.widgets.button import ButtonView
from teleop_ui.qt.widgets.parts import GroupView
from teleop_ui.qt.widgets.theme import font
from teleop_ui.qt.widgets.wires import Wires
from teleop_ui.screen.parts import Button, Group

STOP_WIDTH, STOP_HEIGHT = 180, 66


class _StopButton(ButtonView):
    def aimed_at(self, point: QPoint) -> bool:
        return True  # A stop is never refused.


class Panel(QWidget):
    """STOP and STOP ALL keep their places in the top right corner, and act as they go down."""

    def __init__(self, body: Group, banner_px: int) -> None:
        super().__init__()
        self.wires = Wires()
        self.banner, self.body = BannerView(self.wires, banner_px), GroupView(body, self.wires)
        self.notice = QLabel(self, textFormat=Qt.PlainText, wordWrap=True, font=font(14, True))
        self.notice.setStyleSheet("color: white; background: #30363f; padding: 10px")
        self.notice.setAttribute(Qt.WA_TransparentForMouseEvents)
        self.notice.setAlignment(Qt.AlignCenter)
        self.notice.hide()
        self._top, self.column = QHBoxLayout(), QVBoxLayout(self)
        self._top.addWidget(self.banner, 1)
        self.column.setContentsMargins(8, 8, 8, 8)
        self.column.setSpacing(8)
        self.column.addLayout(self._top)
        self.column.addWidget(self.body, 1)
        self.setFocusPolicy(Qt.StrongFocus)

    def add_stop(self, stop: Callable[[], object], key: str = "") -> ButtonView:
        return self._add(1, Button("stop", "■ STOP", key, "bad"), stop)

    def add_stop_all(self, stop: Callable[[], object], key: str = "") -> ButtonView:
        return self._add(-1, Button("stop", "■ STOP ALL", key, "bad"), stop)

    def tell(self, notice: str) -> None:
        """It floats, so that nothing moves under the pointer."""
        self.notice.setText(notice)
        self.notice.setVisible(bool(notice))
        if notice:
            width = self.width() // 2
            height = self.notice.heightForWidth(width)
            self.notice.setGeometry(width // 2, self.height() - 60 - height, width, height)
            self.notice.raise_()

    def _add(self, place: int, part: Button, stop: Callable[[], object]) -> ButtonView:
        button = _StopButton(part, Wires(), STOP_HEIGHT)
        button.setFixedWidth(STOP_WIDTH)
        button.pressed.connect(stop)
        self._top.insertWidget(place, button, alignment=Qt.AlignTop)
        return button
