"""Cards of plain text: a study's briefing, and a one-line caption."""

from PyQt5.QtCore import QRectF, Qt
from PyQt5.QtWidgets import QGridLayout, QHBoxLayout, QLabel, QSizePolicy, QVBoxLayout

from assist_common.records import Briefing
from teleop_ui.operator.console import MAX_OPTIONS
from teleop_ui.operator.screen import Form, heading, progress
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
        self.options = {f"option_{n + 1}": Button("", height=40) for n in range(MAX_OPTIONS)}
        self._low, self._high = plain_label(15), plain_label(15)
        self._high.setAlignment(Qt.AlignRight)
        self._form = Form()
        self._grid, ends, column = QGridLayout(), QHBoxLayout(), QVBoxLayout(self)
        self._grid.setSpacing(3)
        for button in self.options.values():
            button.setSizePolicy(QSizePolicy.Ignored, QSizePolicy.Fixed)
        ends.addWidget(self._low)
        ends.addWidget(self._high)
        column.setContentsMargins(60, 108, 60, 24)
        column.addWidget(scrolled(self._text), 1)
        column.addLayout(self._grid)
        column.addLayout(ends)
        column.addWidget(self.button, alignment=Qt.AlignLeft)

    def restated(self) -> None:
        self._text.setText(self.state.text)

    def follow(self, form: Form, *, answered: bool) -> None:
        self.button.setVisible(self.state.can_continue or bool(form.options))
        self.button.setEnabled(not answered and (not form.options or form.chosen is not None))
        if form == self._form:
            return
        self._form = form
        self._low.setText(form.low)
        self._high.setText(form.high)
        for number, button in enumerate(self.options.values()):
            self._grid.removeWidget(button)
            if shown := number < len(form.options):
                self._grid.addWidget(button, *divmod(number, MAX_OPTIONS if form.is_scale else 2))
                button.setText(form.options[number])
                button.light(number == form.chosen)
            button.setVisible(shown)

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
