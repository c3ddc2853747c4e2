"""An operator's end of the protocol. Consoles and simulated operators both act through a seat."""

from collections import deque
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import NamedTuple

from assist_common.pose import Pose
from assist_common.records import (
    Board,
    Briefing,
    Command,
    ControlState,
    Earlier,
    Event,
    HelpRequest,
    Member,
    Mobility,
    Outcome,
    Plan,
    Presence,
    Release,
    Reply,
    Roster,
    RoverInfo,
    Safety,
    Stop,
    Stops,
    Ticket,
    ToolState,
)
from assist_common.sensors import Backdrop, Battery, Fix, GeoFix, NoMap, Scan
from assist_common.states import Answer, TicketState, option
from teleop_ui.operator.delay import DelayLine
from teleop_ui.robots import Robots
from teleop_ui.sites import Fence

HEARTBEAT_S = 0.5
REST = Command()
MAX_REMEMBERED = 100  # Of the operator's offers, whose scores may come much later.
_WITHOUT_LEASE = (Answer.ANSWERED, Answer.PASSED, Answer.ON_SITE)  # Good for an offer too.
Outgoing = Presence | Reply | Command | Stop | Release | Event
Telemetry = Pose | ToolState | ControlState | Mobility | Plan | Fix | GeoFix | Scan | Battery
Undelayed = Roster | Briefing | HelpRequest | Earlier | Backdrop | NoMap
News = Board | Outcome | Reply | Stops | Safety | Telemetry | Undelayed


class Offer(NamedTuple):
    request_id: str
    lease_id: int


class Turn(NamedTuple):
    offer: Offer
    state: str


@dataclass
class RoverView:
    """The latest that has reached the operator from one rover."""

    pose: Pose | None = None
    tool: ToolState | None = None
    control: ControlState | None = None
    mobility: Mobility | None = None
    plan: Plan | None = None


_VIEW_FIELDS = {
    Pose: "pose",
    ToolState: "tool",
    ControlState: "control",
    Mobility: "mobility",
    Plan: "plan",
}


