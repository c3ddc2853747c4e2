"""What a person must be told: a robot that is silent, held or unserved, or a service that fails."""

from collections import deque
from collections.abc import Callable
from dataclasses import replace

from assist_common.mission.escalation import EscalationSettings
from assist_common.mission.model import Mission
from assist_common.records import Board, Outcome, Safety, Stop, Stops
from assist_common.states import Cause, Ending, TicketState
from assist_server.alerts.events import Event, Kind, Memory, Wait

MAX_UNSENT = 1000
NEWS_S = 3600.0  # The selector repeats old outcomes to a listener that is new.
SHOWN_S = 600.0
SELECTOR_S = 5.0
PROCESS_S = 10.0  # A process that is started again is back sooner.
START_S = 30.0  # For the first sign of life.
_STALL_S = 2.0
_INERT = str.maketrans("<>@", "   ")  # A chat would obey them.


class Escalator:
    """An alert is sent once as it begins, and ends only on fresh word that all is well."""

    def __init__(self, mission: Mission, memory: Memory, steady_s: Callable[[], float]) -> None:
        self.mission = mission
        self.unsent = deque(memory.unsent, MAX_UNSENT)
        self._steady_s = steady_s
        self._outcomes = memory.outcomes
        self._waits = {(wait.rover, wait.request_id): wait for wait in memory.waits}
        self._told = dict(memory.told)
        self._overdue: dict[str, Event] = {}
        self._expired: dict[str, Event] = {}
        self._lasting: dict[str, Event] = {}
        self._stops: Stops | None = None
        self._last_outcomes: dict[str, Outcome] = {}
        self._asking: set[str] = set()
        self._alive_s: dict[str, float] = {}  # These two are by the alert's name.
        self._awaited_s: dict[str, float] = {}
        self._now_s = 0.0
        self._ticked_s = self._woken_s = steady_s()

    @property
    def settings(self) -> EscalationSettings:
        return self.mission.escalation or EscalationSettings()

    @property
    def memory(self) -> Memory:
        return Memory(
            outcomes=self._outcomes,
            waits=tuple(self._waits.values()),
            told=dict(self._told),
            unsent=tuple(self.unsent),
        )

    @property
    def alerts(self) -> dict[str, Event]:
        """What the supervisor should see now, by name."""
        expired = {
            _name(Kind.EXPIRED, robot): event
            for robot, event in self._expired.items()
            if abs(self._now_s - event.time_s) < SHOWN_S
        }
        return self._overdue | expired | self._lasting

    def hear_board(self, board: Board) -> None:
        self._now_s = board.stamp_s
        self._alive_s[Kind.SELECTOR_DOWN] = self._steady_s()
        self._asking = {ticket.request.rover for ticket in board.tickets}
        frozen = "the journal cannot be written, so every robot is stopped"
        self._set(Event(event=Kind.JOURNAL_UNWRITABLE, text=frozen), board.frozen)
        damage = Event(event=Kind.JOURNAL_DAMAGED, text=f"the journal was damaged: {board.damage}")
        self._set(damage, bool(board.damage), case=board.damage)
        self._follow_waits(board)

    def hear_outcome(self, outcome: Outcome, now_s: float) -> None:
        self._last_outcomes[outcome.rover] = outcome
        if outcome.id <= self._outcomes:
            return
        self._outcomes = outcome.id
        if outcome.ending == Ending.EXPIRED and now_s - outcome.stamp_s < NEWS_S:
            event = _about(outcome, Kind.EXPIRED, "got no help before its request expired")
            self._expired[outcome.rover] = event = self._complete(event, outcome.stamp_s)
            self._send(event)

    def hear_stops(self, stops: Stops) -> None:
        self._stops = stops

    def hear_safety(self, safety: Safety) -> None:
        """A robot with no odometry has nothing to say while it is stopped or waits for help."""
        excused = not safety.has_odometry and (safety.stops or safety.rover in self._asking)
        if safety.silent_s >= 0:
            silent_s = 0.0 if excused else safety.silent_s
            self._alive_s[_name(Kind.SILENT, safety.rover)] = self._steady_s() - silent_s

    def tick(self, now_s: float, *, disk: str = "", trouble: str = "") -> None:
        """Call this several times a second. The texts say what is wrong with disk and processes."""
        self._now_s, steady_s = now_s, self._steady_s()
        if steady_s - self._ticked_s > _STALL_S:
            self._woken_s = steady_s
        self._ticked_s = steady_s
        if not trouble:
            self._alive_s[Kind.PROCESS_DOWN] = steady_s
        self._set(Event(event=Kind.DISK_FULL, text=disk), bool(disk))
        self._follow_stops()
        if steady_s - self._woken_s < _STALL_S:  # We were the ones who did not listen.
            return
        down = "the selector is down, so no robot gets help"
        self._expect(Event(event=Kind.SELECTOR_DOWN, text=down), SELECTOR_S)
        self._expect(Event(event=Kind.PROCESS_DOWN, text=trouble), PROCESS_S)
        for robot in self.mission.rovers:
            silent = Event(event=Kind.SILENT, rover=robot.id, text="is silent")
            if robot.external or _name(Kind.SILENT, robot.id) in self._alive_s:
                self._expect(silent, self.settings.silent_s)

    def reload(self, mission: Mission) -> None:
        for robot in {r.id for r in self.mission.rovers} - {r.id for r in mission.rovers}:
            for known in (self._lasting, self._told, self._alive_s, self._awaited_s):
                for kind in Kind:
                    known.pop(_name(kind, robot), None)
        self.mission = mission

    def _follow_waits(self, board: Board) -> None:
        """A wait runs from when a request was first on the board, whatever its own stamp says."""
        before, self._waits, self._overdue = self._waits, {}, {}
        for ticket in board.tickets:
            request = ticket.request
            key = request.rover, request.id
            new = Wait(rover=request.rover, request_id=request.id, since_s=board.stamp_s)
            wait = before.get(key, new)
            if wait.since_s > board.stamp_s:  # The mission clock went back.
                wait = replace(wait, since_s=board.stamp_s)
            waited_s = board.stamp_s - wait.since_s
            unserved = ticket.state in (TicketState.QUEUED, TicketState.OFFERED)
            if unserved and waited_s >= self.settings.after_s:
                event = Event(
                    event=Kind.WAITING,
                    text=f"has waited {waited_s:.0f} s for help",
                    rover=request.rover,
                    request_id=request.id,
                    task_type=request.task_type,
                    reason=request.reason[:300],
                )
                event = self._complete(event, board.stamp_s)
                shown = f"{event.text}: {ticket.note}".removesuffix(": ")
                self._overdue[request.rover] = replace(event, text=shown)
                if not wait.told:
                    self._send(event)
                    wait = replace(wait, told=True)
            self._waits[key] = wait

    def _follow_stops(self) -> None:
        """Whoever pressed a stop knows of it. Any other stop waits for a person who does not."""
        if self._stops is None:
            return
        held = {
            _name(event.event, stop.rover): (event, f"{stop.origin} {stop.number}")
            for stop in self._stops.stops
            if (event := self._held_by(stop))
        }
        for name in self._told.keys() - held.keys():
            if name.rpartition(" ")[2] in (Kind.HELD, Kind.ON_SITE):
                self._end(name)
        for event, case in held.values():
            self._set(event, True, case=case)

    def _held_by(self, stop: Stop) -> Event | None:
        outcome = self._last_outcomes.get(stop.rover, Outcome(rover=stop.rover))
        if stop.cause == Cause.ON_SITE:
            text = f"needs someone on site: {stop.reason.translate(_INERT)}".removesuffix(": ")
            event = _about(outcome, Kind.ON_SITE, text)
            return replace(event, operator=stop.owner, reason=stop.reason)
        if stop.cause == Cause.EXPIRED:
            return _about(outcome, Kind.HELD, "is held until it is released: its request expired")
        if stop.cause == Cause.LOST:
            text = "is held until it is released: stored stops were lost"
            text = text if stop.rover else f"every robot {text}"
            return Event(event=Kind.HELD, rover=stop.rover, text=text, reason=stop.reason)
        return None

    def _expect(self, event: Event, limit_s: float) -> None:
        """Raise the alert unless there has been a sign of life within the limit."""
        name, steady_s = _name(event.event, event.rover), self._steady_s()
        if name in self._alive_s:
            self._set(event, steady_s - self._alive_s[name] > limit_s)
        elif steady_s - self._awaited_s.setdefault(name, steady_s) > max(limit_s, START_S):
            self._set(event, True)

    def _set(self, event: Event, holds: bool, case: str = "") -> None:
        name = _name(event.event, event.rover)
        if not holds:
            self._end(name)
            return
        self._lasting[name] = event = self._complete(event, self._now_s)
        if self._told.get(name) != case:
            self._told[name] = case
            self._send(event)

    def _end(self, name: str) -> None:
        self._lasting.pop(name, None)
        self._told.pop(name, None)

    def _complete(self, event: Event, time_s: float) -> Event:
        simulated = any(each.id == event.rover for each in self.mission.simulated_rovers)
        who = f"{event.rover} (simulated)" if simulated else event.rover
        return replace(
            event,
            event=str(event.event),
            text=f"{who} {event.text}".lstrip(),
            time_s=time_s,
            mission=self.mission.name,
            simulated=simulated,
        )

    def _send(self, event: Event) -> None:
        if self.settings.webhook:
            self.unsent.append(event)


def _name(kind: str, robot: str) -> str:
    return f"{robot} {kind}".lstrip()


def _about(outcome: Outcome, kind: Kind, text: str) -> Event:
    return Event(
        event=kind,
        text=text,
        rover=outcome.rover,
        request_id=outcome.request_id,
        task_type=outcome.task_type,
    )
