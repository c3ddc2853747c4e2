"""An operator's and a supervisor's panel as the tabs of one window."""

from PyQt5.QtCore import Qt
from PyQt5.QtWidgets import QLabel, QTabWidget

from teleop_ui.qt.widgets.operator_panel import OperatorPanel
from teleop_ui.qt.widgets.supervisor_panel import SupervisorPanel
from teleop_ui.qt.widgets.theme import font


def join_tabs(tabs: QTabWidget, supervisor: SupervisorPanel, operator: OperatorPanel) -> None:
    """Both get both stops, in the same places. An offer is named beside the tabs."""
    operator.add_stop_all(supervisor.overview.stop_all)
    supervisor.add_stop(operator.stop)
    supervisor.seat = operator.console.seat.operator
    call = QLabel()
    call.setFont(font(14, True))
    call.setMinimumWidth(600)
    call.setTextFormat(Qt.PlainText)
    operator.called.connect(lambda title: call.setText(title and f"! {title}"))
    tabs.setCornerWidget(call)
    call.show()