class Seat:
    """Holds what the operator knows and sends what they do, each after the link's delay.

    `send(record, rover)` puts a record on the wire. Each of `listeners` is called with
    `(news, rover)` once the news has reached the operator. Use a seat from one thread.

    The delay runs on the mission clock, but for stops and news of them on the steady clock, so
    that they get through while the mission clock stands still.
    """

    def __init__(
        self, operator: str, now_s: Callable[[], float], send: Callable[[Outgoing, str], None]
    ) -> None:
        self.operator = operator
        self.available = True
        self.held = True  # Otherwise another console has the seat, and only stops go out.
        self.fence = Fence()
        self.link = Presence()  # What is measured of a browser's link. The rest is filled in.
        self.earlier = Earlier()
        self.listeners: list[Callable[[News, str], None]] = []
        self.board = Board()
        self.roster = Roster()
        self.robots = Robots()
        self.member: Member | None = None  # The operator's entry in the roster.
        self.ticket: Ticket | None = None
        self.outcome: Outcome | None = None  # Of the latest offer that this seat saw.
        self.briefing: Briefing | None = None
        self.chosen: int | None = None  # Among the briefing's options.
        self.rover = ""  # The rover in view: that of the latest ticket, at first the first.
        self.answer: Reply | None = None  # Sent, but its effect is not yet seen.
        self.responses: dict[Offer, Reply | None] = {}  # Stored ones, by offer.
        self._questions: deque[HelpRequest] = deque(maxlen=8)
        self._views: dict[str, RoverView] = {}
        self._now_s = now_s
        self._send = send
        self._down: DelayLine[tuple[News, str]] = DelayLine()
        self._up: DelayLine[tuple[Outgoing, str]] = DelayLine()
        self._stops_down: DelayLine[tuple[News, str]] = DelayLine()
        self._stops_up: DelayLine[Stop | Release] = DelayLine()
        self._unended: deque[Offer] = deque(maxlen=MAX_REMEMBERED)
        self._sequence = 0
        self._steady_s = 0.0
        self._heartbeat_s = -HEARTBEAT_S

    @property
    def view(self) -> RoverView:
        return self._views.setdefault(self.rover, RoverView())

    @property
    def info(self) -> RoverInfo:
        return self.robots[self.rover]

    @property
    def question(self) -> HelpRequest | None:
        """What the operator's request asks, unless it asks them to drive."""
        wanted = self.ticket and (self.ticket.request.id, self.ticket.request.stamp_s)
        return next((q for q in self._questions if (q.id, q.stamp_s) == wanted), None)

    @property
    def options(self) -> tuple[str, ...]:
        """Those of the briefing, if it asks something."""
        return self.briefing.options if self.briefing else ()

    @property
    def can_respond(self) -> bool:
        """A response need not wait for an acceptance to cross the link."""
        answer, states = self.answer, (TicketState.OFFERED, TicketState.LEASED)
        free = answer is None or answer.answer == Answer.ACCEPT
        return free and self.held and self.ticket is not None and self.ticket.state in states

    @property
    def driving(self) -> bool:
        return self.in_control and self.question is None

    @property
    def delay_s(self) -> float:
        return self._up.delay_s

    @property
    def in_control(self) -> bool:
        leased = self.ticket is not None and self.ticket.state == TicketState.LEASED
        return leased and self.held and self.answer is None

    @property
    def turn(self) -> Turn | None:
        """Changes whenever the operator's request, lease or its state does."""
        ticket = self.ticket
        return Turn(Offer(ticket.request.id, ticket.lease_id), ticket.state) if ticket else None

    def accept(self) -> None:
        self._reply(TicketState.OFFERED, Answer.ACCEPT)

    def decline(self) -> None:
        self._reply(TicketState.OFFERED, Answer.DECLINE)

    def finish(self) -> None:
        self.command()
        self._reply(TicketState.LEASED, Answer.FINISH)

    def respond(self, response: Reply) -> None:
        """Answer the question, pass the request on, or call for someone on site."""
        if self.ticket and self.can_respond:
            self.command()
            self.answer = replace(
                response,
                stamp_s=self._now_s(),
                operator=self.operator,
                lease_id=self.ticket.lease_id,
            )
            self._uplink(self.answer)

    def carry_on(self) -> None:
        """Answer a study's briefing."""
        if self.briefing and self.briefing.can_continue:
            self._answer(self.briefing.step, Answer.CONTINUE)
        elif self.briefing and self.options and self.chosen is not None and self.answer is None:
            self._answer(self.briefing.step, option(self.chosen))

    def choose(self, index: int) -> None:
        if 0 <= index < len(self.options) and self.answer is None:
            self.chosen = index

    def choose_by_key(self, index: int) -> None:
        """On a scale, a number key stands for its own number."""
        label, is_scale = str(index + 1), self.options[-1].removeprefix("-").isdecimal()
        if label in self.options:
            self.choose(self.options.index(label))
        elif not is_scale:
            self.choose(index)

    def choose_beside(self, way: int) -> None:
        """From nothing, it starts at the end that the key points away from."""
        first = 0 if way > 0 else len(self.options) - 1
        self.choose(first if self.chosen is None else self.chosen + way)

    def report(self, event: Event) -> None:
        self._send(replace(event, stamp_s=self._now_s(), operator=self.operator), "")

    def send_stop(self, record: Stop | Release) -> None:
        self._stops_up.put(record, self._steady_s)
        self._flush_uplink()

    def close(self) -> None:
        """A stop that is still on its way must not end with this process."""
        self._stops_up.delay_s = 0.0
        self._flush_uplink()

    def command(self, command: Command = REST) -> None:
        """Sign and send it, if the operator has control."""
        if self.ticket and self.driving:
            self._sequence += 1
            command = replace(command, stamp_s=self._now_s(), sender=self.operator)
            self._uplink(replace(command, lease_id=self.ticket.lease_id, sequence=self._sequence))

    def hear(self, news: News, rover: str = "") -> None:
        """Take something off the wire. What is sent only once is not delayed, so it is not lost
        with the clock. Nor is the roster, which states the delay. A question waits for its offer.
        """
        news = self.fence.narrow(news)
        if isinstance(news, Undelayed):
            self._arrive(news, rover)
        elif isinstance(news, Stops | Safety):
            self._stops_down.put((news, rover), self._steady_s)
        else:
            self._down.put((news, rover), self._now_s())
        self._advance()

    def tick(self, steady_s: float) -> None:
        """Call every few tens of milliseconds: moves the link on and repeats what must repeat."""
        self._steady_s = steady_s
        if not self.held:
            self.answer = None
        elif self.member and steady_s - self._heartbeat_s >= HEARTBEAT_S:
            self._heartbeat_s = steady_s
            self._send(self._presence(), "")
            if self.answer is not None:
                self._uplink(self.answer)
        self._advance()

    def _presence(self) -> Presence:
        return replace(
            self.link,
            stamp_s=self._now_s(),
            operator=self.operator,
            available=self.available,
            sites=self.fence.sites,
        )

    def _reply(self, state: str, answer: str) -> None:
        if self.ticket and self.ticket.state == state and self.answer is None:
            self._answer(self.ticket.lease_id, answer)

    def _answer(self, lease_id: int, answer: str) -> None:
        if not self.held:
            return
        self.answer = Reply(
            stamp_s=self._now_s(), operator=self.operator, lease_id=lease_id, answer=answer
        )
        self._uplink(self.answer)

    def _uplink(self, record: Outgoing) -> None:
        self._up.put((record, self.rover), self._now_s())
        self._flush_uplink()

    def _flush_uplink(self) -> None:
        for record, rover in self._up.take(self._now_s()):
            if self.held:
                self._send(record, rover)
        for stop in self._stops_up.take(self._steady_s):
            self._send(stop, "")

    def _advance(self) -> None:
        self._flush_uplink()
        for news, rover in self._down.take(self._now_s()) + self._stops_down.take(self._steady_s):
            self._arrive(news, rover)

    def _arrive(self, news: News, rover: str) -> None:
        if isinstance(news, Board):
            self._read_board(news)
        elif isinstance(news, Roster):
            self._read_roster(news)
        elif isinstance(news, HelpRequest):
            self._questions.appendleft(news)
        elif isinstance(news, Earlier):
            self.earlier = news
        elif isinstance(news, Reply):
            offer = Offer(news.request_id, news.lease_id)
            if self.responses.get(offer, news) is not None:
                return  # Another's, or a repeat.
            self.responses[offer] = news
        elif isinstance(news, Briefing):
            if self.briefing and self.briefing.step != news.step:
                self.answer = self.chosen = None
            self.briefing = news
        elif isinstance(news, Outcome):
            offer = Offer(news.request_id, news.decision_id)
            if news.operator != self.operator or offer not in self._unended:
                return  # Another's, or one replayed from history.
            self._unended.remove(offer)
            self.outcome = news
        elif type(news) in _VIEW_FIELDS:
            setattr(self._views.setdefault(rover, RoverView()), _VIEW_FIELDS[type(news)], news)
        for listener in self.listeners:
            listener(news, rover)

    def _read_board(self, board: Board) -> None:
        before = self.turn
        self.board = board
        self.ticket = next((t for t in board.tickets if t.operator == self.operator), None)
        if before != (turn := self.turn):
            same_offer = before and turn and before.offer == turn.offer
            if not (same_offer and self.answer and self.answer.answer in _WITHOUT_LEASE):
                self.answer = None
            if turn and turn.offer not in self._unended:
                self._unended.append(turn.offer)
            if turn and not same_offer:
                self.responses = dict([*self.responses.items()][1 - MAX_REMEMBERED :])
                self.responses[turn.offer] = None
        if self.ticket:
            self.rover = self.ticket.request.rover

    def _read_roster(self, roster: Roster) -> None:
        self.roster, self.robots = roster, Robots(roster.robots)
        self.member = next((each for each in roster.operators if each.id == self.operator), None)
        for line in (self._up, self._down, self._stops_up, self._stops_down):
            line.delay_s = self.member.link_delay_s if self.member else 0.0
        if self.rover not in roster.rovers and not self.ticket:
            self.rover = next(iter(roster.rovers), "")
