"""What an operator sees before taking a seat."""

from PyQt5.QtCore import Qt, pyqtSignal
from PyQt5.QtWidgets import QHBoxLayout, QVBoxLayout, QWidget

from assist_common.records import Roster
from teleop_ui import words
from teleop_ui.operator.status import Status
from teleop_ui.qt.widgets.banner import Banner
from teleop_ui.qt.widgets.button import Button
from teleop_ui.qt.widgets.choices import choice_box, fill


class Lobby(QWidget):
    chosen = pyqtSignal(str)

    def __init__(self) -> None:
        super().__init__()
        self.banner = Banner({}, 80)
        self.people = choice_box("Operator")
        self.people.setMinimumSize(260, 36)
        self.button = Button("Take this seat", tone="info")
        self.button.clicked.connect(lambda: self.chosen.emit(self.people.currentData()))
        row, column = QHBoxLayout(), QVBoxLayout(self)
        row.addWidget(self.people)
        row.addWidget(self.button, 1, Qt.AlignLeft)
        column.addWidget(self.banner)
        column.addLayout(row)
        column.addStretch()
        self.follow(None, "")

    def follow(self, roster: Roster | None, operator: str) -> None:
        members = roster.operators if roster else ()
        people = {member.id: words.label(member) for member in members if not member.simulated}
        fill(self.people, people)
        for control in (self.people, self.button):
            control.setVisible(bool(people))
        if roster is None:
            detail = "Start one, or check that this console is on its ROS domain."
            self.banner.display(Status("plain", "…", "Waiting for a mission", detail))
        elif operator:
            self.banner.display(Status("bad", "✕", "No seat", words.seat_refusal(roster, operator)))
        else:
            detail = (
                "Choose your seat." if people else "Every operator of this mission is simulated."
            )
            self.banner.display(Status("info", "?", "Who are you?", detail))
