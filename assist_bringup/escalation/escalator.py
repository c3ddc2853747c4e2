"""Which requests have gone too long without help."""

import math
import uuid
from collections import deque
from dataclasses import dataclass, field, replace
from typing import Literal

from assist_common.mission.model import Mission
from assist_common.records import Board, HelpRequest, Outcome
from assist_common.states import Ending, TicketState

MAX_UNSENT = 1000
NEWS_S = 3600.0  # The selector repeats old outcomes to a listener that is new.
SHOWN_S = 600.0
WAITING, ON_SITE = "waiting", "on_site"
_ENDINGS: dict[str, str] = {
    Ending.EXPIRED: "got no help before its request expired",
    ON_SITE: "needs someone on site",
}


@dataclass(frozen=True, kw_only=True)
class Event:
    """What a webhook is sent. `text` holds none of a robot's own words, which a chat might obey."""

    version: Literal[1] = 1
    id: str = field(default_factory=lambda: uuid.uuid4().hex)
    event: str
    text: str
    time_s: float
    mission: str
    simulated: bool
    rover: str
    request_id: str
    task_type: str
    reason: str = ""


@dataclass(frozen=True, kw_only=True)
class Wait:
    rover: str
    request_id: str
    since_s: float
    told: bool = False


@dataclass(frozen=True, kw_only=True)
class Memory:
    """What must outlive the process, so that nothing is told twice or never."""

    version: Literal[1] = 1
    outcomes: int = 0
    waits: tuple[Wait, ...] = ()
    unsent: tuple[Event, ...] = ()


class Escalator:
    """A wait runs from when a request was first on the board, whatever its robot's clock says."""

    def __init__(self, mission: Mission, memory: Memory) -> None:
        self.mission = mission
        self.unsent = deque(memory.unsent, MAX_UNSENT)
        self._outcomes = memory.outcomes
        self._waits = {(wait.rover, wait.request_id): wait for wait in memory.waits}
        self._overdue: dict[str, str] = {}
        self._ended: dict[str, Event] = {}

    @property
    def memory(self) -> Memory:
        waits = tuple(self._waits.values())
        return Memory(outcomes=self._outcomes, waits=waits, unsent=tuple(self.unsent))

    def alerts(self, now_s: float) -> dict[str, str]:
        """What the supervisor should see now, by name."""
        self._ended = {n: e for n, e in self._ended.items() if abs(now_s - e.time_s) < SHOWN_S}
        return self._overdue | {name: event.text for name, event in self._ended.items()}

    def hear_board(self, board: Board) -> None:
        before, self._waits, self._overdue = self._waits, {}, {}
        after_s = self.mission.escalation.after_s if self.mission.escalation else math.inf
        for ticket in board.tickets:
            request = ticket.request
            key = request.rover, request.id
            new = Wait(rover=request.rover, request_id=request.id, since_s=board.stamp_s)
            wait = before.get(key, new)
            if wait.since_s > board.stamp_s:  # The mission clock went back.
                wait = replace(wait, since_s=board.stamp_s)
            waited_s = board.stamp_s - wait.since_s
            if waited_s >= after_s and ticket.state in (TicketState.QUEUED, TicketState.OFFERED):
                text = self._text(request.rover, f"has waited {waited_s:.0f} s for help")
                self._overdue[request.rover] = f"{text}: {ticket.note}".removesuffix(": ")
                if not wait.told:
                    self._raise(WAITING, text, board.stamp_s, request)
                    wait = replace(wait, told=True)
            self._waits[key] = wait

    def hear_outcome(self, outcome: Outcome, now_s: float) -> None:
        if outcome.id <= self._outcomes:
            return
        self._outcomes = outcome.id
        if outcome.ending in _ENDINGS and now_s - outcome.stamp_s < NEWS_S:
            request = HelpRequest(
                id=outcome.request_id, rover=outcome.rover, task_type=outcome.task_type
            )
            text = self._text(outcome.rover, _ENDINGS[outcome.ending])
            event = self._raise(outcome.ending, text, outcome.stamp_s, request)
            self._ended[f"{outcome.rover} {outcome.ending}"] = event

    def _is_simulated(self, rover: str) -> bool:
        return any(each.id == rover for each in self.mission.simulated_rovers)

    def _text(self, rover: str, what: str) -> str:
        return f"{rover} (simulated) {what}" if self._is_simulated(rover) else f"{rover} {what}"

    def _raise(self, kind: str, text: str, time_s: float, request: HelpRequest) -> Event:
        event = Event(
            event=str(kind),
            text=text,
            time_s=time_s,
            mission=self.mission.name,
            simulated=self._is_simulated(request.rover),
            rover=request.rover,
            request_id=request.id,
            task_type=request.task_type,
            reason=request.reason[:300],
        )
        if self.mission.escalation and self.mission.escalation.webhook:
            self.unsent.append(event)
        return event
