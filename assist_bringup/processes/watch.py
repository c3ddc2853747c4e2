"""A run as lines for the terminal, and the moment when it is over."""

import math

from assist_common.mission.model import Mission
from assist_common.records import (
    SCORED_ENDINGS,
    Board,
    Decision,
    HelpRequest,
    Outcome,
    Plan,
    Ticket,
)
from assist_common.states import Ending, SubtaskStatus
from assist_common.terminal import printable

_ENDINGS: dict[str, str] = {
    Ending.DECLINED: "{who} declined",
    Ending.TIMEOUT: "{who} did not answer",
    Ending.LOST: "contact with {who} was lost",
    Ending.REVOKED: "the request was taken back from {who}",
    Ending.WITHDRAWN: "the rover withdrew its request",
    Ending.EXPIRED: "nobody took the request in time",
    Ending.PASSED: "{who} passed the request on",
    Ending.ON_SITE: "{who} says that someone must come on site",
    Ending.UNSCORED: "the rover did not score the work of {who}",
}


class Watch:
    """Each `hear_` method returns the lines to print. Repeated news gives none."""

    def __init__(self, mission: Mission, *, resumed: bool = False) -> None:
        """A watch that is `resumed` tells only what follows the first board that it hears."""
        self.mission = mission
        self._resumed = resumed
        self._since_s = math.inf if resumed else -math.inf
        self._decisions = self._outcomes = self._recoveries = 0
        self._counted = 0  # By the selector, which also saw those that an earlier watch told of.
        self._told: dict[str, str] = {}  # Each rover's latest request that was announced.
        self._notes: dict[str, str] = {}
        self._plans: dict[str, Plan] = {}

    @property
    def fault(self) -> str:
        """Why no rover can go on, once that is so."""
        plans = self._settled_plans()
        faults = [f"{plan.rover}: {plan.fault}" for plan in plans if plan.fault]
        return "" if self._enough() else printable("; ".join(faults))

    @property
    def over(self) -> bool:
        return self._enough() or bool(self._settled_plans())

    def hear_request(self, request: HelpRequest) -> list[str]:
        known = any(rover.id == request.rover for rover in self.mission.rovers)
        if not known or self._told.get(request.rover) == request.id:
            return []
        self._told[request.rover] = request.id
        text = f"FAILED {request.task_type} (difficulty {request.difficulty:g}): {request.reason}"
        return [_line(request.stamp_s, request.rover, text)]

    def hear_board(self, board: Board) -> list[str]:
        if self._since_s == math.inf or (self._resumed and board.stamp_s < self._since_s):
            self._since_s, self._recoveries = board.stamp_s, board.recoveries
        self._counted = board.recoveries if self._resumed else 0
        waiting = [ticket for ticket in board.tickets if ticket.note]
        lines = [
            _line(board.stamp_s, ticket.request.rover, f"queued: {ticket.note}")
            for ticket in waiting
            if self._is_news(ticket)
        ]
        self._notes = {ticket.request.id: ticket.note for ticket in waiting}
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
            wanted = f" of {self.mission.recoveries}" if self.mission.recoveries else ""
            text = (
                f"{outcome.ending.upper()} by {_who(outcome)}: score {outcome.score:.2f} in "
                f"{outcome.duration_s:.1f} s, reward {outcome.reward:.4f} "
                f"[{self._recoveries}{wanted}]"
            )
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
        return self._notes.get(ticket.request.id) != ticket.note

    def _enough(self) -> bool:
        return 0 < self.mission.recoveries <= max(self._recoveries, self._counted)

    def _settled_plans(self) -> list[Plan]:
        """Every rover's plan once all have ended, else none."""
        plans = [self._plans.get(rover.id, Plan()) for rover in self.mission.rovers]
        return plans if all(plan.finished or plan.fault for plan in plans) else []


def _who(entry: Decision | Outcome) -> str:
    return f"{entry.operator} (simulated)" if entry.simulated else entry.operator


def _line(time_s: float, rover: str, text: str) -> str:
    hours, seconds = divmod(int(time_s) % 86_400, 3600)
    return printable(f"{hours:02}:{seconds // 60:02}:{seconds % 60:02} {rover} {text:.700}")
