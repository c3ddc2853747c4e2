"""The distractors: messages to classify, and the tank."""

from PyQt5.QtCore import QRectF, Qt
from PyQt5.QtWidgets import QHBoxLayout, QVBoxLayout

from teleop_ui.operator.distractors import BAND, PUMP_FLOWS, Inbox, Tank
from teleop_ui.operator.side_tasks import Dial, Post, gauge, post
from teleop_ui.qt.widgets.button import Button
from teleop_ui.qt.widgets.canvas import WRAPPED, Brush, Canvas
from teleop_ui.qt.widgets.theme import faded


class InboxView(Canvas[Post]):
    def __init__(self) -> None:
        super().__init__(Post(), "Messages")
        self.buttons = {"high": Button("High", "H"), "low": Button("Low", "L")}
        self.setMinimumHeight(180)
        row = QHBoxLayout(self)
        row.setContentsMargins(12, 12, 12, 12)
        for button in self.buttons.values():
            row.addWidget(button, alignment=Qt.AlignBottom)

    def follow(self, inbox: Inbox | None) -> None:
        self.setVisible(inbox is not None)
        if inbox:
            self.display(post(inbox))

    def draw(self, brush: Brush, box: QRectF) -> None:
        shown, theme = self.state, brush.theme
        brush.card(box, *((theme.tint("warn"), theme.tones["warn"]) if shown.waiting else ()))
        brush.heading(box, "Messages", f"! {shown.waiting} waiting" if shown.waiting else "")
        body = box.adjusted(12, 34, -12, -74)
        if shown.waiting:
            brush.text(body, shown.text, 15, flags=WRAPPED, bold=True)
        else:
            brush.text(body, shown.text, 13, theme.muted, WRAPPED)
        brush.text(QRectF(12, body.bottom(), body.width(), 20), shown.tally, 12, theme.muted)


class TankView(Canvas[Dial]):
    def __init__(self) -> None:
        super().__init__(Dial(), "Tank")
        self.buttons = {f"pump_{n}": Button("", str(n)) for n in range(1, len(PUMP_FLOWS) + 1)}
        self.setMinimumHeight(200)
        column = QVBoxLayout(self)
        column.setContentsMargins(76, 12, 12, 12)
        column.addStretch()
        for button in self.buttons.values():
            column.addWidget(button)

    def follow(self, tank: Tank | None) -> None:
        self.setVisible(tank is not None)
        if tank:
            self.display(gauge(tank))
            for button, pump in zip(self.buttons.values(), self.state.pumps, strict=True):
                button.setText(pump.text)
                button.setEnabled(pump.works)
                button.light(pump.running)

    def draw(self, brush: Brush, box: QRectF) -> None:
        shown, theme, tone = self.state, brush.theme, self.state.tone
        brush.card(box, theme.tint(tone), None if tone == "plain" else theme.tones[tone])
        brush.heading(box, "Tank", shown.verdict)
        glass = QRectF(18, 34, 42, box.height() - 46)
        brush.fillRect(glass, theme.window)
        liquid = glass.adjusted(0, glass.height() * (1 - shown.level), 0, 0)
        brush.fillRect(liquid, faded(theme.tones["info"], 190))
        brush.ink(theme.muted)
        brush.drawRect(glass)
        for bound in BAND:
            y = glass.bottom() - glass.height() * bound
            brush.fillRect(QRectF(glass.left() - 6, y - 1, glass.width() + 12, 2), theme.text)
        brush.text(QRectF(76, 34, box.width() - 88, 24), shown.trend, 15, bold=True)
