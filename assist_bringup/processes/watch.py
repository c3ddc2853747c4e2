"""A run as lines for the terminal, and the moment when it is over."""

import math
import shlex
from collections import deque
from collections.abc import Iterator
from pathlib import Path

from assist_common.mission.apprentice import APPRENTICE
from assist_common.mission.model import Mission
from assist_common.records import (
    SCORED_ENDINGS,
    Board,
    Decision,
    HelpRequest,
    Outcome,
    Plan,
    Stop,
    Stops,
    Ticket,
)
from assist_common.request_key import RequestKey, key_of
from assist_common.states import QUESTION_KINDS, Cause, Ending, SubtaskStatus
from assist_common.stops.rules import holds
from assist_common.terminal import printable
from teleop_ui.supervisor.results import results

MAX_SCORED = 1000
UNATTENDED_S = 20.0  # On the machine's clock: time enough for `assist release`.
_ENDINGS: dict[str, str] = {
    Ending.DECLINED: "{who} declined",
    Ending.TIMEOUT: "{who} did not answer",
    Ending.LOST: "contact with {who} was lost",
    Ending.REVOKED: "the request was taken back from {who}",
    Ending.WITHDRAWN: "the robot withdrew its request",
    Ending.EXPIRED: "nobody took the request in time",
    Ending.PASSED: "{who} passed the request on",
    Ending.ON_SITE: "{who} says that someone must come on site",
    Ending.UNSCORED: "the robot did not score the work of {who}",
}


