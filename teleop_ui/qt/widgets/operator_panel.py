"""The operator's panel: draws an OperatorConsole, and passes it keys and clicks."""

import math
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
from teleop_ui.qt.widgets.camera import CameraView, Insets
from teleop_ui.qt.widgets.keys import KeyStrip, action_of
from teleop_ui.qt.widgets.notice import BriefingView, plain_label
from teleop_ui.qt.widgets.question import NoteBar, QuestionView
from teleop_ui.qt.widgets.side_tasks import InboxView, TankView
from teleop_ui.qt.widgets.site_view import SiteView
from teleop_ui.qt.widgets.stops import StopButtons
from teleop_ui.qt.widgets.tool_view import ToolView

TICK_MS = 50
SIDE_WIDTH = 236


class OperatorPanel(QWidget):
    called = pyqtSignal(str)  # With the title of an open offer, or empty once there is none.

    def __init__(self, console: OperatorConsole) -> None:
        super().__init__()
        self.console = console
        self.banner = Banner(ACTIONS, 80)
        self.stops = StopButtons()
        self.stop_button = self.stops.add_one(self.stop, "Esc")
        self.away_button = Button("", "V")
        self.camera, self.site, self.tool = CameraView(), SiteView(), ToolView()
        self.inbox, self.tank, self.briefing = InboxView(), TankView(), BriefingView()
        self.insets, self.question, self.note = Insets(), QuestionView(), NoteBar()
        self.hand_on = {
            action: Button(each.text, each.key) for action, each in screen.HAND_ON.items()
        }
        self.keys = KeyStrip()
        self._cameras, self._map, self._foot = QWidget(), QWidget(), QWidget()
        self.caption = plain_label()
        self._call, self._pressed_s = "", 0.0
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
        status = status_of(console)
        self.banner.display(status)
        if self._call != (call := f"{seat.rover} needs your help" if console.offered else ""):
            self._call = call
            self.called.emit(call)
            if call:
                QApplication.beep()
                QApplication.alert(self)
        self.away_button.setText(screen.availability(console))
        self.away_button.setEnabled(seat.held and not seat.in_control)
        self.caption.setText(console.notice or screen.caption(console))
        creep = {"creep"} if console.controls.creeping(console.steady_s()) else set()
        self.keys.follow(screen.legend(console), console.controls.held | creep, console.driving)
        for action, button in self.hand_on.items():
            button.setVisible(action in screen.hand_on(console))
        for button in (*self.question.buttons.values(), *self.briefing.findChildren(Button)):
            button.subject = console.subject
        self._show_note()
        self._show_views()

    def stop(self) -> None:
        self.console.press("stop", "stop")

    def shut_down(self) -> None:
        self._timer.stop()
        self.console.close()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if (action := action_of(event)) is None:
            super().keyPressEvent(event)
        elif not event.isAutoRepeat():
            self.console.press(_key(event), action)
            self._show_note()  # At once, or the first letters typed would be lost.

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
        self.console.reveal()
        self.console.attend(self.hasFocus())

    def focusNextPrevChild(self, next: bool) -> bool:
        return False  # A stray Tab must not take the keyboard, and with it the stop key.

    def _let_go(self) -> None:
        self.console.attend(False)
        self.camera.let_go()
        self.tool.let_go()

    def _show_note(self) -> None:
        """The keyboard goes to the note's field, and comes back."""
        draft = screen.draft(self.console)
        if draft is None and self.focusWidget() is self.note.field:
            self.setFocus()
        self.note.follow(draft)
        self._foot.setVisible(draft is None)
        if draft and self.hasFocus():
            self.note.field.setFocus()

    def _show_views(self) -> None:
        console, seat = self.console, self.console.seat
        shown = screen.views(console)
        self.briefing.setVisible("briefing" in shown)
        self.tool.setVisible("tool" in shown)
        self.question.setVisible("question" in shown)
        self._cameras.setVisible("camera" in shown)
        self._map.setVisible("map" in shown)
        self.inbox.follow(console.distractors.inbox)
        self.tank.follow(console.distractors.tank)
        if seat.briefing:
            self.briefing.display(seat.briefing)
            self.briefing.follow(screen.form(console), answered=seat.answer is not None)
        self.tool.display(console.tool)
        self.question.display(screen.prompt(console) or screen.Prompt())
        large, *insets = screen.cameras(console)
        self.camera.display(large)
        self.insets.display(tuple(insets))
        beside = self._map if "map" in shown else self._cameras  # So that the large view stays so.
        if self.insets.parent() is not beside:
            beside.layout().addWidget(self.insets)
        self.insets.setVisible(bool(insets) and "camera" in shown)
        self.site.display(screen.ground(console))

    def _lay_out(self) -> None:
        top, middle, bottom, side = (
            QHBoxLayout(),
            QHBoxLayout(),
            QHBoxLayout(self._foot),
            QVBoxLayout(),
        )
        bottom.setContentsMargins(0, 0, 0, 0)
        for holder, held in ((self._cameras, self.camera), (self._map, self.site)):
            inner = QVBoxLayout(holder)
            inner.setContentsMargins(0, 0, 0, 0)
            inner.addWidget(held, 1)
        top.addWidget(self.banner, 1)
        top.addWidget(self.stops)
        for view, stretch in (
            (self.briefing, 1),
            (self.tool, 7),
            (self.question, 6),
            (self._cameras, 6),
            (self._map, 5),
        ):
            view.setSizePolicy(QSizePolicy.Preferred, QSizePolicy.Expanding)
            middle.addWidget(view, stretch)
        for task in (self.inbox, self.tank):
            task.setFixedWidth(SIDE_WIDTH)
            side.addWidget(task)
        middle.addLayout(side)
        bottom.addWidget(self.keys)
        bottom.addWidget(self.caption, 1)
        for button in (*self.hand_on.values(), self.away_button):
            bottom.addWidget(button)
        self.caption.setAlignment(Qt.AlignRight | Qt.AlignVCenter)
        self.caption.setWordWrap(True)
        self.caption.setFixedHeight(36)
        column = QVBoxLayout(self)
        column.setContentsMargins(8, 8, 8, 8)
        column.setSpacing(8)
        column.addLayout(top)
        column.addLayout(middle, 1)
        column.addWidget(self._foot)
        column.addWidget(self.note)

    def _connect(self) -> None:
        for action, button in self.keys.buttons.items():
            intent = "creep_latch" if action == "creep" else action
            button.pressed.connect(partial(self.console.press, intent, intent))
            if intent in HELD_ACTIONS:
                button.released.connect(partial(self.console.release, intent))
        for buttons in (
            self.banner.buttons,
            self.inbox.buttons,
            self.tank.buttons,
            self.question.buttons,
            self.briefing.options,
            self.note.buttons,
            self.hand_on,
            {"away": self.away_button, "confirm": self.briefing.button},
        ):
            for action, button in buttons.items():
                button.pressed.connect(self._note_press)
                button.clicked.connect(lambda _, name=action: self._click(name, self._pressed_s))
        self.insets.clicked.connect(self._click)
        self.site.zoomed.connect(self._click)
        self.site.picked.connect(self.console.pick)
        self.note.field.textChanged.connect(self.console.notes.write)
        for view in (self.camera, self.tool):
            view.grabbed.connect(partial(self.console.press, "pull", "pull"))
            view.dragged.connect(self.console.drag)

    def _note_press(self) -> None:
        self._pressed_s = self.console.steady_s()

    def _click(self, action: str, began_s: float = math.inf) -> None:
        self.console.press(action, action, began_s)
        self._show_note()


def _key(event: QKeyEvent) -> tuple[int, int]:
    """The physical key where known: its symbol can change with a modifier before the release."""
    return (event.nativeScanCode(), 0) if event.nativeScanCode() else (0, event.key())
