"""The supervisor's screen: which parts are shown, in what order, and what its buttons do.

A viewer gets no buttons, no physiology, and none of the reasons and estimates that rest on it.
"""

import math
from collections.abc import Sequence
from dataclasses import replace

from assist_common.states import Action, Availability, TicketState
from teleop_ui import words
from teleop_ui.screen.map import map_pane
from teleop_ui.screen.pane import Pane
from teleop_ui.screen.parts import (
    Button,
    Field,
    Group,
    Lines,
    Menu,
    Option,
    Table,
    Text,
    card,
    column,
    row,
)
from teleop_ui.supervisor import fleet, summary
from teleop_ui.supervisor.charts import learning_card, learning_charts
from teleop_ui.supervisor.instructions import Giver
from teleop_ui.supervisor.overview import Overview
from teleop_ui.words import Status, Tone

ACTIONS = {
    button.action: button
    for button in (
        Button("dismiss", "Dismiss"),
        Button(Action.PAUSE, "‖ Pause"),
        Button(Action.UNPAUSE, "▶ End the pause", tone="good"),
        Button("resume", "▶ Lift STOP ALL", tone="good"),
    )
}
FILTER = Field("filter", "Filter by name or state", summary.MAX_FILTER)


class SupervisorScreen:
    def __init__(self, view: Overview) -> None:
        self._view = view
        self._charted: object = None
        self._learning = learning_card(())

    def body(self, text: str, *, supervisor: bool = True, camera: Pane | None = None) -> Group:
        """All below the banner. `text` is the filter."""
        view = self._view
        events = tuple(summary.event_lines(view, private=supervisor))
        notes = row(
            "notes",
            _choices(view, text) if supervisor else None,
            card("events", "Faults and outcomes", Lines(events, "No outcomes or faults yet.")),
            share=8,
        )
        sights = row("sights", camera, map_pane(fleet.ground(view, text)), share=1)
        foot = row("foot", sights, self._charts() if supervisor else None, share=13)
        lists = _robots(view, text, supervisor), _requests(view, text, supervisor)
        team = card("team", "Operators", _team(view, supervisor), share=11)
        return row(
            "overview",
            column("left", *lists, share=2),
            column("right", _tiles(view), team, notes, foot, share=5),
        )

    def _charts(self) -> Group:
        view = self._view
        if self._charted != (of := (view.revision, [*map(words.label, view.roster.operators)])):
            self._charted, self._learning = of, learning_card(learning_charts(view))
        return replace(self._learning, share=2)


def obey(view: Overview, action: str, values: Sequence[str], status: Status, giver: Giver) -> None:
    """A button was pressed while the banner showed `status`."""
    match action, values:
        case "stop", [robot] if robot in view.roster.rovers:
            view.stop(robot, giver)
        case "release", [key]:
            fleet.release(view, key, giver)
        case "reassign", [request, operator]:
            view.reassign(request, operator, giver)
        case _:
            view.act(action, status, giver)


def _robots(view: Overview, text: str, supervisor: bool) -> Group:
    robot = text.strip()
    stop = Button("stop", "■ Stop", tone="bad", acts="press", aim=robot, values=(robot,))
    lines = Lines(
        tuple(fleet.rover_lines(view, text)),
        "No robot matches." if robot else "No robot has reported yet.",
        Button("release", "Release") if supervisor else None,
    )
    search = row("controls", FILTER, stop if supervisor and robot in view.roster.rovers else None)
    return card("robots", "Robots", search, lines, aside=fleet.tally(view, text), share=3)


def _requests(view: Overview, text: str, supervisor: bool) -> Group:
    lines = Lines(tuple(summary.request_lines(view, text)), "No request is open.")
    requests = tuple(Option(*each) for each in summary.reassignable(view).items())
    operators = tuple(Option(each.id, f"to {words.label(each)}") for each in view.roster.operators)
    controls = row(
        "controls",
        Menu("request", "Request", requests),
        Menu("operator", "Operator", operators),
        Button("reassign", "Reassign", takes=("request", "operator")),
    )
    shown = controls if supervisor and requests else None
    return card("requests", "Open requests", lines, shown, share=2)


def _choices(view: Overview, text: str) -> Group:
    lines = Lines(tuple(summary.choice_lines(view, text)), "Nobody has been asked yet.")
    return card("choices", "Who was chosen, and why", lines)


def _team(view: Overview, supervisor: bool) -> Table:
    team = summary.team_table(view, indicators=supervisor)
    most = None if supervisor else 2
    rows = tuple(cells[:most] for cells in team.rows)
    return Table(team.heads[:most], rows, "The mission has named no operator yet.")


def _tiles(view: Overview) -> Group:
    board, operators = view.board, view.roster.operators
    waiting = TicketState.QUEUED, TicketState.OFFERED
    waits_s = [board.stamp_s - t.request.stamp_s for t in board.tickets if t.state in waiting]
    free = [operator for operator in operators if operator.state == Availability.FREE]

    def tile(name: str, label: str, figure: str, tone: Tone = "plain") -> Group:
        parts = Text(label, share=1), Text(figure if view.connected else "-", "heading", "figure")
        return Group(name, "row", parts, 1, card=True, tone=tone if view.connected else "plain")

    return row(
        "tiles",
        tile("waiting", "Waiting for help", str(len(waits_s)), "warn" if waits_s else "plain"),
        tile("longest", "Longest wait", words.clock(max(waits_s, default=math.inf))),
        tile("free", "Operators free", f"{len(free)} of {len(operators)}"),
        tile("scored", "Recoveries scored", str(board.recoveries)),
    )
