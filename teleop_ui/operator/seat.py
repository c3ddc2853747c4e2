"""An operator's end of the protocol. Consoles and simulated operators both act through a seat."""

import math
from collections import deque
from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple

from assist_common.paths import keep_out_of
from assist_common.pose import Pose
from assist_common.records import (
    ArmState,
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
    PathReport,
    Plan,
    Presence,
    Release,
    Reply,
    RobotShape,
    Roster,
    RoverInfo,
    Safety,
    Stop,
    Stops,
    Ticket,
    ToolState,
)
from assist_common.request_key import key_of
from assist_common.sensors import Backdrop, Battery, Fix, GeoFix, NoMap, Scan
from assist_common.states import Answer, TicketState, Way, option
from teleop_ui.operator.delay import DelayLine
from teleop_ui.operator.echo import Echo
from teleop_ui.operator.rover_view import RoverView
from teleop_ui.operator.sent_paths import ASIDE, SentPaths
from teleop_ui.robots import Robots
from teleop_ui.sites import Fence

HEARTBEAT_S = 0.5
REST = Command()
MAX_REMEMBERED = 100  # Of the operator's offers, whose scores may come much later.
_FOR_ONE_STATE = (
    Answer.ACCEPT,
    Answer.DECLINE,
    Answer.FINISH,
)  # The others outlast an offer.
Outgoing = Presence | Reply | Command | Stop | Release | Event
Telemetry = Pose | ToolState | ControlState | Mobility | Plan | Fix | GeoFix | Scan | Battery
Undelayed = Roster | Briefing | HelpRequest | Earlier | Backdrop | NoMap
FromRouter = Safety | PathReport | RobotShape | ArmState
News = Board | Outcome | Reply | Stops | FromRouter | Telemetry | Undelayed


class Offer(NamedTuple):
    request_id: str
    lease_id: int


class Turn(NamedTuple):
    offer: Offer
    state: str


