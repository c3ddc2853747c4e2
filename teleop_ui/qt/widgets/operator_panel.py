"""The operator's panel: draws a OperatorConsole, and passes it keys and clicks."""

import math
from functools import partial

from PyQt5.QtCore import QEvent, Qt, QTimer, pyqtSignal
from PyQt5.QtGui import QFocusEvent, QKeyEvent
from PyQt5.QtWidgets import QApplication, QHBoxLayout, QSizePolicy, QVBoxLayout, QWidget

from assist_common.pose import Pose
from teleop_ui import words
from teleop_ui.operator.console import TOOL_TASKS, OperatorConsole
from teleop_ui.operator.controls import HELD_ACTIONS
from teleop_ui.operator.status import status_of
from teleop_ui.qt.widgets.banner import Banner
from teleop_ui.qt.widgets.button import Button
from teleop_ui.qt.widgets.camera import CameraView, Sight
from teleop_ui.qt.widgets.keys import BINDINGS, KeyStrip
from teleop_ui.qt.widgets.notice import BriefingView, plain_label, progress
from teleop_ui.qt.widgets.side_tasks import InboxView, TankView
from teleop_ui.qt.widgets.site_view import Ground, SiteView, marker
from teleop_ui.qt.widgets.tool_view import ToolView

TICK_MS = 50
SIDE_WIDTH = 236


class OperatorPanel(QWidget):
    offered = pyqtSignal()

    def __init__(self, console: OperatorConsole) -> None:
        super().__init__()
        self.console = console
        self.banner = Banner(
            {
                "accept": Button("Accept", "Enter", "good", 46),
                "decline": Button("Decline", "N", height=46),
                "finish": Button("Finish and hand back", "F", height=46),
                "release": Button("Release the stop", "R", height=46),
            },
            80,
        )
        self.stop_button = Button("■ STOP", "Esc", "bad", 80)
        self.away_button = Button("", "V")
        self.camera, self.site, self.tool = CameraView(), SiteView(), ToolView()
        self.inbox, self.tank, self.briefing = InboxView(), TankView(), BriefingView()
        self.keys = KeyStrip()
        self.caption = plain_label()
        self._lay_out()
        self._connect()
        self.setFocusPolicy(Qt.StrongFocus)
        console.attend(False)
        self._timer = QTimer(self)
        self._timer.timeout.connect(self.refresh)
        self._timer.start(TICK_MS)
        self.refresh()

    def refresh(self) -> None:
        console, seat = self.console, self.console.seat
        console.tick()
        status, before = status_of(console), self.banner.state
        self.banner.display(status)
        if "accept" in status.actions and "accept" not in before.actions:
            QApplication.alert(self)
            self.offered.emit()
        self.away_button.setText("● Available" if seat.available else "○ Away")
        self.away_button.setEnabled(not seat.in_control)
        self.caption.setText(_caption(console))
        self.keys.follow(console.task_type, console.controls.held, seat.in_control)
        self._show_views()

    def shut_down(self) -> None:
        self._timer.stop()
        self.console.close()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() not in BINDINGS:
            super().keyPressEvent(event)
        elif not event.isAutoRepeat():
            self.console.press(_key(event), BINDINGS[event.key()])

    def keyReleaseEvent(self, event: QKeyEvent) -> None:
        if not event.isAutoRepeat():
            self.console.release(_key(event))

    def focusInEvent(self, event: QFocusEvent) -> None:
        self.console.attend(True)

    def focusOutEvent(self, event: QFocusEvent) -> None:
        self._let_go()

    def hideEvent(self, event: QEvent) -> None:
        self._let_go()

    def showEvent(self, event: QEvent) -> None:
        self.setFocus()
        self.console.attend(self.hasFocus())

    def focusNextPrevChild(self, next: bool) -> bool:
        return False  # A stray Tab must not take the keyboard, and with it the stop key.

    def _let_go(self) -> None:
        self.console.attend(False)
        self.camera.let_go()
        self.tool.let_go()

    def _show_views(self) -> None:
        console, seat = self.console, self.console.seat
        briefing = seat.briefing
        briefed = briefing is not None and briefing.phase != "trial" and seat.ticket is None
        at_tool = console.task_type in TOOL_TASKS
        mapped = console.site is not None or console.trail.pose is not None
        self.briefing.setVisible(briefed)
        self.tool.setVisible(at_tool and not briefed)
        self.camera.setVisible(not briefed)
        self.site.setVisible(mapped and not at_tool and not briefed)
        self.inbox.follow(console.distractors.inbox)
        self.tank.follow(console.distractors.tank)
        if briefing:
            self.briefing.display(briefing)
            self.briefing.button.setEnabled(seat.answer is None)
        self.tool.display(console.tool)
        self.camera.display(_sight(console))
        self.site.display(_ground(console))

    def _lay_out(self) -> None:
        top, middle, bottom, side = QHBoxLayout(), QHBoxLayout(), QHBoxLayout(), QVBoxLayout()
        top.addWidget(self.banner, 1)
        top.addWidget(self.stop_button)
        for view, stretch in ((self.briefing, 1), (self.tool, 7), (self.camera, 6), (self.site, 4)):
            view.setSizePolicy(QSizePolicy.Preferred, QSizePolicy.Expanding)
            middle.addWidget(view, stretch)
        for task in (self.inbox, self.tank):
            task.setFixedWidth(SIDE_WIDTH)
            side.addWidget(task)
        middle.addLayout(side)
        bottom.addWidget(self.keys)
        bottom.addWidget(self.caption, 1)
        bottom.addWidget(self.away_button)
        self.caption.setAlignment(Qt.AlignRight | Qt.AlignVCenter)
        self.caption.setWordWrap(True)
        self.caption.setFixedHeight(36)
        column = QVBoxLayout(self)
        column.setContentsMargins(8, 8, 8, 8)
        column.setSpacing(8)
        column.addLayout(top)
        column.addLayout(middle, 1)
        column.addLayout(bottom)

    def _connect(self) -> None:
        pressed = [("stop", self.stop_button), *self.keys.buttons.items()]
        for action, button in pressed:
            button.pressed.connect(partial(self.console.press, action, action))
            if action in HELD_ACTIONS:
                button.released.connect(partial(self.console.release, action))
        clicked = {**self.banner.buttons, **self.inbox.buttons, **self.tank.buttons}
        clicked |= {"away": self.away_button, "confirm": self.briefing.button}
        for action, button in clicked.items():
            intent = "confirm" if action == "accept" else action
            button.clicked.connect(lambda _, intent=intent: self.console.press(intent, intent))
        self.camera.dragged.connect(self.console.drag)
        self.tool.dragged.connect(self.console.drag)


