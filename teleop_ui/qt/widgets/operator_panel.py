"""The operator's panel: paints a console's screen, and passes it keys and clicks."""

import math

from PyQt5.QtCore import QEvent, Qt, QTimer, pyqtSignal
from PyQt5.QtGui import QFocusEvent, QKeyEvent
from PyQt5.QtWidgets import QApplication

from teleop_ui.operator.console import OperatorConsole
from teleop_ui.operator.screen import operator_screen
from teleop_ui.operator.status import status_of
from teleop_ui.qt.widgets.pane import PaneView
from teleop_ui.qt.widgets.panel import Panel
from teleop_ui.qt.widgets.parts import GroupView
from teleop_ui.screen.parts import column

TICK_MS = 50
KEY_NAMES: dict[int, str] = {
    Qt.Key_Up: "arrowup",
    Qt.Key_Down: "arrowdown",
    Qt.Key_Left: "arrowleft",
    Qt.Key_Right: "arrowright",
    Qt.Key_PageUp: "pageup",
    Qt.Key_PageDown: "pagedown",
    Qt.Key_Shift: "shift",
    Qt.Key_Control: "control",
    Qt.Key_Return: "enter",
    Qt.Key_Enter: "enter",
    Qt.Key_Backspace: "backspace",
    Qt.Key_Delete: "delete",
    Qt.Key_Escape: "escape",
    **{code: chr(code).lower() for code in range(Qt.Key_Space, Qt.Key_Z + 1)},
}
LETTER_AT = {  # By the scan codes of X11 and Wayland.
    first + place: letter
    for first, row in ((24, "qwertyuiop"), (38, "asdfghjkl"), (52, "zxcvbnm"))
    for place, letter in enumerate(row)
}


class OperatorPanel(Panel):
    called = pyqtSignal(str)  # With the title of an open offer, or empty once there is none.

    def __init__(self, console: OperatorConsole) -> None:
        super().__init__(column("work"), banner_px=80)
        self.console = console
        self.stop_button = self.add_stop(self.stop, "Esc")
        self.foot = GroupView(column("foot"), self.wires)
        self.column.addWidget(self.foot)
        self._call, self._began_s = "", math.inf
        self.wires.began.connect(self._begin)
        self.wires.clicked.connect(self._click)
        self.wires.held.connect(lambda action: console.press(action, action))
        self.wires.released.connect(console.release)
        self.wires.dragged.connect(console.drag)
        self.wires.picked.connect(console.pick)
        self.wires.written.connect(console.notes.write)
        console.attend(False)
        self._timer = QTimer(self, timeout=self.refresh)
        self._timer.start(TICK_MS)
        self.refresh()

    def refresh(self) -> None:
        console = self.console
        console.tick()
        self._paint()
        call = f"{console.seat.rover} needs your help" if console.offered else ""
        if call != self._call:
            self._call = call
            self.called.emit(call)
            if call:
                QApplication.beep()
                QApplication.alert(self)

    def stop(self) -> None:
        self.console.press("stop", "stop")

    def shut_down(self) -> None:
        self._timer.stop()
        self.console.close()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if (action := self.console.bindings.get(_name(event))) is None:
            super().keyPressEvent(event)
        elif not event.isAutoRepeat():
            self.console.press(_key(event), action)
            self._paint()  # At once, or the first letters of a note would be lost.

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

    def _paint(self) -> None:
        """The keyboard goes to a note's field, and comes back."""
        screen = operator_screen(self.console, status_of(self.console))
        self.banner.display(screen.banner)
        self.body.display(screen.body)
        self.tell(screen.notice)
        if screen.draft is None and self.foot.isAncestorOf(self.focusWidget()):
            self.setFocus()
        self.foot.display(column("foot", screen.draft))
        self.foot.setVisible(screen.draft is not None)
        if screen.draft and self.hasFocus():
            self.foot.part("note").setFocus()

    def _let_go(self) -> None:
        self.console.attend(False)
        for pane in self.findChildren(PaneView):
            pane.let_go()

    def _begin(self) -> None:
        self._began_s = self.console.steady_s()

    def _click(self, action: str) -> None:
        self.console.press(action, action, self._began_s)
        self._paint()


def _name(event: QKeyEvent) -> str:
    """On a layout without Latin letters, a letter key counts by its place."""
    if event.text().isalpha() and not event.text().isascii():
        return LETTER_AT.get(event.nativeScanCode(), "")
    return KEY_NAMES.get(event.key(), "")


def _key(event: QKeyEvent) -> tuple[int, int]:
    """The physical key where known: its symbol can change with a modifier before the release."""
    return (event.nativeScanCode(), 0) if event.nativeScanCode() else (0, event.key())
