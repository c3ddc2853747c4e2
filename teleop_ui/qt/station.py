"""An operator's place in a window: the lobby until there is a seat, then the panel."""

from PyQt5.QtCore import pyqtSignal
from PyQt5.QtWidgets import QVBoxLayout, QWidget
from rclpy.node import Node
from rclpy.parameter import Parameter

from assist_common import topics
from assist_common.records import Roster, RunInfo
from assist_common.ros.bus import RosBus
from teleop_ui import words
from teleop_ui.feeds.panels import open_console
from teleop_ui.qt.widgets.lobby import Lobby
from teleop_ui.qt.widgets.operator_panel import OperatorPanel


class Station(QWidget):
    """The node must be run by a QtExecutor. With no operator named, the lobby asks who it is."""

    refused = pyqtSignal(str)
    seated = pyqtSignal(OperatorPanel)

    def __init__(self, node: Node, operator: str) -> None:
        super().__init__()
        self.operator = operator
        self.panel: OperatorPanel | None = None
        self.lobby = Lobby()
        self.lobby.chosen.connect(self._choose)
        self._node, self._bus = node, RosBus(node)
        self._roster: Roster | None = None
        self._sim_time: bool | None = None
        self._column = QVBoxLayout(self)
        self._column.setContentsMargins(0, 0, 0, 0)
        self._column.addWidget(self.lobby)
        self._bus.subscribe(topics.RUN_INFO, self._on_run)
        self._bus.subscribe(topics.ROSTER, self._on_roster)

    def shut_down(self) -> None:
        if self.panel:
            self.panel.shut_down()

    def _on_run(self, run: RunInfo) -> None:
        self._sim_time = run.sim_time
        self._node.set_parameters([Parameter("use_sim_time", value=run.sim_time)])
        self._choose(self.operator)

    def _on_roster(self, roster: Roster) -> None:
        self._roster = roster
        self._choose(self.operator)

    def _choose(self, operator: str) -> None:
        """The seat waits for the mission's clock to be known, as link delays run on it."""
        self.operator = operator
        if self.panel or self._roster is None or self._sim_time is None:
            return
        if refusal := words.seat_refusal(self._roster, operator):
            self.lobby.follow(self._roster, operator)
            if operator:
                self.refused.emit(refusal)
            return
        console = open_console(self._bus, operator)
        console.seat.hear(self._roster)
        self.panel = OperatorPanel(console)
        self.lobby.hide()
        self._column.addWidget(self.panel)
        self.seated.emit(self.panel)
