"""What supervisors and viewers are shown, gathered from the overview.

Only a supervisor sees physiology, or the reasons and estimates that rest on it.
"""

import math
from collections.abc import Callable, Hashable
from dataclasses import replace
from functools import partial
from typing import Any, TypeVar

from assist_common.records import Indicators
from assist_common.states import Availability, TicketState
from teleop_ui import words
from teleop_ui.supervisor import experimenter, fleet, summary
from teleop_ui.supervisor.overview import Overview
from teleop_ui.supervisor.summary import Cell, Table
from teleop_ui.web.banner import banner
from teleop_ui.words import Status

T = TypeVar("T")
LIFE_S = 0.25
CPU_SHARE = 0.1
MAX_KEPT_S = 5.0
_WAITING = (TicketState.QUEUED, TicketState.OFFERED)


class FleetView:
    """Pages share what is worked out. With a large fleet it is renewed less often, so that it
    takes no more than a share of the thread on which operators drive."""

    def __init__(self, overview: Overview, steady_s: Callable[[], float]) -> None:
        self._overview, self._steady_s = overview, steady_s
        self._kept: dict[Hashable, tuple[Any, float, float]] = {}  # With its time and its cost.
        self._charts: tuple[object, tuple[summary.Chart, ...]] = (None, ())

    def headline(self, *, supervisor: bool) -> Status:
        make = partial(summary.headline, self._overview, private=supervisor)
        status = self._shared(("headline", supervisor), make)
        return status if supervisor else replace(status, actions=())

    def view(self, text: str, *, supervisor: bool) -> tuple[dict[str, Any], Status | None]:
        """With the status of the one rover that the filter leaves."""
        common = self._shared(supervisor, lambda: self._common(supervisor=supervisor))
        filtered = self._shared(("filter", text), lambda: self._filtered(text))
        single = fleet.single(self._overview, text) if supervisor else None
        seen = {**common, **filtered, "single": single and banner(single, fleet.ACTIONS)}
        if supervisor:
            choices = partial(summary.choice_lines, self._overview, text)
            seen["choices"] = self._shared(("choices", text), lambda: tuple(choices()))
        return seen, single

    def _shared(self, key: Hashable, make: Callable[[], T]) -> T:
        now_s = self._steady_s()
        life_s = max(LIFE_S, sum(cost_s for _, _, cost_s in self._kept.values()) / CPU_SHARE)
        if key not in self._kept or now_s - self._kept[key][1] >= min(life_s, MAX_KEPT_S / 5):
            self._kept = {k: kept for k, kept in self._kept.items() if now_s - kept[1] < MAX_KEPT_S}
            self._kept[key] = make(), now_s, self._steady_s() - now_s
        value: T = self._kept[key][0]
        return value

    def _filtered(self, text: str) -> dict[str, Any]:
        view = self._overview
        return {
            "tally": fleet.tally(view, text),
            "robots": tuple(fleet.rover_lines(view, text)),
            "requests": tuple(summary.request_lines(view, text)),
            "ground": fleet.ground(view, text),
        }

    def _common(self, *, supervisor: bool) -> dict[str, Any]:
        view = self._overview
        team = summary.team_table(view, indicators=supervisor)
        common = {
            "tiles": _tiles(view),
            "events": tuple(summary.event_lines(view, private=supervisor)),
        }
        if not supervisor:
            return {**common, "team": Table(team.heads[:2], tuple(row[:2] for row in team.rows))}
        if self._charts[0] != (of := (view.revision, [*map(words.label, view.roster.operators)])):
            self._charts = of, summary.learning_charts(view)
        requests, operators = summary.reassignments(view)
        return {
            **common,
            "team": team,
            "study": experimenter.study_view(view),
            "charts": self._charts[1],
            "reassignable": {"request": [*requests.items()], "operator": [*operators.items()]},
        }


def _tiles(view: Overview) -> tuple[Cell, ...]:
    board, operators = view.board, view.roster.operators
    waits_s = [board.stamp_s - t.request.stamp_s for t in board.tickets if t.state in _WAITING]
    free = sum(operator.state == Availability.FREE for operator in operators)
    tiles = (
        Cell(str(len(waits_s)), "Waiting for help", "warn" if waits_s else "plain"),
        Cell(words.clock(max(waits_s, default=math.inf)), "Longest wait"),
        Cell(f"{free} of {len(operators)}", "Operators free"),
        Cell(str(board.recoveries), "Recoveries scored"),
    )
    return tiles if view.connected else tuple(Cell("-", tile.below) for tile in tiles)


def state_of(view: Overview, name: str, role: str) -> dict[str, Any]:
    """The answer of /api/state. Its keys are public."""
    return {
        "you": {"name": name, "role": role},
        "connected": view.connected,
        "robots": [
            {"id": row.rover, "state": row.state, "stopped": view.safety.held(row.rover)}
            for row in fleet.rows(view)
        ],
        "requests": [
            {
                "id": ticket.request.id,
                "robot": ticket.request.rover,
                "task_type": ticket.request.task_type,
                "reason": ticket.request.reason,
                "state": ticket.state,
                "operator": ticket.operator,
            }
            for ticket in view.board.tickets
        ],
        "operators": [
            {
                "id": each.id,
                "name": each.name,
                "simulated": each.simulated,
                "state": each.state,
                **({"indicators": _readings(view, each.id)} if role == "supervisor" else {}),
            }
            for each in view.roster.operators
        ],
    }


def _readings(view: Overview, operator: str) -> dict[str, float]:
    """Those that are neither missing nor stale."""
    latest, silence_s = view.indicators.get(operator), view.silence_s(Indicators, operator)
    return {
        each.name: each.value
        for each in (latest.indicators if latest else ())
        if not each.missing and each.age_s + silence_s <= summary.STALE_S
    }
