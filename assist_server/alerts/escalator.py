"""What a person must be told: a robot that is silent, held or unserved, or a service that fails."""

import math
from collections import defaultdict, deque
from collections.abc import Callable
from dataclasses import replace

from assist_common.errors import RefusedError
from assist_common.mission.escalation import EscalationSettings
from assist_common.mission.model import Mission
from assist_common.records import Board, HelpRequest, Links, Outcome, Safety, Stop, Stops
from assist_common.sensors import Battery
from assist_common.states import Cause, Ending, TicketState
from assist_server.alerts.events import INERT, Event, Kind, Memory, Wait
from assist_server.period import is_date, show_time

MAX_UNSENT = 5000
NEWS_S = 3600.0  # The selector repeats old outcomes to a listener that is new.
RECHARGED = 0.05  # Above the limit, as a level wavers with the load.
SELECTOR_S = 5.0
PROCESS_S = 10.0  # A process that is started again is back sooner.
START_S = 30.0  # For the first sign of life.
_STALL_S = 2.0
_LOOK_S = 1.0  # Between looks at every robot.


class Escalator:
    """An alert is sent once as it begins, and ends only on fresh word that all is well.

    `console` is the address of the browser's console, if it is known.
    """

    def __init__(
        self, mission: Mission, memory: Memory, steady_s: Callable[[], float], console: str = ""
    ) -> None:
        self.mission = mission
        self.unsent = deque(memory.unsent, MAX_UNSENT)
        self.notices = [deque(each, MAX_UNSENT) for each in memory.notices]
        self.acknowledged = dict(memory.acknowledged)
        self._console = console
        self._steady_s = steady_s
        self._outcomes = memory.outcomes
        self._waits = {(wait.rover, wait.request_id): wait for wait in memory.waits}
        self._told = dict(memory.told)
        self._overdue: dict[str, Event] = {}
        self._expired = dict(memory.expired)
        self._lasting: dict[str, Event] = {}
        self._stops: Stops | None = None
        self._last_outcomes: dict[str, Outcome] = {}
        self._asking: set[str] = set()
        self._asked: dict[str, list[HelpRequest]] = {}  # By robot, its last ones on the board.
        self._alive_s: dict[str, float] = {}  # These two are by the alert's name.
        self._awaited_s: dict[str, float] = {}
        self._now_s = 0.0
        self._ticked_s = self._woken_s = steady_s()
        self._looked_s = -math.inf
        self.reload(mission)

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
            notices=tuple(map(tuple, self.notices)),
            expired=dict(self._expired),
            acknowledged=dict(self.acknowledged),
        )

    @property
    def alerts(self) -> dict[str, Event]:
        """What the supervisor should see now, by name."""
        return self._overdue | self._expired | self._lasting

    def acknowledge(self, kind: str, robot: str, who: str) -> None:
        """An expiry is then over. Any other alert lasts as long as its cause."""
        if (name := _name(kind, robot)) not in self.alerts:
            raise RefusedError("that alert has ended")
        if not self._expired.pop(name, None):
            self.acknowledged.setdefault(name, who)

    def hear_board(self, board: Board) -> None:
        self._now_s = board.stamp_s
        self._alive_s[Kind.SELECTOR_DOWN] = self._steady_s()
        asking = defaultdict(list)
        for ticket in board.tickets:
            asking[ticket.request.rover].append(ticket.request)
        self._asking = set(asking)
        self._asked |= asking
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
        name = _name(Kind.EXPIRED, outcome.rover)
        if outcome.ending == Ending.EXPIRED and now_s - outcome.stamp_s < NEWS_S:
            event = self._about(outcome, Kind.EXPIRED, "got no help before its request expired")
            self._expired[name] = event = self._complete(event, outcome.stamp_s)
            self._send(event)
        elif outcome.ending == Ending.RECOVERED:
            self._expired.pop(name, None)

    def hear_battery(self, battery: Battery, robot: str) -> None:
        if math.isnan(battery.share):
            return
        name, limit = _name(Kind.LOW_BATTERY, robot), self.settings.low_battery
        limit += RECHARGED if limit and name in self._told else 0.0
        if battery.share < limit and not battery.charging:
            text = f"has a low battery: {battery.share:.0%}"
            self._set(Event(event=Kind.LOW_BATTERY, rover=robot, text=text), True)
        else:
            self._end(name)

    def hear_links(self, links: Links) -> None:
        for link in links.links:
            if link.duplicate:
                text = "shares its credential with a second agent; revoke it, and add it again"
                self._set(Event(event=Kind.DUPLICATE, rover=link.rover, text=text), True)
            else:
                self._end(_name(Kind.DUPLICATE, link.rover))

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
        self._expect(Kind.SELECTOR_DOWN, "", down, SELECTOR_S)
        self._expect(Kind.PROCESS_DOWN, "", trouble, PROCESS_S)
        if steady_s - self._looked_s >= _LOOK_S:
            self._looked_s, limit_s = steady_s, self.settings.silent_s
            for robot in self.mission.rovers:
                if robot.external or _name(Kind.SILENT, robot.id) in self._alive_s:
                    self._expect(Kind.SILENT, robot.id, "is silent", limit_s)

    def reload(self, mission: Mission) -> None:
        self.mission = mission
        self._robots = {robot.id: robot for robot in mission.rovers}
        self._sites = {site.id: site for site in mission.sites}
        alerts = self._lasting, self._told, self._expired, self.acknowledged
        for known in (*alerts, self._alive_s, self._awaited_s):
            for name in [name for name in known if not self._applies(name)]:
                del known[name]
        count = len(self.settings.notify)
        self.notices += [deque(maxlen=MAX_UNSENT) for _ in range(count - len(self.notices))]
        del self.notices[count:]

    def _applies(self, name: str) -> bool:
        robot, _, kind = name.rpartition(" ")
        if robot not in self._robots:
            return not robot
        return kind != Kind.LOW_BATTERY or bool(self._robots[robot].battery_topic)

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
                event = _of(request, Kind.WAITING, f"has waited {waited_s:.0f} s for help")
                event = replace(event, operator=ticket.operator, note=ticket.note)
                event = self._complete(event, board.stamp_s)
                shown = f"{event.text}: {ticket.note}".removesuffix(": ")
                self._overdue[_name(Kind.WAITING, request.rover)] = replace(event, text=shown)
                if not wait.told:
                    self._send(event)
                    wait = replace(wait, told=True)
            self._waits[key] = wait
        for name in self.acknowledged.keys() - self._overdue.keys():
            if name.endswith(f" {Kind.WAITING}"):
                del self.acknowledged[name]

    def _follow_stops(self) -> None:
        """Whoever pressed a stop knows of it. Any other stop waits for a person who does not."""
        if self._stops is None:
            return
        stops, self._stops = self._stops.stops, None
        held = {
            _name(event.event, stop.rover): (event, f"{stop.origin} {stop.number}")
            for stop in stops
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
            text = f"needs someone on site: {stop.reason.translate(INERT)}".removesuffix(": ")
            event = self._about(outcome, Kind.ON_SITE, text)
            return replace(event, operator=stop.owner, reason=stop.reason, note=stop.reason)
        if stop.cause == Cause.EXPIRED:
            text = "is held until it is released: its request expired"
            return self._about(outcome, Kind.HELD, text)
        if stop.cause == Cause.LOST:
            text = "is held until it is released: stored stops were lost"
            text = text if stop.rover else f"every robot {text}"
            return Event(event=Kind.HELD, rover=stop.rover, text=text, reason=stop.reason)
        return None

    def _about(self, outcome: Outcome, kind: Kind, text: str) -> Event:
        """A stop may be heard before the outcome that came with it."""
        asked = self._asked.get(outcome.rover, [])
        same = [each for each in asked if each.id == outcome.request_id]
        bare = HelpRequest(id=outcome.request_id, rover=outcome.rover, task_type=outcome.task_type)
        return _of([*same, *asked, bare][0], kind, text)

    def _expect(self, kind: Kind, robot: str, text: str, limit_s: float) -> None:
        """Raise the alert unless there has been a sign of life within the limit."""
        name, steady_s = _name(kind, robot), self._steady_s()
        if name not in self._alive_s:
            if steady_s - self._awaited_s.setdefault(name, steady_s) <= max(limit_s, START_S):
                return
        elif steady_s - self._alive_s[name] <= limit_s:
            self._end(name)
            return
        if not (robot and name in self._lasting):  # A robot's words never change.
            self._set(Event(event=kind, rover=robot, text=text), True)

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
        self.acknowledged.pop(name, None)

    def _complete(self, event: Event, time_s: float) -> Event:
        robot = self._robots.get(event.rover)
        simulated = bool(robot and not robot.external)
        site = self._sites.get(robot.site or "") if robot else None
        site_name = (site.name or site.id) if site else ""
        who = f"{event.rover} (simulated)" if simulated else event.rover
        who += f" at {site_name.translate(INERT)}" if site else ""
        console = (self.settings.console or self._console).rstrip("/")
        return replace(
            event,
            event=str(event.event),
            text=f"{who} {event.text}".lstrip(),
            time_s=time_s,
            mission=self.mission.name,
            simulated=simulated,
            site=site.id if site else "",
            site_name=site_name,
            time=show_time(time_s, site.time_zone if site else "") if is_date(time_s) else "",
            link=console and f"{console}/#fleet/{event.rover}".rstrip("/"),
        )

    def _send(self, event: Event) -> None:
        self.acknowledged.pop(_name(event.event, event.rover), None)
        for queue in [self.unsent, *self.notices] if self.settings.webhook else self.notices:
            queue.append(event)


def _name(kind: str, robot: str) -> str:
    return f"{robot} {kind}".lstrip()


def _of(request: HelpRequest, kind: Kind, text: str) -> Event:
    return Event(
        event=kind,
        text=text,
        rover=request.rover,
        request_id=request.id,
        task_type=request.task_type,
        reason=request.reason[:300],
        position=request.position[:2],
    )