class Seat:
    """Holds what the operator knows and sends what they do.

    `send(record, rover)` puts a record on the wire. Each of `listeners` is called with
    `(news, rover)` once the news has reached the operator. Use a seat from one thread.

    `link_delay_s` only holds records up, on the steady clock, as a real link would. All that allows
    for a delay goes by the round trip that is measured.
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
        self.paths = SentPaths()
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
        self._echo = Echo()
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
        wanted = self.ticket and (key_of(self.ticket.request), self.ticket.request.stamp_s)
        return next((q for q in self._questions if (key_of(q), q.stamp_s) == wanted), None)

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
        return self.in_control and self.question is None and not self._draws

    @property
    def round_trip_s(self) -> float:
        """As measured: to the robot while it is the operator's, and else to the selector."""
        sent = (each for each in self.paths.tickets if each.request.rover == self.rover)
        measured = self.ticket or next(sent, self.member)
        return measured.round_trip_s if measured and 0 < measured.round_trip_s < 1e3 else 0.0

    @property
    def delay_s(self) -> float:
        return self.round_trip_s / 2

    @property
    def link_delay_s(self) -> float:
        """For a camera's pictures, which do not pass through the seat."""
        return self._up.delay_s

    @property
    def keep_out(self) -> tuple[float, ...]:
        """The patches that the operator has marked for their request."""
        return keep_out_of(self.paths.patches.get(self.ticket.lease_id, []) if self.ticket else [])

    @property
    def _draws(self) -> bool:
        return self.ticket is not None and self.ticket.mode == Way.PATH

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
        """Give an answer or a path, change the mode, or end the operator's part unfinished."""
        if self.ticket and self.can_respond:
            self.command()
            if response.answer == Answer.PATH:
                path = replace(response.path, token=self.view.path_token, echo_s=self._robot_s)
                response = replace(response, path=path, number=self.ticket.number + 1)
            self.answer = replace(
                response,
                stamp_s=self._now_s(),
                operator=self.operator,
                lease_id=self.ticket.lease_id,
                keep_out=self.keep_out,
            )
            self._uplink(self.answer)

    def cancel_path(self, ticket: Ticket) -> None:
        if self.held and ticket.state == TicketState.FOLLOWING:
            self._uplink(self.paths.cancel(ticket, self._now_s()))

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
        self._uplink(record)

    def close(self) -> None:
        """A stop that is still on its way must not end with this process."""
        for record, _ in self._up.take(math.inf):
            if isinstance(record, Stop | Release):
                self._send(record, "")

    def command(self, command: Command = REST) -> None:
        """Sign and send it, if the operator has control."""
        if self.ticket and self.driving:
            self._sequence += 1
            echo_s = self._robot_s
            command = replace(command, stamp_s=self._now_s(), sender=self.operator, echo_s=echo_s)
            self._uplink(replace(command, lease_id=self.ticket.lease_id, sequence=self._sequence))

    def hear(self, news: News, rover: str = "") -> None:
        """Take something off the wire. The roster is not delayed, as it states the delay. Nor is
        a map, a study's briefing, or what is shown only once its offer has come.
        """
        news = self.fence.narrow(news)
        if isinstance(news, Undelayed):
            self._arrive(news, rover)
        else:
            self._down.put((news, rover), self._steady_s)
        self._advance()

    def tick(self, steady_s: float) -> None:
        """Call every few tens of milliseconds: moves the link on and repeats what must repeat."""
        self._steady_s = steady_s
        if not self.held:
            self.answer = None
        elif self.member and steady_s - self._heartbeat_s >= HEARTBEAT_S:
            self._heartbeat_s = steady_s
            for record in (self._presence(), self.answer, *self.paths.cancels.values()):
                if record is not None:
                    self._uplink(record)
        self._advance()

    @property
    def _robot_s(self) -> float:
        """The router's clock, as late as the operator sees it."""
        seen_s = self.view.echo.read(self._steady_s)
        return seen_s and seen_s - self.link.round_trip_s

    def _presence(self) -> Presence:
        return replace(
            self.link,
            stamp_s=self._now_s(),
            operator=self.operator,
            available=self.available,
            sites=self.fence.sites,
            echo_s=self._echo.read(self._steady_s),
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
        if answer == Answer.FINISH:
            self.answer = replace(self.answer, keep_out=self.keep_out)
        self._uplink(self.answer)

    def _uplink(self, record: Outgoing) -> None:
        self._up.put((record, self.rover), self._steady_s)
        self._flush_uplink()

    def _flush_uplink(self) -> None:
        for record, rover in self._up.take(self._steady_s):
            if isinstance(record, Stop | Release):
                self._send(record, "")
            elif self.held:
                self._send(record, rover)

    def _advance(self) -> None:
        self._flush_uplink()
        for news, rover in self._down.take(self._steady_s):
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
        elif isinstance(news, PathReport):
            if news.operator != self.operator:
                return
            self.paths.hear_report(news)
        else:
            self._views.setdefault(rover, RoverView()).hear(news, self._steady_s)
        for listener in self.listeners:
            listener(news, rover)

    def _read_board(self, board: Board) -> None:
        before = self.turn
        self.board = board
        self._echo.hear(board.clock_s, self._steady_s)
        own = [ticket for ticket in board.tickets if ticket.operator == self.operator]
        self.paths.hear_tickets(own)
        in_hand = (ticket for ticket in own if ticket.state not in ASIDE)
        self.ticket = min(in_hand, key=lambda t: t.state == TicketState.SCORING, default=None)
        if self.answer and self.ticket and _shows(self.ticket, self.answer):
            self.answer = None
        if before != (turn := self.turn):
            same_offer = before and turn and before.offer == turn.offer
            if not (same_offer and self.answer and self.answer.answer not in _FOR_ONE_STATE):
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
        for line in (self._up, self._down):
            line.delay_s = self.member.link_delay_s if self.member else 0.0
        if self.rover not in roster.rovers and not self.ticket:
            self.rover = next(iter(roster.rovers), "")


def _shows(ticket: Ticket, answer: Reply) -> bool:
    """Whether an answer that may leave the ticket's state as it is needs no repeating."""
    if answer.answer == Answer.PATH:
        return ticket.number >= answer.number
    settled = answer.mode == ticket.mode or answer.mode not in ticket.modes
    return answer.answer == Answer.SWITCH and settled
