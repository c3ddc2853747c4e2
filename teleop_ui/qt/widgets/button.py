"""A button that shows its key and never takes the keyboard from the panel."""

from dataclasses import replace

from PyQt5.QtCore import QPoint, QRectF, QSize, Qt, QTimer
from PyQt5.QtGui import QColor, QMouseEvent, QPaintEvent
from PyQt5.QtWidgets import QAbstractButton, QSizePolicy

from teleop_ui.qt.widgets.aim import LOOK_MS, Aim, Target
from teleop_ui.qt.widgets.canvas import CENTRE, Brush, text_width
from teleop_ui.qt.widgets.theme import faded
from teleop_ui.qt.widgets.wires import Wires
from teleop_ui.screen.parts import Button

STOP_RED = QColor("#c81e1e")


class ButtonView(QAbstractButton):
    """It takes a press only where it has been for a moment, with the same subject."""

    def __init__(self, part: Button, wires: Wires, height: int) -> None:
        super().__init__()
        self.state, self._wires, self._height = part, wires, height
        self._size = 16 if height > 40 else 13
        self._pressed_for: object = None
        self._aim = Aim(self, lambda: [Target(self.rect(), self._subject)])
        self.setFocusPolicy(Qt.NoFocus)
        self.setCursor(Qt.PointingHandCursor)
        self.setSizePolicy(QSizePolicy.Minimum, QSizePolicy.Fixed)
        self.pressed.connect(wires.began)
        if part.acts == "hold":
            self.pressed.connect(lambda: wires.held.emit(part.action))
            self.released.connect(lambda: wires.released.emit(part.action))
        else:
            (self.clicked if part.acts == "click" else self.pressed).connect(self._act)
        self.display(part)

    def display(self, part: Button) -> None:
        taken = tuple(self._wires.choices.get(name, "") for name in part.takes)
        before, self.state = self.state, replace(part, values=part.values + taken)
        self.setText(part.text)
        self.setEnabled(part.enabled and all(taken) and all(self._texts))
        if self.state != before:
            self.update()

    def aimed_at(self, point: QPoint) -> bool:
        return self._aim.at(point) is not None

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if self.aimed_at(event.pos()):
            self._pressed_for = self._subject
            super().mousePressEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self.isDown():  # Qt would press it anew when the pointer comes back.
            super().mouseMoveEvent(event)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if self._subject != self._pressed_for or not self.isVisible():
            self.setDown(False)
        super().mouseReleaseEvent(event)

    def sizeHint(self) -> QSize:
        width = text_width(self.text(), self._size, bold=True) + 22 + self._key_width()
        return QSize(max(width, self._height), self._height)

    def paintEvent(self, event: QPaintEvent) -> None:
        brush, box = Brush(self), QRectF(self.rect())
        theme, tone = brush.theme, self.state.tone
        settled = self.aimed_at(self.rect().center())
        if not settled:
            QTimer.singleShot(LOOK_MS, self.update)
        if not (self.isEnabled() and settled):
            fill, ink = theme.window, theme.muted
        elif tone == "bad":
            fill, ink = STOP_RED.darker(130 if self.isDown() else 100), QColor(Qt.white)
        elif self.state.lit or self.isDown():
            fill, ink = theme.tones["info"], theme.card
        elif tone == "plain":
            fill, ink = theme.card, theme.text
        else:
            fill, ink = theme.tones[tone], theme.card
        brush.card(box, fill)
        label = box.adjusted(6, 0, -6 - self._key_width(), 0)
        brush.text(label, self.text(), self._size, ink, CENTRE, bold=True)
        if self.state.key:
            cap = QRectF(label.right() + 2, box.center().y() - 10, self._key_width() - 6, 20)
            brush.ink(faded(ink, 150))
            brush.drawRoundedRect(cap, 4, 4)
            brush.text(cap, self.state.key, 11, ink, CENTRE, bold=True)
        brush.end()

    @property
    def _subject(self) -> tuple[str, ...]:
        return self.state.aim, *self.state.values

    def _act(self) -> None:
        self._wires.clicked.emit(self.state.action, self.state.values + self._texts)

    @property
    def _texts(self) -> tuple[str, ...]:
        return tuple(self._wires.choices.get(name, "") for name in self.state.reads)

    def _key_width(self) -> int:
        return text_width(self.state.key, 11, bold=True) + 18 if self.state.key else 0
