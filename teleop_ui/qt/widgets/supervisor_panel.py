"""The supervisor's panel: draws an Overview, and passes it orders."""

from functools import partial

from PyQt5.QtCore import QTimer
from PyQt5.QtWidgets import QHBoxLayout, QLineEdit, QVBoxLayout, QWidget

from teleop_ui import words
from teleop_ui.qt.widgets.banner import Banner
from teleop_ui.qt.widgets.button import Button
from teleop_ui.qt.widgets.choices import choice_box, fill
from teleop_ui.qt.widgets.curves import Curves
from teleop_ui.qt.widgets.listing import Card, Listing, TeamTable
from teleop_ui.qt.widgets.site_view import SiteView
from teleop_ui.qt.widgets.theme import font
from teleop_ui.supervisor import fleet, summary
from teleop_ui.supervisor.overview import Overview
from teleop_ui.words import Status

TICK_MS = 250


class SupervisorPanel(QWidget):
    def __init__(self, overview: Overview) -> None:
        super().__init__()
        self.overview = overview
        self.banner = Banner(summary.ACTIONS, 66)
        self.stop_button = Button("■ STOP ALL", "", "bad", 66)
        self.rovers = Listing("No rover to show.")
        self.fleet = Card("Rovers", self.rovers)
        self.filter = _filter_field()
        self.rover_buttons = {
            action: Button(label.text, tone=label.tone, height=28)
            for action, label in fleet.ACTIONS.items()
        }
        self.requests = Listing("No request to show.")
        self.choice = Listing("Nobody has been asked yet.")
        self.events = Listing("No outcomes or faults yet.")
        self.team, self.curves, self.site = TeamTable(), Curves(), SiteView()
        self.request_box, self.operator_box = choice_box("Request"), choice_box("Operator")
        self.reassign_button = Button("Reassign", height=28)
        self._charted: object = None
        self._shown = self.banner.state
        self._single: Status | None = None
        self._lay_out()
        for action, button in self.banner.buttons.items():
            button.pressed.connect(self._note_shown)
            button.clicked.connect(lambda _, action=action: overview.act(action, self._shown))
        for action, button in self.rover_buttons.items():
            button.pressed.connect(partial(self._act_on_one, action))
        for listing in (self.rovers, self.requests):
            listing.clicked.connect(self.filter.setText)
        self.filter.textChanged.connect(lambda _: self.refresh())
        self.stop_button.pressed.connect(overview.stop_all)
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
        self._single = single = fleet.single(view, text)
        for action, button in self.rover_buttons.items():
            button.setVisible(single is not None and action in single.actions)
        self.requests.display(tuple(summary.request_lines(view, text)))
        self.choice.display(tuple(summary.choice_lines(view)))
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
        for control in (self.request_box, self.operator_box, self.reassign_button):
            control.setEnabled(bool(requests))

    def _reassign(self) -> None:
        self.overview.reassign(
            self.request_box.currentData(), self.operator_box.currentData() or ""
        )

    def _act_on_one(self, action: str) -> None:
        if self._single:
            self.overview.act(action, self._single)

    def _note_shown(self) -> None:
        """A stop that appears while Resume is going down has not been read."""
        self._shown = self.banner.state

    def _lay_out(self) -> None:
        requests, reassign = Card("Open requests", self.requests), QHBoxLayout()
        reassign.addWidget(self.request_box, 2)
        reassign.addWidget(self.operator_box, 3)
        reassign.addWidget(self.reassign_button)
        requests.column.addLayout(reassign)
        search = QHBoxLayout()
        search.addWidget(self.filter, 1)
        for button in self.rover_buttons.values():
            search.addWidget(button)
        self.fleet.column.insertLayout(0, search)
        left = _column((self.fleet, 3), (requests, 2))
        notes = QHBoxLayout()
        notes.addWidget(Card("Last choice, and why", self.choice), 1)
        notes.addWidget(Card("Faults and outcomes", self.events), 1)
        foot, right = QHBoxLayout(), _column((Card("Operators", self.team), 14))
        foot.addWidget(self.site, 2)
        foot.addWidget(self.curves, 4)
        right.addLayout(notes, 8)
        right.addLayout(foot, 12)
        top, body, whole = QHBoxLayout(), QHBoxLayout(), QVBoxLayout(self)
        top.addWidget(self.banner, 1)
        top.addWidget(self.stop_button)
        body.addLayout(left, 2)
        body.addLayout(right, 5)
        whole.setContentsMargins(8, 8, 8, 8)
        whole.setSpacing(8)
        whole.addLayout(top)
        whole.addLayout(body, 1)


def _filter_field() -> QLineEdit:
    field = QLineEdit()
    field.setAccessibleName("Filter")
    field.setPlaceholderText("Filter by name or state, or click a rover")
    field.setClearButtonEnabled(True)
    field.setMaxLength(summary.MAX_FILTER)
    field.setFont(font(13))
    field.setFixedHeight(28)
    return field


def _column(*parts: tuple[QWidget, int]) -> QVBoxLayout:
    column = QVBoxLayout()
    for widget, stretch in parts:
        column.addWidget(widget, stretch)
    return column