class Watch:
    """Each `hear_` method returns the lines to print. Repeated news gives none."""

    def __init__(self, mission: Mission, folder: Path, *, resumed: bool = False) -> None:
        """A watch that is `resumed` tells only what follows the first board that it hears."""
        self.mission = mission
        self._folder = shlex.quote(str(folder))
        self._resumed = resumed
        self._since_s = math.inf if resumed else -math.inf
        self._decisions = self._outcomes = self._recoveries = 0
        self._counted = 0  # By the selector, which also saw those that an earlier watch told of.
        self._told: dict[str, str] = {}  # Each robot's latest request that was announced.
        self._notes: dict[RequestKey, str] = {}
        self._plans: dict[str, Plan] = {}
        self._stops: tuple[Stop, ...] = ()
        self._scored: deque[Outcome] = deque(maxlen=MAX_SCORED)
        self._stuck_s = math.inf
        self._given_up = False
        self._board_s = 0.0  # Stands in for the stamp that a request may lack.

    @property
    def fault(self) -> str:
        """Why no robot can go on, once that is so."""
        ends = self._ends() if self.over else {}
        faults = [f"{robot}: {fault}" for robot, fault in ends.items() if fault]
        return "" if self._enough() else printable("; ".join(faults))

    @property
    def over(self) -> bool:
        plans = [self._plans.get(rover.id, Plan()) for rover in self.mission.rovers]
        settled = all(plan.finished or plan.fault for plan in plans)
        return self._enough() or settled or self._given_up

    def results(self) -> Iterator[str]:
        """Of each person who helped, as their window closes with the run."""
        for person in dict.fromkeys(each.operator for each in self._scored if not each.simulated):
            table = results(self._scored, person)
            yield f"The results of {person}, as score and time:"
            for cells in (table.heads, *([cell.text for cell in row] for row in table.rows)):
                yield printable("  " + "".join(f"{text:22}" for text in cells).rstrip())

    def look(self, steady_s: float, *, attended: bool) -> list[str]:
        """Give up on a run in which only a release could help, if no panel is there to give it."""
        if attended or self.over or len(self._ends()) < len(self.mission.rovers):
            self._stuck_s = math.inf
        elif self._stuck_s == math.inf:
            self._stuck_s = steady_s
            return [f"No robot can go on. Release one within {UNATTENDED_S:g} s, or the run ends."]
        self._given_up |= steady_s - self._stuck_s >= UNATTENDED_S
        return []

    def hear_stops(self, stops: Stops) -> list[str]:
        before, self._stops = self._stops, stops.stops
        lines = []
        for stop in (stop for stop in stops.stops if stop not in before):
            cure = " ".join(filter(None, ["assist release", stop.rover, "--state", self._folder]))
            text = f"HELD: {_why(stop)}. To release it: {cure}"
            lines.append(_line(stop.stamp_s, stop.rover or "every robot", text))
        robots = {stop.rover for stop in before} - {stop.rover for stop in stops.stops}
        return lines + [_line(stops.stamp_s, r or "STOP ALL", "released") for r in sorted(robots)]

    def hear_request(self, request: HelpRequest) -> list[str]:
        known = any(rover.id == request.rover for rover in self.mission.rovers)
        if not known or self._told.get(request.rover) == request.id:
            return []
        self._told[request.rover] = request.id
        verb = "ASKS about" if request.kind in QUESTION_KINDS else "FAILED"
        text = f"{verb} {request.task_type} (difficulty {request.difficulty:g}): {request.reason}"
        return [_line(request.stamp_s or self._board_s, request.rover, text.removesuffix(": "))]

    def hear_board(self, board: Board) -> list[str]:
        self._board_s = board.stamp_s
        if self._since_s == math.inf or (self._resumed and board.stamp_s < self._since_s):
            self._since_s, self._recoveries = board.stamp_s, board.recoveries
        self._counted = board.recoveries if self._resumed else 0
        waiting = [ticket for ticket in board.tickets if ticket.note]
        lines = [
            _line(board.stamp_s, ticket.request.rover, f"queued: {ticket.note}")
            for ticket in waiting
            if self._is_news(ticket)
        ]
        self._notes = {key_of(ticket.request): ticket.note for ticket in waiting}
        return lines

    def hear_decision(self, decision: Decision) -> list[str]:
        if decision.id <= self._decisions or decision.stamp_s <= self._since_s:
            return []
        self._decisions = decision.id
        chance = next(c.probability for c in decision.candidates if c.operator == decision.operator)
        text = f"asks {_who(decision)}, chance {chance:.0%}: {decision.why}"
        return [_line(decision.stamp_s, decision.rover, text)]

    def hear_outcome(self, outcome: Outcome) -> list[str]:
        if outcome.id <= self._outcomes or outcome.stamp_s <= self._since_s:
            return []
        self._outcomes = outcome.id
        if outcome.ending in SCORED_ENDINGS:
            self._recoveries += 1
            self._scored.append(outcome)
            wanted = f" of {self.mission.recoveries}" if self.mission.recoveries else ""
            text = (
                f"{outcome.ending.upper()} by {_who(outcome)}: score {outcome.score:.2f} in "
                f"{outcome.duration_s:.1f} s, reward {outcome.reward:.4f} "
                f"[{self._recoveries}{wanted}]"
            )
        elif (outcome.ending, outcome.operator) == (Ending.UNSCORED, APPRENTICE):
            text = "the robot followed the apprentice's path to its end, and tries again"
        else:
            text = _ENDINGS.get(outcome.ending, "ended").format(who=_who(outcome))
        return [_line(outcome.stamp_s, outcome.rover, text)]

    def hear_plan(self, plan: Plan) -> list[str]:
        before = self._plans.get(plan.rover, Plan())
        self._plans[plan.rover] = plan
        statuses = {subtask.id: subtask.status for subtask in before.subtasks}
        texts = [
            f"{subtask.status}: {subtask.name or subtask.task_type}"
            for subtask in plan.subtasks
            if subtask.status in (SubtaskStatus.DONE, SubtaskStatus.ABANDONED)
            and statuses.get(subtask.id, subtask.status) != subtask.status
        ]
        if not before.rover:
            texts.append("ready")
        if plan.fault != before.fault:
            texts.append(f"cannot go on: {plan.fault}")
        elif plan.finished and not before.finished:
            texts.append("has finished the mission")
        return [_line(plan.stamp_s, plan.rover, text) for text in texts]

    def _is_news(self, ticket: Ticket) -> bool:
        return self._notes.get(key_of(ticket.request)) != ticket.note

    def _enough(self) -> bool:
        return 0 < self.mission.recoveries <= max(self._recoveries, self._counted)

    def _ends(self) -> dict[str, str]:
        """The robots that will do no more by themselves, each with its fault, if it has one.

        Whoever pressed a stop may release it, and a run of real robots with no count has no end.
        """
        ends = {}
        unasked = [stop for stop in self._stops if stop.cause != Cause.PRESSED]
        for rover in self.mission.rovers:
            plan = self._plans.get(rover.id, Plan())
            stop = next((stop for stop in unasked if holds(stop, rover.id)), None)
            if plan.finished or plan.fault:
                ends[rover.id] = plan.fault
            elif stop and (self.mission.recoveries or not rover.external):
                ends[rover.id] = f"held, and nobody released it ({_why(stop)})"
        return ends


def _why(stop: Stop) -> str:
    who = stop.owner or "a program"
    causes: dict[str, str] = {
        Cause.PRESSED: f"stopped by {who}",
        Cause.ON_SITE: f"{who} called for someone on site",
    }
    return ": ".join(filter(None, [causes.get(stop.cause), stop.reason[:300].rstrip(".")]))


def _who(entry: Decision | Outcome) -> str:
    return f"{entry.operator} (simulated)" if entry.simulated else entry.operator


def _line(time_s: float, rover: str, text: str) -> str:
    hours, seconds = divmod(int(time_s) % 86_400, 3600)
    return printable(f"{hours:02}:{seconds // 60:02}:{seconds % 60:02} {rover} {text:.700}")
