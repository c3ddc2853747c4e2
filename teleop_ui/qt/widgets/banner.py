"""The large line of state at the top of a panel, with its countdown and buttons."""

from PyQt5.QtCore import QRectF
from PyQt5.QtWidgets import QHBoxLayout

from teleop_ui import words
from teleop_ui.operator.status import Status
from teleop_ui.qt.widgets.button import Button
from teleop_ui.qt.widgets.canvas import CENTRE, RIGHT, WRAPPED, Brush, Canvas


class Banner(Canvas[Status]):
    """Shows those of its buttons that the status names."""

    def __init__(self, buttons: dict[str, Button], height: int) -> None:
        super().__init__(Status("plain", "", ""), "State")
        self.buttons = buttons
        self.setFixedHeight(height)
        row = QHBoxLayout(self)
        row.setContentsMargins(12, 0, 12, 0)
        row.addStretch()
        for button in buttons.values():
            row.addWidget(button)
            button.hide()

    def restated(self) -> None:
        self.setAccessibleDescription(f"{self.state.title}. {self.state.detail}")
        for action, button in self.buttons.items():
            button.setVisible(action in self.state.actions)

    def draw(self, brush: Brush, box: QRectF) -> None:
        status, theme = self.state, brush.theme
        colour = theme.tones[status.tone]
        brush.card(box, theme.tint(status.tone), None if status.tone == "plain" else colour)
        disc = QRectF(14, box.center().y() - 21, 42, 42)
        brush.ink(None, fill=colour)
        brush.drawEllipse(disc)
        brush.text(disc, status.sign, 21, theme.card, CENTRE, bold=True)
        shown = [button for button in self.buttons.values() if not button.isHidden()]
        right = box.width() - 20 - sum(button.sizeHint().width() + 6 for button in shown)
        if status.seconds is not None:
            right -= 92
            self._countdown(brush, QRectF(right + 8, box.center().y() - 24, 78, 48), status.seconds)
        brush.text(QRectF(70, 8, right - 70, 30), status.title, 22, bold=True)
        brush.text(QRectF(70, 39, right - 70, box.height() - 42), status.detail, 14, flags=WRAPPED)

    def _countdown(self, brush: Brush, box: QRectF, seconds: int) -> None:
        brush.text(box.adjusted(0, 0, 0, -12), words.clock(seconds), 24, flags=RIGHT, bold=True)
        bar = QRectF(box.left(), box.bottom() - 9, box.width(), 6)
        brush.fillRect(bar, brush.theme.edge)
        bar.setLeft(bar.right() - bar.width() * self.state.share)
        brush.fillRect(bar, brush.theme.tones[self.state.tone])
