"""The large line of state at the top of a panel, with its countdown and buttons."""

from PyQt5.QtCore import QEvent, QRect, QRectF, Qt, pyqtSignal
from PyQt5.QtGui import QColor, QFontMetrics
from PyQt5.QtWidgets import QApplication, QHBoxLayout

from teleop_ui import words
from teleop_ui.qt.widgets.button import STOP_RED, Button
from teleop_ui.qt.widgets.canvas import CENTRE, MAX_TEXT, RIGHT, WRAPPED, Brush, Canvas, scrolled
from teleop_ui.qt.widgets.notice import plain_label
from teleop_ui.qt.widgets.theme import font
from teleop_ui.words import Label, Status

TEXT_LEFT, DETAIL_TOP, COUNTDOWN_PX = 70, 39, 92
MAX_HEIGHT = 150


class Banner(Canvas[Status]):
    """Shows the buttons that the status names. It grows for a long detail, which then scrolls."""

    alarmed = pyqtSignal()

    def __init__(self, labels: dict[str, Label], height: int) -> None:
        super().__init__(Status("plain", "", ""), "State")
        self.buttons = {
            action: Button(label.text, label.key, label.tone, 46)
            for action, label in labels.items()
        }
        self._least_height = height
        self._alarm = False
        self._detail = plain_label(14)
        self._detail.setWordWrap(True)
        self._detail.setAlignment(Qt.AlignTop)
        self._scroll = scrolled(self._detail)
        self._scroll.setParent(self)
        self.setFixedHeight(height)
        row = QHBoxLayout(self)
        row.setContentsMargins(12, 0, 12, 0)
        row.addStretch()
        for button in self.buttons.values():
            row.addWidget(button)
            button.hide()

    def restated(self) -> None:
        self.setAccessibleDescription(f"{self.state.title}. {self.state.detail}")
        for action, button in self.buttons.items():
            button.setVisible(action in self.state.actions)
            button.subject = self.state.shown
        self._detail.setText(" ".join(self.state.detail[:MAX_TEXT].split()))
        self._detail.setStyleSheet("color: white" if self.state.alarm else "")
        self._fit()
        if self.state.alarm and not self._alarm:
            QApplication.beep()
            QApplication.alert(self)
            self.alarmed.emit()
        self._alarm = self.state.alarm

    def resizeEvent(self, event: QEvent) -> None:
        self._fit()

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
        if status.seconds is not None:
            dial = QRectF(TEXT_LEFT + width + 8, box.center().y() - 24, 78, 48)
            self._countdown(brush, dial, status.seconds, ink)
        brush.text(QRectF(TEXT_LEFT, 8, width, 30), status.title, 22, ink, bold=True)

    def _text_width(self) -> int:
        shown = [button for button in self.buttons.values() if not button.isHidden()]
        taken = sum(button.sizeHint().width() + 6 for button in shown)
        taken += 0 if self.state.seconds is None else COUNTDOWN_PX
        return int(self.width() - TEXT_LEFT - 20 - taken)

    def _fit(self) -> None:
        room = QRect(0, 0, max(self._text_width(), 20), 0)
        lines = QFontMetrics(font(14)).boundingRect(room, WRAPPED, self._detail.text())
        needed = min(DETAIL_TOP + lines.height() + 6, MAX_HEIGHT)
        self.setFixedHeight(max(needed, self._least_height))
        self._scroll.setGeometry(
            TEXT_LEFT, DETAIL_TOP, room.width(), self.height() - DETAIL_TOP - 3
        )
        self.layout().invalidate()  # A resize within a resize leaves the buttons where they were.

    def _countdown(self, brush: Brush, box: QRectF, seconds: int, ink: QColor) -> None:
        brush.text(box.adjusted(0, 0, 0, -12), words.clock(seconds), 24, ink, RIGHT, bold=True)
        bar = QRectF(box.left(), box.bottom() - 9, box.width(), 6)
        brush.fillRect(bar, STOP_RED.darker() if self.state.alarm else brush.theme.edge)
        bar.setLeft(bar.right() - bar.width() * self.state.share)
        brush.fillRect(bar, ink if self.state.alarm else brush.theme.tones[self.state.tone])
