"""The supervisor's panel: paints an overview's screen, and passes it orders."""

from PyQt5.QtCore import Qt, QTimer
from PyQt5.QtGui import QKeyEvent, QShowEvent

from teleop_ui.qt.widgets.panel import Panel
from teleop_ui.screen.banner import banner
from teleop_ui.screen.parts import row
from teleop_ui.supervisor.instructions import Giver
from teleop_ui.supervisor.overview import Overview
from teleop_ui.supervisor.screen import ACTIONS, FILTER, SupervisorScreen, Viewing, obey
from teleop_ui.supervisor.summary import headline

TICK_MS = 250
REFUSAL_MS = 15_000


class SupervisorPanel(Panel):
    def __init__(self, overview: Overview) -> None:
        super().__init__(row("overview"), banner_px=66)
        self.overview = overview
        self.stop_button = self.add_stop_all(overview.stop_all, "Esc")
        self.seat = ""  # The operator whose panel is in the same window, if any.
        self._picked: tuple[float, ...] = ()
        self._screen, self._status = SupervisorScreen(), headline(overview)
        self._refusal_timer = QTimer(self, singleShot=True, timeout=self.notice.hide)
        self.wires.clicked.connect(self._obey)
        self.wires.picked.connect(lambda x, y, _: setattr(self, "_picked", (x, y)))
        self.wires.written.connect(lambda _: self.refresh())
        self.wires.chosen.connect(self.refresh)
        self.wires.named.connect(lambda robot: self.body.part(FILTER.name).setText(robot))
        self._timer = QTimer(self, timeout=self._refresh_if_seen)
        self._timer.start(TICK_MS)
        self.refresh()

    def refresh(self) -> None:
        self._show_banner()
        text, site = (self.wires.choices.get(name, "") for name in (FILTER.name, "site"))
        viewing = Viewing(filter=text, site=site, picked=self._picked, seated=bool(self.seat))
        self.body.display(self._screen.body(self.overview, viewing))

    def shut_down(self) -> None:
        self._timer.stop()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() != Qt.Key_Escape:
            super().keyPressEvent(event)
        elif not event.isAutoRepeat():
            self.overview.stop_all()

    def showEvent(self, event: QShowEvent) -> None:
        self.setFocus()

    def _refresh_if_seen(self) -> None:
        """The banner is kept up even in a hidden tab, as it raises the alarm."""
        if self.isVisible():
            self.refresh()
        else:
            self._show_banner()

    def _show_banner(self) -> None:
        self._status = headline(self.overview)
        self.banner.display(banner(self._status, ACTIONS))

    def _obey(self, action: str, values: tuple[str, ...]) -> None:
        self.notice.hide()
        obey(self.overview, action, values, self._status, Giver(self._refuse, seat=self.seat))

    def _refuse(self, refusal: str) -> None:
        self.tell(refusal)
        self._refusal_timer.start(REFUSAL_MS)
