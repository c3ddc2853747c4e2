"""What an operator sees before taking a seat."""

from PyQt5.QtCore import pyqtSignal

from assist_common.records import Roster
from teleop_ui import words
from teleop_ui.operator.status import lobby_status
from teleop_ui.qt.widgets.panel import Panel
from teleop_ui.screen.banner import banner
from teleop_ui.screen.parts import Button, Menu, Option, Text, column, row


class Lobby(Panel):
    chosen = pyqtSignal(str)

    def __init__(self) -> None:
        super().__init__(column("lobby"), banner_px=80)
        self.wires.clicked.connect(lambda _, values: self.chosen.emit(values[0]))
        self.wires.chosen.connect(lambda: self.body.display(self.body.state))
        self.follow(None, "")

    def follow(self, roster: Roster | None, operator: str) -> None:
        seats = tuple(Option(*seat) for seat in words.seats(roster or Roster()).items())
        take = Button("take", "Take this seat", tone="info", takes=("seat",))
        choice = row("choice", Menu("seat", "Operator", seats), take) if seats else None
        self.body.display(column("lobby", choice, Text("", share=1)))
        self.banner.display(banner(lobby_status(roster, operator), {}))
