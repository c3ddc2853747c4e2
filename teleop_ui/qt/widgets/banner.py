"""The large line of state at the top of a panel, with its countdown and buttons."""

from PyQt5.QtCore import QEvent, QRect, QRectF, Qt, QTimer, pyqtSignal
from PyQt5.QtGui import QColor, QFontMetrics
from PyQt5.QtWidgets import QApplication, QHBoxLayout, QLabel, QSizePolicy

from teleop_ui.qt.widgets.button import STOP_RED
from teleop_ui.qt.widgets.canvas import CENTRE, MAX_TEXT, RIGHT, WRAPPED, Brush, Canvas, scrolled
from teleop_ui.qt.widgets.parts import GroupView
from teleop_ui.qt.widgets.theme import font
from teleop_ui.qt.widgets.wires import Wires
from teleop_ui.screen.banner import banner
from teleop_ui.screen.parts import Banner
from teleop_ui.words import Status

TEXT_LEFT, DETAIL_TOP, COUNTDOWN_PX = 70, 39, 92
MAX_HEIGHT = 150


class BannerView(Canvas[Banner]):
    """It grows for a long detail, which then scrolls."""

    alarmed = pyqtSignal()

    def __init__(self, wires: Wires, height: int) -> None:
        super().__init__(banner(Status("plain", "", ""), {}), wires)
        self.buttons = GroupView(self.state.actions, wires, button_px=46)
        self._least_height = height
        self._alarm = False
        self._detail = QLabel(textFormat=Qt.PlainText, wordWrap=True, font=font(14))
        self._detail.setSizePolicy(QSizePolicy.Ignored, QSizePolicy.Preferred)
        self._detail.setAlignment(Qt.AlignTop)
        self._scroll = scrolled(self._detail)
        self._scroll.setParent(self)
        self._refit = QTimer(self, singleShot=True, timeout=self._fit)
        self.setAccessibleName("State")
        self.setFixedHeight(height)
        row = QHBoxLayout(self)
        row.setContentsMargins(12, 0, 12, 0)
        row.addStretch()
        row.addWidget(self.buttons)

    def restated(self) -> None:
        self.setAccessibleDescription(f"{self.state.title}. {self.state.detail}")
        self.buttons.display(self.state.actions)
        self._detail.setText(" ".join(self.state.detail[:MAX_TEXT].split()))
        self._detail.setStyleSheet("color: white" if self.state.alarm else "")
        self._fit()
        if self.state.alarm and not self._alarm:
            QApplication.beep()
            QApplication.alert(self)
            self.alarmed.emit()
        self._alarm = self.state.alarm

    def resizeEvent(self, event: QEvent) -> None:
        self._refit.start(0)  # A layout that is under way would not make room for a new height.

    def draw(self, brush: Brush, box: QRectF) -> None:
        status, theme = self.state, brush.theme
        colour, card, ink = theme.tones[status.tone], theme.card, theme.text
        if status.alarm:
            colour = ink = QColor(Qt.white)
            card = STOP_RED
        fill = card if status.alarm else theme.tint(status.tone)
        brush.card(box, fill, None if status.tone == "plain" else colour)
        disc = QRectF(14, box.center().y() - 21, 42, 42)
        brush.ink(None, fill=colour)
        brush.drawEllipse(disc)
        brush.text(disc, status.sign, 21, card, CENTRE, bold=True)
        width = self._text_width()
        brush.text(QRectF(TEXT_LEFT, 8, width, 30), status.title, 22, ink, bold=True)
        if status.clock:
            dial = QRectF(TEXT_LEFT + width + 8, box.center().y() - 24, 78, 36)
            brush.text(dial, status.clock, 24, ink, RIGHT, bold=True)
            bar = QRectF(dial.left(), dial.bottom() + 3, dial.width(), 6)
            brush.fillRect(bar, STOP_RED.darker() if status.alarm else theme.edge)
            bar.setLeft(bar.right() - bar.width() * status.share)
            brush.fillRect(bar, colour)

    def _text_width(self) -> int:
        taken = sum(button.sizeHint().width() + 7 for button in self.buttons.views.values())
        return int(
            self.width() - TEXT_LEFT - 20 - taken - (COUNTDOWN_PX if self.state.clock else 0)
        )

    def _fit(self) -> None:
        room = QRect(0, 0, max(self._text_width(), 20), 0)
        lines = QFontMetrics(font(14)).boundingRect(room, WRAPPED, self._detail.text())
        height = max(min(DETAIL_TOP + lines.height() + 6, MAX_HEIGHT), self._least_height)
        self.setFixedHeight(height)
        self.parent().layout().activate()  # At once, or it would be painted over what is below.
        self._scroll.setGeometry(TEXT_LEFT, DETAIL_TOP, room.width(), height - DETAIL_TOP - 3)
