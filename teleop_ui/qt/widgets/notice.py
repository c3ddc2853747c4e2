"""Cards of plain text: a study's briefing, and a one-line caption."""

from PyQt5.QtCore import QRectF, Qt
from PyQt5.QtWidgets import QLabel, QSizePolicy, QVBoxLayout

from assist_common.records import Briefing
from teleop_ui.operator.screen import heading, progress
from teleop_ui.qt.widgets.button import Button
from teleop_ui.qt.widgets.canvas import RIGHT, Brush, Canvas, scrolled
from teleop_ui.qt.widgets.theme import font


def plain_label(size: int = 13) -> QLabel:
    label = QLabel()
    label.setTextFormat(Qt.PlainText)
    label.setFont(font(size))
    label.setSizePolicy(QSizePolicy.Ignored, QSizePolicy.Preferred)
    return label


class BriefingView(Canvas[Briefing]):
    """Covers the work between trials, so that a resting subject has nothing to watch."""

    def __init__(self) -> None:
        super().__init__(Briefing(), "Briefing")
        self.button = Button("Continue", "Enter", "info", 46)
        self._text = plain_label(17)
        self._text.setWordWrap(True)
        self._text.setAlignment(Qt.AlignTop)
        column = QVBoxLayout(self)
        column.setContentsMargins(60, 108, 60, 24)
        column.addWidget(scrolled(self._text))
        column.addWidget(self.button, alignment=Qt.AlignLeft)

    def restated(self) -> None:
        self._text.setText(self.state.text)
        self.button.setVisible(self.state.can_continue)

    def draw(self, brush: Brush, box: QRectF) -> None:
        briefing, theme = self.state, brush.theme
        brush.card(box)
        head = QRectF(60, 30, box.width() - 120, 40)
        brush.text(head, heading(briefing), 28, bold=True)
        brush.text(head, progress(briefing), 15, theme.muted, RIGHT)
        bar = QRectF(head.left(), head.bottom() + 8, head.width(), 6)
        brush.fillRect(bar, theme.edge)
        bar.setWidth(bar.width() * min(briefing.trials_done / max(briefing.trials, 1), 1.0))
        brush.fillRect(bar, theme.tones["info"])
