"""The supervisor's screen: which parts are shown, in what order, and what its buttons do.

A viewer gets no buttons, no physiology, and none of the reasons and estimates that rest on it.
An operator who may take control gets only the list of robots.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

from assist_common.records import Instruction
from assist_common.request_key import RequestKey
from assist_common.states import MEMORY_ACTIONS, Action, Availability, TicketState
from teleop_ui import words
from teleop_ui.screen.pane import Pane
from teleop_ui.screen.parts import (
    Button,
    Field,
    Group,
    Lines,
    Menu,
    Option,
    Text,
    card,
    column,
    row,
)
from teleop_ui.sites import Fence
from teleop_ui.supervisor import apprentice, fleet, memory, summary
from teleop_ui.supervisor.charts import learning_card, learning_charts
from teleop_ui.supervisor.fleet_map import fleet_map
from teleop_ui.supervisor.instructions import Giver
from teleop_ui.supervisor.overview import Overview
from teleop_ui.supervisor.team import team_table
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
REASON = Field("reason", "Why does it need a person?", 500)
TAKING = ("take_control", "ask_operator")


@dataclass(frozen=True, kw_only=True)
class Viewing:
    """Who looks at the screen, and what they have chosen on it."""

    filter: str = ""
    site: str = ""
    picked: tuple[float, ...] = ()  # Their last click on the map.
    role: str = "supervisor"
    seated: bool = False  # They are one of the operators.
    enrols: bool = False  # They can add and revoke robots here.

    @property
    def supervises(self) -> bool:
        return self.role == "supervisor"


class SupervisorScreen:
    def __init__(self) -> None:
        self._charted: object = None
        self._learning: Group | None = None

    def body(self, view: Overview, viewing: Viewing, camera: Pane | None = None) -> Group:
        """All below the banner."""
        sites = tuple(Option(site.id, words.site(site)) for site in view.roster.sites)
        if any(site.id == viewing.site for site in sites):
            view = view.within(Fence((viewing.site,)))
        listing, text, supervisor = (
            fleet.Listing(view, viewing.filter),
            viewing.filter,
            viewing.supervises,
        )
        robots = _robots(view, viewing, listing, sites)
        if viewing.role == "operator":
            return row("robots_only", robots)
        notes = row(
            "notes",
            _events(view, supervisor),
            _choices(view, text) if supervisor else None,
            share=9,
        )
        remembered = memory.memory_card(view, text.strip(), viewing.picked, supervisor=supervisor)
        ground = fleet_map(view, listing.robots, picking=supervisor and remembered is not None)
        sights = row("sights", camera, ground, share=1)
        foot = row("foot", sights, self._charts(view) if supervisor else None, share=14)
        team = card("team", "Operators", team_table(view, private=supervisor), share=9)
        return row(
            "overview",
            column("left", robots, remembered, _requests(view, text, supervisor), share=2),
            column("right", _tiles(view, listing.working), team, notes, foot, share=5),
        )

    def _charts(self, view: Overview) -> Group | None:
        team = [*map(words.label, view.roster.operators)]
        if self._charted != (of := (view.revision, view.fence.sites, team)):
            self._charted, charts = of, learning_charts(view)
            self._learning = replace(learning_card(charts), share=2) if charts else None
        return self._learning


def obey(view: Overview, action: str, values: Sequence[str], status: Status, giver: Giver) -> None:
    """A button was pressed while the banner showed `status`."""
    match action, values:
        case "stop", [robot] if robot in view.roster.rovers:
            view.stop(robot, giver)
        case "release", [key]:
            fleet.release(view, key, giver)
        case "reassign", [request, operator]:
            robot, _, name = request.partition(" ")
            view.reassign(RequestKey(robot, name), operator, giver)
        case "acknowledge", [key]:
            event, _, robot = key.partition(" ")
            view.instruct(Instruction(action=action, rover=robot, request_id=event), giver)
        case "take_control" | "ask_operator", [robot, reason]:
            _take_control(view, robot, reason, giver, oneself=action == "take_control")
        case Action.ALLOW_APPRENTICE | Action.FORBID_APPRENTICE, [robot, task_type]:
            view.instruct(Instruction(action=action, rover=robot, task_type=task_type), giver)
        case "give_back", [robot]:
            view.instruct(Instruction(action=Action.GIVE_BACK, rover=robot), giver)
        case _ if action in MEMORY_ACTIONS:
            memory.edit(view, action, values, giver)
        case _:
            view.act(action, status, giver)


def _take_control(view: Overview, robot: str, reason: str, giver: Giver, *, oneself: bool) -> None:
    if oneself and not giver.seat:
        giver.tell("You are not one of the mission's operators, so ask one of them.")
        return
    order = Instruction(action=Action.TAKE_CONTROL, rover=robot, reason=reason[: REASON.most])
    view.instruct(replace(order, operator=giver.seat if oneself else ""), giver)


def _robots(
    view: Overview, viewing: Viewing, listing: fleet.Listing, sites: tuple[Option, ...]
) -> Group:
    robot, supervisor = viewing.filter.strip(), viewing.supervises
    chosen = robot in view.roster.rovers
    stop = Button("stop", "■ Stop", tone="bad", acts="press", aim=robot, values=(robot,))
    lines = Lines(
        tuple(listing.lines()),
        "No robot matches." if robot else "No robot has joined yet.",
        Button("release", "Release") if supervisor else None,
    )
    head = row(
        "sites",
        Menu("site", "Site", sites, "All sites") if sites[1:] else None,
        Button("add_robot", "Add a robot…") if viewing.enrols else None,
    )
    return card(
        "robots",
        "Robots",
        head if head.parts else None,
        row("controls", FILTER, stop if supervisor and chosen else None),
        _taking(view, viewing, robot) if chosen and viewing.role != "viewer" else None,
        apprentice.leave(view.roster, robot) if chosen and supervisor else None,
        lines,
        _revoking(robot) if chosen and viewing.enrols and view.robots[robot].remote else None,
        aside=listing.tally,
        share=3,
    )


def _taking(view: Overview, viewing: Viewing, robot: str) -> Group | None:
    """A robot that has asked is in the list of requests instead."""
    tickets = [ticket for ticket in view.board.tickets if ticket.request.rover == robot]
    if view.recorded or not view.connected or any(not t.request.opened_by for t in tickets):
        return None
    if tickets:
        back = Button("give_back", "Give it back to autonomy", values=(robot,))
        return row("giving", back) if viewing.supervises else None
    take = Button("take_control", "Take control", tone="info", values=(robot,), reads=("reason",))
    ask = replace(take, action="ask_operator", text="Ask an operator", tone="plain")
    buttons = row("buttons", take if viewing.seated else None, ask)
    return column("taking", replace(REASON, about=robot), buttons)


def _revoking(robot: str) -> Group:
    return row("revoking", Button("revoke_robot", f"Revoke {robot}…", values=(robot,)))


def _requests(view: Overview, text: str, supervisor: bool) -> Group:
    lines = Lines(tuple(summary.request_lines(view, text)), "No request is open.")
    requests = tuple(
        Option(" ".join(key), label) for key, label in summary.reassignable(view).items()
    )
    operators = tuple(Option(each.id, f"to {words.label(each)}") for each in view.roster.operators)
    controls = row(
        "controls",
        Menu("request", "Request", requests),
        Menu("operator", "Operator", operators),
        Button("reassign", "Reassign", takes=("request", "operator")),
    )
    shown = controls if supervisor and requests else None
    return card("requests", "Open requests", lines, shown, share=2)


def _events(view: Overview, supervisor: bool) -> Group:
    lines = tuple(summary.event_lines(view, private=supervisor))
    button = Button("acknowledge", "Acknowledge") if supervisor else None
    return card("events", "Alerts and outcomes", Lines(lines, "Nothing has happened yet.", button))


def _choices(view: Overview, text: str) -> Group:
    lines = Lines(tuple(summary.choice_lines(view, text)), "Nobody has been asked yet.")
    return card("choices", "Who was chosen, and why", lines)


def _tiles(view: Overview, working: int) -> Group:
    board, operators, robots = view.board, view.roster.operators, view.roster.rovers
    waiting = TicketState.QUEUED, TicketState.OFFERED
    waits_s = [board.stamp_s - t.request.stamp_s for t in board.tickets if t.state in waiting]
    free = [operator for operator in operators if operator.state == Availability.FREE]

    def tile(name: str, label: str, figure: str, tone: Tone = "plain") -> Group:
        parts = Text(label, share=1), Text(figure if view.connected else "-", "heading", "figure")
        return Group(name, "row", parts, 1, card=True, tone=tone if view.connected else "plain")

    return row(
        "tiles",
        tile("working", "At work", f"{working:,} of {len(robots):,}"),
        tile("waiting", "Waiting for help", str(len(waits_s)), "warn" if waits_s else "plain"),
        tile("longest", "Longest wait", words.clock(max(waits_s, default=math.inf))),
        tile("free", "Operators free", f"{len(free)} of {len(operators)}"),
    )
