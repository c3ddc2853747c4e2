"""The pages that are open, and the consoles of those whose users have a seat."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Protocol

from assist_common.errors import InputError
from assist_common.frame import Frame
from assist_common.packed import Packed
from assist_common.records import Look
from assist_server.accounts.logins import Logins
from assist_server.audit.log import Audit
from assist_server.audit.witness import note_unanswered
from assist_server.pages.away_list import AwayList
from assist_server.pages.enrolment import Enrolment
from assist_server.pages.orders import SupervisorActions
from assist_server.pages.outlook import Outlooks
from assist_server.pages.page import GONE, MAX_BURST, REFUSED, SIGNED_OUT, Page
from assist_server.pages.page_view import PageViews
from assist_server.pages.remote_console import RemoteConsole
from assist_server.pages.seat_view import SeatView
from teleop_ui import words
from teleop_ui.operator.console import OperatorConsole
from teleop_ui.sites import Fence
from teleop_ui.supervisor.overview import Overview
from teleop_ui.supervisor.summary import MAX_FILTER
from teleop_ui.web.cameras import Cameras
from teleop_ui.web.intent import Intent, read_intent
from teleop_ui.web.watched_camera import WatchedCamera

MAX_PAGES, MAX_PAGES_OF_USER = 200, 8
BUSY_S = 0.03  # Between turns, for an operator with a request.
IDLE_S, IDLE_S_PER_PAGE = 0.06, 0.005
SLICE_S = 0.004  # The longest that other pages' turns may keep a key press waiting.
FILM_TURNS = 4  # While somebody has a request, the other pages' video takes turns.
REVIEW_S = 0.25
SILENT_S = 5.0
_QUIET = ("echo", "drawn", "pad", "drag")  # These do not bring a page's turn forward.


class Consoles(Protocol):
    def open(self, operator: str) -> OperatorConsole: ...
    def close(self, console: OperatorConsole) -> None: ...
    def watch(self, rover: str, see: Callable[[Frame | Packed], object]) -> Callable[[], None]: ...
    def look(self, rover: str, look: Look) -> None: ...


@dataclass(frozen=True)
class Clocks:
    steady_s: Callable[[], float]
    mission_s: Callable[[], float]


class OpenPages:
    """Use it from the thread that runs the ROS callbacks, and call `tick` every few ms."""

    def __init__(
        self, overview: Overview, consoles: Consoles, logins: Logins, audit: Audit, clocks: Clocks
    ) -> None:
        self.overview, self.logins, self.audit = overview, logins, audit
        self.all: dict[Page, WatchedCamera] = {}
        self.outlooks = Outlooks(overview)
        desk = Enrolment(logins.folder, overview, audit)
        self._views = PageViews(self.outlooks, clocks.steady_s, service=bool(desk.server))
        self._consoles, self._clocks = consoles, clocks
        self._cameras = Cameras(consoles.look, clocks.mission_s, clocks.steady_s)
        self._orders = SupervisorActions(self.outlooks, audit, desk)
        overview.on_unanswered = partial(note_unanswered, audit)
        self._seats: dict[str, SeatView] = {}
        self._away = AwayList(logins.folder)
        self._wanting: set[Page] = set()  # They get their seat once the roster has it.
        self._leaving: list[OperatorConsole] = []
        self._reviewed_s = -math.inf
        self._turn = 0

    @property
    def busy(self) -> bool:
        return any(seat.remote.console.seat.ticket for seat in self._seats.values())

    def join(self, page: Page, *, wants_seat: bool) -> None:
        """A page gets the seat if no other has it, or if it is the holder on a new socket."""
        for old in [p for p in self.all if (p.you, p.tab) == (page.you, page.tab) and p.tab]:
            self._close(old, GONE)
        own = [each.you.name for each in self.all].count(page.you.name)
        if len(self.all) >= MAX_PAGES or own >= MAX_PAGES_OF_USER:
            page.socket.close(REFUSED, "Too many tabs are open: close one.")
            return
        self.all[page] = WatchedCamera(self._consoles.watch, self._clocks.mission_s)
        if wants_seat:
            self._wanting.add(page)
        self._give_seats()

    def part(self, page: Page) -> None:
        if page in self.all:
            if seat := self._seat(page):
                seat.remote.part(page)
            self.all.pop(page).follow(None)
            self._wanting.discard(page)

    def hear(self, page: Page, message: str) -> None:
        if page not in self.all:
            return
        try:
            if not page.within_rate():
                raise InputError("too many messages")
            intent = read_intent(message)
        except InputError as error:
            self.audit.note("refused", page.you.name, why=str(error))
            self._close(page, REFUSED, "The server refused what this page sent.")
            return
        self._obey(page, intent)
        if intent.do not in _QUIET:
            page.due_s = min(page.due_s, self._clocks.steady_s())

    def tick(self) -> None:
        now_s = self._clocks.steady_s()
        if now_s - self._reviewed_s >= REVIEW_S:
            self._reviewed_s = now_s
            self._review(now_s)
        idle_s = max(IDLE_S, IDLE_S_PER_PAGE * len(self.all))
        driven = self._tick_consoles(now_s, idle_s)
        for page in sorted((each for each in self.all if each.ready), key=lambda p: p.due_s):
            seat = self._seat(page)  # Its holder's turns come with the console's, as above.
            page.due_s = now_s + idle_s * (2 if seat and seat.remote.holder is page else 1)
            self._views.show(page, seat, self.all[page])
            if self._clocks.steady_s() - now_s > SLICE_S:
                break
        self._turn = (self._turn + 1) % FILM_TURNS
        others = [page for page in self.all if page not in driven]
        for page in (*driven, *(others[self._turn :: FILM_TURNS] if self.busy else others)):
            page.film(self._cameras)

    def close(self) -> None:
        for page in [*self.all]:
            self._views.show_results(page, self.logins.folder)
            self._close(page, GONE, "The server has stopped.")
        for console in (*self._leaving, *(seat.remote.console for seat in self._seats.values())):
            self._consoles.close(console)
        self._seats, self._leaving = {}, []

    def _tick_consoles(self, now_s: float, idle_s: float) -> list[Page]:
        """Returns the pages of the operators who have a request."""
        remotes = [seat.remote for seat in self._seats.values()]
        busy = [remote for remote in remotes if remote.console.seat.ticket]
        for remote in busy:
            if remote.tick(BUSY_S) and remote.holder:
                remote.holder.due_s = -math.inf
        idle = (remote for remote in remotes if remote.due_s <= now_s and remote not in busy)
        for remote in sorted(idle, key=lambda remote: remote.due_s):
            if remote.tick(idle_s) and remote.holder:
                remote.holder.due_s = min(remote.holder.due_s, now_s)
            if self._clocks.steady_s() - now_s > SLICE_S / 2:
                break
        return [remote.holder for remote in busy if remote.holder]

    def _seat(self, page: Page) -> SeatView | None:
        seat = self._seats.get(page.you.name) if page.you.role != "viewer" else None
        return seat if seat and seat.remote.console.seat.fence.sites == page.you.sites else None

    def _close(self, page: Page, code: int, reason: str = "") -> None:
        self.part(page)
        page.socket.close(code, reason)

    def _obey(self, page: Page, intent: Intent) -> None:
        now_s, seat = self._clocks.steady_s(), self._seat(page)
        if intent.do in ("echo", "pad"):
            page.ticks.echo(intent.tick, now_s)
        if intent.do == "drawn":
            page.stream.drawn(
                intent.number, sum(intent.values), now_s, lost=intent.action == "lost"
            )
        elif intent.do == "look":
            page.looking, page.filter = intent.action, intent.text[:MAX_FILTER]
            page.stream.h264 = intent.number == 1
            page.site = "".join(intent.texts)[:MAX_FILTER]
        elif intent.do == "pick" and page.looking == "fleet":
            page.picked = intent.values
        elif intent.do == "focus":
            page.focused = intent.number == 1
        elif intent.do == "stop":
            self._stop(page, intent, seat)
        elif intent.do in ("order", "study"):
            self._orders.obey(page, intent, seated=seat is not None)
        elif seat and intent.do != "echo":
            seat.remote.obey(page, intent)
        if seat:
            seat.remote.follow_holder()

    def _stop(self, page: Page, intent: Intent, seat: SeatView | None) -> None:
        """The page shows a stop as undelivered, and repeats it, until it is confirmed here."""
        if intent.action == "fleet":
            sent = self._orders.stop(page, intent)
        else:
            sent = seat is not None and seat.remote.stop(intent.text)
        if sent:
            page.stopped = [*page.stopped[-MAX_BURST:], intent.number]

    def _review(self, now_s: float) -> None:
        self.logins.follow_users()
        self._cameras.review()
        for page in [*self.all]:
            if self.logins.identify(page.cookie) != page.you:
                self.audit.note("signed_out", page.you.name)
                self._close(page, SIGNED_OUT)
            elif page.ticks.silence_s(now_s) > SILENT_S + page.ticks.patience_s:
                self._close(page, GONE)
        present = {page.you.name: page.you for page in self.all if page.you.role != "viewer"}
        for name, seat in [*self._seats.items()]:
            remote = seat.remote
            self._away.mark(name, away=remote.away)
            remote.measure_link()
            if name in present:
                leaves = present[name].sites != remote.console.seat.fence.sites
            else:
                leaves = remote.abandoned or name not in self.logins.users
            if leaves:
                self._leaving.append(self._seats.pop(name).remote.console)
        self._let_leave()
        self._give_seats()

    def _let_leave(self) -> None:
        """A console that is done with stays only to repeat a stop until it is stored."""
        for console in [*self._leaving]:
            console.seat.held = False
            console.safety.sender.tick()
            if not console.safety.sender.unstored:
                self._leaving.remove(console)
                self._consoles.close(console)

    def _give_seats(self) -> None:
        seats = words.seats(self.overview.roster)
        for page in self.all:
            name = page.you.name
            if name not in seats or page.you.role == "viewer":
                continue
            if name not in self._seats:
                console = self._consoles.open(name)
                console.seat.fence = Fence(page.you.sites)
                console.seat.available = name not in self._away
                remote = RemoteConsole(console, self.audit, self._clocks.mission_s)
                self._seats[name] = SeatView(remote)
            if seat := self._seat(page):  # Otherwise it is of their old sites, and about to go.
                if page in self._wanting and seat.remote.holder is None:
                    seat.remote.give_to(page)
                self._wanting.discard(page)
