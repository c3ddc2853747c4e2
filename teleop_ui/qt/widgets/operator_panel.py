"""The operator's panel: draws an OperatorConsole, and passes it keys and clicks."""

from functools import partial

from PyQt5.QtCore import QEvent, Qt, QTimer, pyqtSignal
from PyQt5.QtGui import QFocusEvent, QKeyEvent
from PyQt5.QtWidgets import QApplication, QHBoxLayout, QSizePolicy, QVBoxLayout, QWidget

from teleop_ui.operator import screen
from teleop_ui.operator.console import OperatorConsole
from teleop_ui.operator.controls import HELD_ACTIONS
from teleop_ui.operator.status import ACTIONS, status_of
from teleop_ui.qt.widgets.banner import Banner
from teleop_ui.qt.widgets.button import Button
from teleop_ui.qt.widgets.camera import CameraView
from teleop_ui.qt.widgets.keys import BINDINGS, KeyStrip
from teleop_ui.qt.widgets.notice import BriefingView, plain_label
from teleop_ui.qt.widgets.side_tasks import InboxView, TankView
from teleop_ui.qt.widgets.site_view import SiteView
from teleop_ui.qt.widgets.tool_view import ToolView

TICK_MS = 50
SIDE_WIDTH = 236


class OperatorPanel(QWidget):
    called = pyqtSignal()  # By an offer or an alarm.

    def __init__(self, console: OperatorConsole) -> None:
        super().__init__()
        self.console = console
        self.banner = Banner(ACTIONS, 80)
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
            self.called.emit()
        self.away_button.setText(screen.availability(console))
        self.away_button.setEnabled(seat.held and not seat.in_control)
        self.caption.setText(screen.caption(console))
        self.keys.follow(screen.legend(console), console.controls.held, seat.in_control)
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
        shown = screen.views(console)
        self.briefing.setVisible("briefing" in shown)
        self.tool.setVisible("tool" in shown)
        self.camera.setVisible("camera" in shown)
        self.site.setVisible("map" in shown)
        self.inbox.follow(console.distractors.inbox)
        self.tank.follow(console.distractors.tank)
        if seat.briefing:
            self.briefing.display(seat.briefing)
            self.briefing.button.setEnabled(seat.answer is None)
        self.tool.display(console.tool)
        self.camera.display(screen.sight(console))
        self.site.display(screen.ground(console))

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
        self.banner.alarmed.connect(self.called)
        self.camera.dragged.connect(self.console.drag)
        self.tool.dragged.connect(self.console.drag)


def _key(event: QKeyEvent) -> tuple[int, int]:
    """The physical key where known: its symbol can change with a modifier before the release."""
    return (event.nativeScanCode(), 0) if event.nativeScanCode() else (0, event.key())
