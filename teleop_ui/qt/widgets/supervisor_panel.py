"""The supervisor's panel: draws an Overview, and passes it orders."""

from functools import partial

from PyQt5.QtCore import Qt, QTimer
from PyQt5.QtGui import QKeyEvent, QShowEvent
from PyQt5.QtWidgets import QHBoxLayout, QLabel, QLineEdit, QVBoxLayout, QWidget

from teleop_ui import words
from teleop_ui.qt.widgets.banner import Banner
from teleop_ui.qt.widgets.button import Button
from teleop_ui.qt.widgets.choices import choice_box, fill
from teleop_ui.qt.widgets.curves import Curves
from teleop_ui.qt.widgets.listing import Card, Listing, TeamTable
from teleop_ui.qt.widgets.site_view import SiteView
from teleop_ui.qt.widgets.stops import StopButtons
from teleop_ui.qt.widgets.theme import font
from teleop_ui.supervisor import fleet, summary
from teleop_ui.supervisor.instructions import Giver
from teleop_ui.supervisor.overview import Overview

TICK_MS = 250
REFUSAL_MS = 15_000


class SupervisorPanel(QWidget):
    def __init__(self, overview: Overview) -> None:
        super().__init__()
        self.overview = overview
        self.banner = Banner(summary.ACTIONS, 66)
        self.stops = StopButtons()
        self.stop_button = self.stops.add_all(overview.stop_all, "Esc")
        self.rovers = Listing("No robot to show.")
        self.fleet = Card("Robots", self.rovers)
        self.filter = _filter_field()
        self.stop_one = Button(fleet.ACTIONS["stop"].text, tone="bad", height=28)
        self.requests = Listing("No request to show.")
        self.choice = Listing("Nobody has been asked yet.")
        self.events = Listing("No outcomes or faults yet.")
        self.team, self.curves, self.site = TeamTable(), Curves(), SiteView()
        self.request_box, self.operator_box = choice_box("Request"), choice_box("Operator")
        self.reassign_button = Button("Reassign", height=28)
        self._charted: object = None
        self.refusal = _refusal_label()
        self._refusal_timer = QTimer(self, singleShot=True, timeout=self.refusal.hide)
        self._giver = Giver(self._tell)
        self._lay_out()
        self.setFocusPolicy(Qt.StrongFocus)
        for action, button in self.banner.buttons.items():
            button.clicked.connect(lambda _, action=action: self._act(action))
        self.stop_one.pressed.connect(self._stop_one)
        self.rovers.released.connect(partial(fleet.release, overview, giver=self._giver))
        for listing in (self.rovers, self.requests):
            listing.clicked.connect(self.filter.setText)
        self.filter.textChanged.connect(lambda _: self.refresh())
        self.reassign_button.clicked.connect(self._reassign)
        self._timer = QTimer(self)
        self._timer.timeout.connect(self._refresh_if_seen)
        self._timer.start(TICK_MS)
        self.refresh()

    def refresh(self) -> None:
        view, text = self.overview, self.filter.text()
        self.banner.display(summary.headline(view))
        self.rovers.display(tuple(fleet.rover_lines(view, text)))
        self.fleet.display(fleet.tally(view, text))
        self.stop_one.subject = fleet.single(view, text)
        self.stop_one.setVisible(self.stop_one.subject is not None)
        self.requests.display(tuple(summary.request_lines(view, text)))
        self.choice.display(tuple(summary.choice_lines(view, text)))
        self.events.display(tuple(summary.event_lines(view)))
        self.team.display(summary.team_table(view))
        self.site.display(fleet.ground(view, text))
        if self._charted != (
            charted := (view.revision, [*map(words.label, view.roster.operators)])
        ):
            self._charted = charted
            self.curves.display(summary.learning_charts(view))
        self._offer_reassignment()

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
            self.banner.display(summary.headline(self.overview))

    def _offer_reassignment(self) -> None:
        requests, operators = summary.reassignments(self.overview)
        fill(self.request_box, requests)
        fill(self.operator_box, operators)
        for box in (self.request_box, self.operator_box):
            box.setEnabled(bool(requests))
        chosen = self.request_box.currentData(), self.operator_box.currentData()
        self.reassign_button.subject = chosen
        self.reassign_button.setEnabled(all(chosen))

    def _reassign(self) -> None:
        self.refusal.hide()
        request, operator = self.request_box.currentData(), self.operator_box.currentData()
        self.overview.reassign(request, operator, self._giver)

    def _act(self, action: str) -> None:
        self.overview.act(action, self.banner.state, self._giver)

    def _stop_one(self) -> None:
        if single := fleet.single(self.overview, self.filter.text()):
            self.overview.act("stop", single)

    def _tell(self, refusal: str) -> None:
        self.refusal.setText(refusal)
        self.refusal.show()
        self._refusal_timer.start(REFUSAL_MS)

    def _lay_out(self) -> None:
        requests, reassign = Card("Open requests", self.requests), QHBoxLayout()
        reassign.addWidget(self.request_box, 2)
        reassign.addWidget(self.operator_box, 3)
        reassign.addWidget(self.reassign_button)
        requests.column.addWidget(self.refusal)
        requests.column.addLayout(reassign)
        search = QHBoxLayout()
        search.addWidget(self.filter, 1)
        search.addWidget(self.stop_one)
        self.fleet.column.insertLayout(0, search)
        left = _column((self.fleet, 3), (requests, 2))
        notes = QHBoxLayout()
        notes.addWidget(Card("Who was chosen, and why", self.choice), 1)
        notes.addWidget(Card("Faults and outcomes", self.events), 1)
        foot, right = QHBoxLayout(), _column((Card("Operators", self.team), 14))
        foot.addWidget(self.site, 2)
        foot.addWidget(self.curves, 4)
        right.addLayout(notes, 8)
        right.addLayout(foot, 12)
        top, body, whole = QHBoxLayout(), QHBoxLayout(), QVBoxLayout(self)
        top.addWidget(self.banner, 1)
        top.addWidget(self.stops)
        body.addLayout(left, 2)
        body.addLayout(right, 5)
        whole.setContentsMargins(8, 8, 8, 8)
        whole.setSpacing(8)
        whole.addLayout(top)
        whole.addLayout(body, 1)


def _filter_field() -> QLineEdit:
    field = QLineEdit()
    field.setAccessibleName("Filter")
    field.setPlaceholderText("Filter by name or state, or click a robot")
    field.setClearButtonEnabled(True)
    field.setMaxLength(summary.MAX_FILTER)
    field.setFont(font(13))
    field.setFixedHeight(28)
    return field


def _refusal_label() -> QLabel:
    label = QLabel(textFormat=Qt.PlainText, wordWrap=True, visible=False, font=font(13, True))
    label.setStyleSheet("color: white; background: #8a1c1c; border-radius: 6px; padding: 6px")
    return label


def _column(*parts: tuple[QWidget, int]) -> QVBoxLayout:
    column = QVBoxLayout()
    for widget, stretch in parts:
        column.addWidget(widget, stretch)
    return column
