"""The panels in a plain window."""

import os
import sys
from functools import partial

from PyQt5.QtCore import QSize, Qt, QTimer
from PyQt5.QtGui import QCloseEvent
from PyQt5.QtWidgets import QApplication, QTabWidget
from rclpy.node import Node

from assist_common.errors import AssistError, InputError
from assist_common.ros.bus import RosBus
from assist_common.ros.node import ros_running
from assist_common.settings import suggest
from teleop_ui.feeds.panels import OverviewFeed
from teleop_ui.qt.executor import QtExecutor
from teleop_ui.qt.station import Station
from teleop_ui.qt.widgets.supervisor_panel import SupervisorPanel
from teleop_ui.qt.widgets.tabs import join_tabs
from teleop_ui.qt.widgets.theme import THEMES

SIZE = QSize(1366, 700)  # Leaves a 1366 x 768 screen room for a title bar and a task bar.


class ConsoleWindow(QTabWidget):
    """One panel, or a tab for each. Only the person changes the tab."""

    def __init__(self, node: Node, operator: str, supervisor: bool) -> None:
        super().__init__()
        self.refusal = ""
        self.station = Station(node, operator) if operator or not supervisor else None
        self.supervisor = (
            SupervisorPanel(OverviewFeed(RosBus(node)).overview) if supervisor else None
        )
        if self.station:
            self.addTab(self.station, "Operator")
            self.station.refused.connect(self._refuse, Qt.QueuedConnection)
        if self.supervisor:
            self.addTab(self.supervisor, "Supervisor")
        if self.station and self.supervisor:
            self.station.seated.connect(partial(join_tabs, self, self.supervisor))
        self.setWindowTitle(f"Assist console: {operator}" if operator else "Assist console")
        self.setDocumentMode(True)
        self.setTabBarAutoHide(True)
        self.tabBar().setFocusPolicy(Qt.NoFocus)
        self.resize(SIZE.boundedTo(self.screen().availableSize()))

    def closeEvent(self, event: QCloseEvent) -> None:
        for part in (self.station, self.supervisor):
            if part:
                part.shut_down()

    def _refuse(self, refusal: str) -> None:
        self.refusal = refusal
        self.close()


def make_application(theme: str) -> QApplication:
    if theme != "system" and theme not in THEMES:
        raise InputError(f"theme: {theme!r} is unknown; {suggest(theme, ['system', *THEMES])}")
    if not any(os.environ.get(name) for name in ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM")):
        raise AssistError("the console needs a display: start it on a desktop, or over ssh -X")
    QApplication.setAttribute(Qt.AA_EnableHighDpiScaling)
    application = QApplication(["assist"])
    application.setStyle("Fusion")
    if theme in THEMES:
        application.setPalette(THEMES[theme].palette())
    return application


def main() -> int:
    try:
        with ros_running() as signals:
            _show(Node("console"), signals)
    except AssistError as error:
        print(error, file=sys.stderr)
        return error.exit_status
    return 0


def _show(node: Node, signals: list[int]) -> None:
    operator = node.declare_parameter("operator", "").value
    supervisor = node.declare_parameter("supervisor", False).value
    application = make_application(node.declare_parameter("theme", "system").value)
    console = ConsoleWindow(node, operator, supervisor)
    executor = QtExecutor(node)
    watch = QTimer()
    watch.timeout.connect(lambda: signals and console.close())
    watch.start(100)
    console.show()
    console.activateWindow()
    application.exec()
    executor.close()
    if console.refusal:
        raise InputError(console.refusal)
