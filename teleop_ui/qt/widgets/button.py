"""A button that shows its key and never takes the keyboard from the panel."""

from PyQt5.QtCore import QPoint, QRectF, QSize, Qt, QTimer
from PyQt5.QtGui import QColor, QMouseEvent, QPaintEvent
from PyQt5.QtWidgets import QAbstractButton, QSizePolicy

from teleop_ui.qt.widgets.aim import LOOK_MS, Aim, Target
from teleop_ui.qt.widgets.canvas import CENTRE, Brush, text_width
from teleop_ui.qt.widgets.theme import faded
from teleop_ui.words import Tone

STOP_RED = QColor("#c81e1e")


class Button(QAbstractButton):
    """A tone other than plain fills the button. `lit` shows it held, or switched on.

    It takes a press only where it has been for a moment. Set `subject` to what it acts on, and a
    new subject counts as a new button.
    """

    def __init__(self, text: str, key: str = "", tone: Tone = "plain", height: int = 36) -> None:
        super().__init__()
        self._key, self._tone, self._height = key, tone, height
        self._size = 16 if height > 40 else 13
        self._lit = False
        self.subject: object = None
        self._pressed_for: object = None
        self._aim = Aim(self, lambda: [Target(self.rect(), [self.subject])])
        self.setText(text)
        self.setFocusPolicy(Qt.NoFocus)
        self.setCursor(Qt.PointingHandCursor)
        self.setSizePolicy(QSizePolicy.Minimum, QSizePolicy.Fixed)

    def light(self, lit: bool) -> None:
        if lit != self._lit:
            self._lit = lit
            self.update()

    def aimed_at(self, point: QPoint) -> bool:
        return self._aim.at(point) is not None

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if self.aimed_at(event.pos()):
            self._pressed_for = self.subject
            super().mousePressEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self.isDown():  # Qt would press it anew when the pointer comes back.
            super().mouseMoveEvent(event)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if self.subject != self._pressed_for:
            self.setDown(False)
        super().mouseReleaseEvent(event)

    def sizeHint(self) -> QSize:
        width = text_width(self.text(), self._size, bold=True) + 22 + self._key_width()
        return QSize(max(width, self._height), self._height)

    def _key_width(self) -> int:
        return text_width(self._key, 11, bold=True) + 18 if self._key else 0

    def paintEvent(self, event: QPaintEvent) -> None:
        brush, box = Brush(self), QRectF(self.rect())
        theme, tone = brush.theme, self._tone
        settled = self.aimed_at(self.rect().center())
        if not settled:
            QTimer.singleShot(LOOK_MS, self.update)
        if not (self.isEnabled() and settled):
            fill, ink = theme.window, theme.muted
        elif tone == "bad":
            fill, ink = STOP_RED.darker(130 if self.isDown() else 100), QColor(Qt.white)
        elif self._lit or self.isDown():
            fill, ink = theme.tones["info"], theme.card
        else:
            fill, ink = (
                (theme.card, theme.text) if tone == "plain" else (theme.tones[tone], theme.card)
            )
        brush.card(box, fill)
        label = box.adjusted(6, 0, -6 - self._key_width(), 0)
        brush.text(label, self.text(), self._size, ink, CENTRE, bold=True)
        if self._key:
            cap = QRectF(label.right() + 2, box.center().y() - 10, self._key_width() - 6, 20)
            brush.ink(faded(ink, 150))
            brush.drawRoundedRect(cap, 4, 4)
            brush.text(cap, self._key, 11, ink, CENTRE, bold=True)
        brush.end()
