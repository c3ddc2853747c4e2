"""Joins the robots that are connected to one gateway to the bus. It stores nothing."""

import math
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from assist_common import topics
from assist_common.bus.base import Bus
from assist_common.errors import RefusedError
from assist_common.link.codec import encode
from assist_common.link.crossings import DOWN, UP, Crossing
from assist_common.link.timing import silence_limit_s
from assist_common.link.wire import Denial, DeniedError, Item, Line
from assist_common.mission.team import Rover
from assist_common.records import Board, Link, Links, Roster, Stop, Stops
from assist_common.standard import ERROR, OK, Diagnostics, Status
from assist_server.gateway.fleet_view import EVERY_ROBOT, FleetView
from assist_server.gateway.registry import News, Note
from assist_server.gateway.session import Session

SWEEP_S = 0.25
TELL_S = 1.75
DUPLICATE_S = 30.0  # A second agent is reported for so long after it last tried.


@dataclass(frozen=True)
class _Heard:
    link: Link
    steady_s: float


@dataclass(frozen=True)
class _Rival:
    address: str
    first_s: float
    last_s: float


class Switchboard:
    def __init__(self, bus: Bus) -> None:
        self.bus, self.view = bus, FleetView()
        self.sessions: dict[str, Session] = {}
        self.rotating: set[str] = set()
        self.fault = ""
        self._remote: set[str] = set()
        self._roster = Roster()
        self._answered: set[str] = set()  # Their routers wait for the next board.
        self._told: dict[str, _Heard] = {}
        self._elsewhere: dict[str, _Heard] = {}  # The links of other gateways.
        self._rivals: dict[str, _Rival] = {}
        self._notices: dict[str, Link] = {}  # Those links, with a rival that has dialled here.
        self._entries: dict[str, Rover] = {}
        self._notes: list[Note] = []
        self._troubles: set[str] = set()
        self._shared = {each: bus.publisher(each.topic) for each in UP.values() if each.shared}
        self._send_links = bus.publisher(topics.LINKS)
        bus.subscribe(topics.ROSTER, self._hear_roster)
        bus.subscribe(topics.STOPS, self._hear_stops)
        bus.subscribe(topics.BOARD, self._hear_board)
        bus.subscribe(topics.LINKS, self._hear_links)
        for topic in (topics.STOP, topics.STOP_REPEATS):
            bus.subscribe(topic, self._hear_stop)
        for name, crossing in DOWN.items():
            if crossing.shared:
                bus.subscribe(crossing.topic, partial(self._pass_down, name))
        bus.every(SWEEP_S, self._sweep)
        bus.every(1.0, self._diagnose)

    def shared(self, crossing: Crossing) -> Callable[[Any], None]:
        return self._shared[crossing]

    def describe(self, entry: Rover) -> None:
        self._entries[entry.id] = entry

    def is_rotating(self, robot: str) -> bool:
        return robot in self.rotating

    def take_news(self) -> News:
        news = News(entries=tuple(self._entries.values()), notes=tuple(self._notes))
        self._entries, self._notes = {}, []
        return news

    def keep(self, entries: tuple[Rover, ...]) -> None:
        """They could not be stored."""
        self._entries = {entry.id: entry for entry in entries} | self._entries

    def admit(self, robot: str, agent: str, address: str) -> None:
        """Raises `DeniedError` unless this agent may speak for the robot now."""
        if robot not in self._remote:
            raise DeniedError(Denial.LATER, f"the service has not taken {robot} up yet")
        if (holder := self._holder(robot)) and holder.agent != agent:
            if robot in self.sessions:
                self._note_rival(robot, address)
            elif holder.duplicate != address:
                self._notices[robot] = notice = replace(holder, duplicate=address)
                self._publish([notice])
            why = f"another agent, at {holder.address}, is connected as {robot}"
            raise DeniedError(Denial.DUPLICATE, why)

    def open(self, robot: str, agent: str, address: str, line: Line) -> Session:
        self.admit(robot, agent, address)
        if earlier := self.sessions.get(robot):
            self.drop(earlier, "the agent has dialled again", tell=False)
        before = self._told.get(robot) or self._elsewhere.get(robot)
        if not before or (before.link.agent, before.link.address) != (agent, address):
            self._notes.append(Note(event="robot_joined", robot=robot, address=address))
        if before and before.link.duplicate and before.link.agent != agent:
            self._note_rival(robot, before.link.address)  # The two have changed places.
        self._elsewhere.pop(robot, None)
        since_s = self.bus.now_s()
        link = Link(rover=robot, connected=True, address=address, agent=agent, since_s=since_s)
        session = self.sessions[robot] = Session(self, link, line)
        return session

    def drop(self, session: Session, reason: str, *, tell: bool = True) -> None:
        robot = session.link.rover
        if self.sessions.get(robot) is session:
            del self.sessions[robot]
            self._rivals.pop(robot, None)
            session.close()
            session.line.close(reason)
            if tell:
                self._tell([replace(session.link, connected=False, since_s=self.bus.now_s())])

    def close(self) -> None:
        for session in [*self.sessions.values()]:
            self.drop(session, "the gateway is ending")

    def _holder(self, robot: str) -> Link | None:
        if robot in self.sessions:
            return self.sessions[robot].link
        heard = self._elsewhere.get(robot)
        alive = heard and self.bus.steady_s() - heard.steady_s < silence_limit_s(0.0)
        return heard.link if heard and alive and heard.link.connected else None

    def _note_rival(self, robot: str, address: str) -> None:
        steady_s, before = self.bus.steady_s(), self._rivals.get(robot)
        self._rivals[robot] = _Rival(address, before.first_s if before else steady_s, steady_s)

    def _hear_roster(self, roster: Roster) -> None:
        if roster.robots is not self._roster.robots:
            self._roster, self._remote = roster, {info.id for info in roster.robots if info.remote}

    def _hear_board(self, board: Board) -> None:
        changed, self._answered = self.view.hear_board(board) | self._answered, set()
        for robot in [*self.sessions] if EVERY_ROBOT in changed else changed & self.sessions.keys():
            self.sessions[robot].send_board()

    def _hear_stops(self, stops: Stops) -> None:
        changed, answered = self.view.hear_stops(stops), set(stops.answered)
        for robot, session in [*self.sessions.items()]:
            concerned = EVERY_ROBOT in changed or robot in changed
            is_answered = session.safety.nonce in answered
            if concerned or is_answered or session.safety.stops:
                session.send_stops(changed=concerned, answered=is_answered)
            if is_answered:
                self._answered.add(robot)

    def _hear_stop(self, stop: Stop) -> None:
        """It does not wait for the selector, which may be down."""
        stop = self.view.book.received(stop, self.bus.now_s())
        with suppress(RefusedError):
            if (stop.rover and stop.rover not in self._remote) or not self.view.book.add(stop):
                return
            if stop.rover in self.sessions:
                self.sessions[stop.rover].send_stop(stop)
            elif not stop.rover:
                item = Item(self.bus.steady_s(), topics.STOP.name, encode(stop)).packed()
                for session in self.sessions.values():
                    session.send_packed(item)

    def _pass_down(self, name: str, record: Any) -> None:
        self.view.keep(name, record)
        if session := self.sessions.get(record.rover):
            session.send(name, record)

    def _hear_links(self, links: Links) -> None:
        """Our own come back too."""
        for link in links.links:
            session = self.sessions.get(link.rover)
            if self._notices.get(link.rover) == link:
                del self._notices[link.rover]
            elif session is None:
                self._elsewhere[link.rover] = _Heard(link, self.bus.steady_s())
            elif (link.agent, link.since_s) != (session.link.agent, session.link.since_s):
                self._settle(session, link)
            elif link.duplicate not in ("", session.link.duplicate):
                self._note_rival(link.rover, link.duplicate)

    def _settle(self, session: Session, other: Link) -> None:
        """An agent's latest connection stands, and the earlier of two agents."""
        same, later = other.agent == session.link.agent, other.since_s > session.link.since_s
        if other.connected and same == later:
            self.drop(session, "the robot is connected to another gateway", tell=False)
            return
        if other.connected and not same:
            self._note_rival(other.rover, other.address)
        self._told.pop(other.rover, None)

    def _sweep(self) -> None:
        steady_s, due = self.bus.steady_s(), []
        for robot, rival in [*self._rivals.items()]:
            self._judge(robot, rival, steady_s)
        for robot, session in [*self.sessions.items()]:
            told, link = self._told.get(robot), session.link
            if session.is_silent(steady_s):
                self.drop(session, "the agent has fallen silent")
            elif link.round_trip_s and (
                not told or steady_s - told.steady_s >= TELL_S or _differ(told.link, link)
            ):
                due.append(link)
        self._tell(due)

    def _judge(self, robot: str, rival: _Rival, steady_s: float) -> None:
        """An agent that has only restarted is no rival: its old connection says no more."""
        session, address = self.sessions[robot], rival.address
        if steady_s - rival.last_s > DUPLICATE_S:
            del self._rivals[robot]
            address = ""
        if session.heard_s > rival.first_s + session.link.round_trip_s + SWEEP_S:
            if address and address != session.link.duplicate:
                self._notes.append(Note(event="robot_duplicate", robot=robot, address=address))
            session.link = replace(session.link, duplicate=address)

    def _tell(self, links: list[Link]) -> None:
        self._told |= {link.rover: _Heard(link, self.bus.steady_s()) for link in links}
        self._publish(links)

    def _publish(self, links: list[Link]) -> None:
        if links:
            self._send_links(Links(stamp_s=self.bus.now_s(), links=tuple(links)))

    def _diagnose(self) -> None:
        troubles = {"credentials": self.fault} if self.fault else {}
        for robot in self._rivals:
            if (link := self.sessions[robot].link).duplicate:
                troubles[robot] = (
                    f"a second agent, at {link.duplicate}, has the credential of {robot}, which is "
                    f"connected from {link.address}. Revoke it, and add it again"
                )
        statuses = tuple(
            Status(
                name=f"gateway: {name}",
                level=ERROR if name in troubles else OK,
                message=troubles.get(name, "no problem"),
            )
            for name in sorted(self._troubles | troubles.keys())
        )
        self._troubles = set(troubles)
        if statuses:
            send = self._shared[UP[topics.DIAGNOSTICS.name]]
            send(Diagnostics(stamp_s=self.bus.now_s(), statuses=statuses))


def _differ(told: Link, link: Link) -> bool:
    return (
        (told.since_s, told.duplicate) != (link.since_s, link.duplicate)
        or not math.isclose(told.round_trip_s, link.round_trip_s, rel_tol=0.2, abs_tol=0.05)
        or not math.isclose(told.bits_per_s, link.bits_per_s, rel_tol=0.2)
    )
