"""The distractors: messages to classify, and the tank."""

from dataclasses import dataclass

from PyQt5.QtCore import QRectF, Qt
from PyQt5.QtWidgets import QHBoxLayout, QVBoxLayout

from teleop_ui.operator.distractors import BAND, PUMP_FLOWS, Inbox, Tank
from teleop_ui.qt.widgets.button import Button
from teleop_ui.qt.widgets.canvas import WRAPPED, Brush, Canvas
from teleop_ui.qt.widgets.theme import faded
from teleop_ui.words import Tone


@dataclass(frozen=True)
class Post:
    text: str = ""
    waiting: int = 0
    tally: str = ""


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
            tally = f"{inbox.right} right · {inbox.wrong} wrong · {inbox.missed} missed"
            text = inbox.waiting[0].text if inbox.waiting else ""
            self.display(Post(text, len(inbox.waiting), tally))

    def draw(self, brush: Brush, box: QRectF) -> None:
        post, theme = self.state, brush.theme
        brush.card(box, *((theme.tint("warn"), theme.tones["warn"]) if post.waiting else ()))
        brush.heading(box, "Messages", f"! {post.waiting} waiting" if post.waiting else "")
        body = box.adjusted(12, 34, -12, -74)
        if post.waiting:
            brush.text(body, post.text, 15, flags=WRAPPED, bold=True)
        else:
            rule = "None waiting. A reading over its limit is of high priority."
            brush.text(body, rule, 13, theme.muted, WRAPPED)
        brush.text(QRectF(12, body.bottom(), body.width(), 20), post.tally, 12, theme.muted)


@dataclass(frozen=True)
class Gauge:
    level: float = 0.5
    flow: int = 0
    in_band: bool = True


class TankView(Canvas[Gauge]):
    def __init__(self) -> None:
        super().__init__(Gauge(), "Tank")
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
            self.display(Gauge(round(tank.level * 200) / 200, tank.flow, tank.in_band))
            pumps = zip(self.buttons.values(), PUMP_FLOWS, tank.running, tank.repair_s, strict=True)
            for button, flow, running, repair_s in pumps:
                button.setText(f"{flow:+d} {'failed' if repair_s else 'ON' if running else 'off'}")
                button.setEnabled(not repair_s)
                button.light(running)

    def draw(self, brush: Brush, box: QRectF) -> None:
        gauge, theme = self.state, brush.theme
        tone: Tone = "bad" if not gauge.in_band else "warn" if gauge.flow else "plain"
        brush.card(box, theme.tint(tone), None if tone == "plain" else theme.tones[tone])
        out = "✕ too high" if gauge.level > 0.5 else "✕ too low"
        brush.heading(box, "Tank", "in the band" if gauge.in_band else out)
        glass = QRectF(18, 34, 42, box.height() - 46)
        brush.fillRect(glass, theme.window)
        liquid = glass.adjusted(0, glass.height() * (1 - gauge.level), 0, 0)
        brush.fillRect(liquid, faded(theme.tones["info"], 190))
        brush.ink(theme.muted)
        brush.drawRect(glass)
        for bound in BAND:
            y = glass.bottom() - glass.height() * bound
            brush.fillRect(QRectF(glass.left() - 6, y - 1, glass.width() + 12, 2), theme.text)
        trend = "▲ Rising" if gauge.flow > 0 else "▼ Falling"
        text = f"{trend} {gauge.flow:+d}" if gauge.flow else "Steady"
        brush.text(QRectF(76, 34, box.width() - 88, 24), text, 15, bold=True)
