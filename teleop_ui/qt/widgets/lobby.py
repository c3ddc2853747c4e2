"""What an operator sees before taking a seat."""

from PyQt5.QtCore import Qt, pyqtSignal
from PyQt5.QtWidgets import QHBoxLayout, QVBoxLayout, QWidget

from assist_common.records import Roster
from teleop_ui import words
from teleop_ui.operator.status import lobby_status
from teleop_ui.qt.widgets.banner import Banner
from teleop_ui.qt.widgets.button import Button
from teleop_ui.qt.widgets.choices import choice_box, fill


class Lobby(QWidget):
    chosen = pyqtSignal(str)

    def __init__(self) -> None:
        super().__init__()
        self.banner = Banner({}, 80)
        self.seats = choice_box("Operator")
        self.seats.setMinimumSize(260, 36)
        self.button = Button("Take this seat", tone="info")
        self.button.clicked.connect(lambda: self.chosen.emit(self.seats.currentData() or ""))
        row, column = QHBoxLayout(), QVBoxLayout(self)
        row.addWidget(self.seats)
        row.addWidget(self.button, 1, Qt.AlignLeft)
        column.addWidget(self.banner)
        column.addLayout(row)
        column.addStretch()
        self.follow(None, "")

    def follow(self, roster: Roster | None, operator: str) -> None:
        seats = words.seats(roster or Roster())
        fill(self.seats, seats)
        for control in (self.seats, self.button):
            control.setVisible(bool(seats))
        self.banner.display(lobby_status(roster, operator))
