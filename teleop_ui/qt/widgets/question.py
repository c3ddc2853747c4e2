"""A robot's question with its choices, and the note that an operator writes."""

from PyQt5.QtCore import QRectF, Qt
from PyQt5.QtWidgets import QGridLayout, QHBoxLayout, QLineEdit, QSizePolicy, QVBoxLayout, QWidget

from teleop_ui.operator.console import MAX_CHOICES
from teleop_ui.operator.notes import MAX_NOTE
from teleop_ui.operator.screen import Draft, Prompt
from teleop_ui.qt.widgets.button import Button
from teleop_ui.qt.widgets.canvas import CENTRE, Brush, Canvas
from teleop_ui.qt.widgets.notice import plain_label
from teleop_ui.qt.widgets.theme import font

COLUMNS = 3


class _Picture(Canvas[Prompt]):
    def draw(self, brush: Brush, box: QRectF) -> None:
        if self.state.picture:
            brush.picture(box, self.state.picture.picture)
        elif self.state.fault:
            flags = CENTRE | int(Qt.TextWordWrap)
            brush.text(box, f"✕ {self.state.fault}", 16, brush.theme.tones["bad"], flags, bold=True)


class QuestionView(Canvas[Prompt]):
    def __init__(self) -> None:
        super().__init__(Prompt(), "Question")
        self.choices = [Button("", str(n + 1), height=40) for n in range(MAX_CHOICES)]
        send = Button("Send the answer", "Enter", "good", 42)
        self.buttons = {f"number_{n + 1}": each for n, each in enumerate(self.choices)}
        self.buttons["confirm"] = send
        self._text, self._note, self._hint = plain_label(19), plain_label(14), plain_label(14)
        self._picture = _Picture(Prompt(), "The question's picture")
        grid, foot, column = QGridLayout(), QHBoxLayout(), QVBoxLayout(self)
        for number, button in enumerate(self.choices):
            button.setSizePolicy(QSizePolicy.Ignored, QSizePolicy.Fixed)
            grid.addWidget(button, *divmod(number, COLUMNS))
        for label in (self._text, self._note, self._hint):
            label.setWordWrap(True)
        foot.addWidget(self._hint, 1)
        foot.addWidget(send)
        column.setContentsMargins(16, 12, 16, 12)
        column.addWidget(self._text)
        column.addWidget(self._note)
        column.addWidget(self._picture, 1)
        column.addLayout(grid)
        column.addLayout(foot)

    def restated(self) -> None:
        prompt = self.state
        self._text.setText(" ".join(prompt.text.split()))
        self._text.setFont(font(19 if len(prompt.text) < 160 else 14, True))
        self._note.setText(" ".join(prompt.note.split()))
        self._note.setVisible(bool(prompt.note))
        self._hint.setText(prompt.hint)
        self._picture.display(prompt)
        self.buttons["confirm"].setEnabled(prompt.can_send)
        for number, button in enumerate(self.choices):
            button.setVisible(number < len(prompt.choices))
            button.setText("".join(prompt.choices[number : number + 1]))
            button.setEnabled(prompt.open)
            button.light(number == prompt.chosen)

    def draw(self, brush: Brush, box: QRectF) -> None:
        brush.card(box)


class NoteBar(QWidget):
    """The field passes Enter and Esc on to the panel."""

    def __init__(self) -> None:
        super().__init__()
        self.field = QLineEdit()
        self.field.setMaxLength(MAX_NOTE)
        self.field.setFont(font(15))
        self.field.setFixedHeight(36)
        self.buttons = {"confirm": Button("", "Enter", "good"), "cancel": Button("Cancel")}
        self._about, self._hint = "", plain_label(14)
        row, column = QHBoxLayout(), QVBoxLayout(self)
        column.setContentsMargins(0, 0, 0, 0)
        column.addWidget(self._hint)
        column.addLayout(row)
        row.addWidget(self.field, 1)
        for button in self.buttons.values():
            row.addWidget(button)

    def follow(self, draft: Draft | None) -> None:
        self.setVisible(draft is not None)
        before, self._about = self._about, draft.about if draft else ""
        if draft is None:
            return
        if draft.about != before:
            self.field.setText(draft.text)
            self.field.setAccessibleName(draft.title)
        self._hint.setText(f"{draft.title}. {draft.hint}")
        self.buttons["confirm"].setText(draft.button)
        self.buttons["confirm"].setVisible(bool(draft.button))
        self.buttons["cancel"].setText("Cancel" if draft.button else "Close")
