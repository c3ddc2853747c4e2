"""The panels as rqt plugins.

rqt spins its own node on another thread. Each plugin has a node of its own instead, run by a
QtExecutor on the widgets' thread and destroyed with the plugin.
"""

import argparse
import os
import signal
from functools import cache, partial
from itertools import count
from typing import Any

from PyQt5.QtCore import QTimer
from PyQt5.QtWidgets import QVBoxLayout, QWidget
from rclpy.node import Node
from rclpy.signals import uninstall_signal_handlers
from rqt_gui_py.plugin import Plugin

from assist_common.ros.bus import RosBus
from teleop_ui.feeds.panels import OverviewFeed
from teleop_ui.qt.executor import QtExecutor
from teleop_ui.qt.station import Station
from teleop_ui.qt.widgets.supervisor_panel import SupervisorPanel

_serials = count(1)


@cache
def close_at_signals() -> None:
    """Have SIGINT and SIGTERM close rqt from its event loop.

    rclpy's handler would end the context before the panel's last stop is sent. rqt's own closes
    the plugins first, but wherever Python happens to be, such as half way through a panel's tick.
    """
    uninstall_signal_handlers()
    if callable(close := signal.getsignal(signal.SIGINT)):
        for number in (signal.SIGINT, signal.SIGTERM):
            signal.signal(number, lambda *given: QTimer.singleShot(0, partial(close, *given)))


def _executor(role: str) -> QtExecutor:
    close_at_signals()
    return QtExecutor(Node(f"{role}_panel_{os.getpid()}_{next(_serials)}"))


def _dock(context: Any, widget: QWidget, title: str) -> None:
    widget.setObjectName(title.replace(" ", ""))
    serial = context.serial_number()
    widget.setWindowTitle(f"{title} ({serial})" if serial > 1 else title)
    context.add_widget(widget)
    QTimer.singleShot(0, lambda: _name_window(widget))


def _name_window(widget: QWidget) -> None:
    """rqt would name it after the perspective's file."""
    window = widget.window()
    if ".perspective" in window.windowTitle():
        window.setWindowTitle(f"{widget.windowTitle()} - rqt")


class OperatorPlugin(Plugin):
    """The operator is `--operator`, else the ROS parameter `operator`, else the saved one."""

    def __init__(self, context: Any) -> None:
        super().__init__(context)
        self.setObjectName("AssistOperator")
        parser = argparse.ArgumentParser(add_help=False)
        self.add_arguments(parser)
        argument = parser.parse_known_args(context.argv())[0].operator
        frame = QWidget()
        self._column = QVBoxLayout(frame)
        self._column.setContentsMargins(0, 0, 0, 0)
        self._executor = _executor("operator")
        self._named = argument or self._executor.node.declare_parameter("operator", "").value
        self._open(self._named)
        _dock(context, frame, "Assist operator")

    @staticmethod
    def add_arguments(parser: argparse.ArgumentParser) -> None:
        parser.add_argument("--operator", metavar="ID", help="whose seat to take")

    def save_settings(self, plugin_settings: Any, instance_settings: Any) -> None:
        instance_settings.set_value("operator", self.station.operator)

    def restore_settings(self, plugin_settings: Any, instance_settings: Any) -> None:
        saved = str(instance_settings.value("operator", ""))
        if not self._named and saved != self.station.operator:
            self._reopen(saved)

    def trigger_configuration(self) -> None:
        """The gear in the title bar leaves the seat, and asks who is next."""
        self._reopen("")

    def shutdown_plugin(self) -> None:
        self.station.shut_down()
        self._executor.close()

    def _open(self, operator: str) -> None:
        self.station = Station(self._executor.node, operator)
        self._column.addWidget(self.station)

    def _reopen(self, operator: str) -> None:
        self.shutdown_plugin()
        self.station.hide()
        self.station.deleteLater()
        self._executor = _executor("operator")
        self._open(operator)


class SupervisorPlugin(Plugin):
    def __init__(self, context: Any) -> None:
        super().__init__(context)
        self.setObjectName("AssistSupervisor")
        self._executor = _executor("supervisor")
        self.panel = SupervisorPanel(OverviewFeed(RosBus(self._executor.node)).overview)
        _dock(context, self.panel, "Assist supervisor")

    def shutdown_plugin(self) -> None:
        self.panel.shut_down()
        self._executor.close()