def _key(event: QKeyEvent) -> tuple[int, int]:
    """The physical key where known: its symbol can change with a modifier before the release."""
    return (event.nativeScanCode(), 0) if event.nativeScanCode() else (0, event.key())


def _caption(console: OperatorConsole) -> str:
    seat = console.seat
    parts = [words.person(seat.roster, seat.operator)]
    parts += [seat.member.location] if seat.member else []
    parts += [f"{seat.delay_s:g} s delay"] if seat.delay_s else []
    parts += ["gamepad"] if console.controls.pad_connected(console.steady_s()) else []
    parts += [progress(seat.briefing)] if seat.briefing else []
    return " · ".join(filter(None, parts))


def _sight(console: OperatorConsole) -> Sight:
    seat, pose, mobility = console.seat, console.trail.pose, console.mobility
    caption = f"{seat.rover} camera" + (f", {seat.delay_s:g} s behind" if seat.delay_s else "")
    readings = (
        [f"{round(pose.speed_mps, 1) + 0.0:.1f} m/s"] if pose and not console.silent(Pose) else []
    )
    warnings = []
    if mobility:
        readings += [f"tilt {math.degrees(mobility.tilt_rad):.0f}°", f"slip {mobility.slip:.0%}"]
        warnings += ["STEEP: the rover may tip"] if mobility.tilt_warning else []
        warnings += ["WHEELS SLIPPING"] if mobility.slip_warning else []
    fault = console.video.warning(console.steady_s())
    return Sight(console.video.frame, fault, caption, tuple(readings), tuple(warnings))


def _ground(console: OperatorConsole) -> Ground:
    goal, subtask = console.goal, console.subtask
    markers = marker("", console.trail, goal, subtask.tolerance_m if subtask else 0.0)
    caption = f"Goal {math.dist(markers[0].place, goal):.1f} m away" if markers and goal else "Map"
    return Ground(console.site, markers, caption, "No position" if console.silent(Pose) else "")
