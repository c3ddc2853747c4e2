"""Everybody who is signed in: their pages, their desks, and what each may do."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any, Protocol

from assist_common.errors import InputError
from assist_common.frame import Frame
from assist_common.records import Ticket
from assist_common.states import TicketState
from teleop_ui import words
from teleop_ui.operator.console import OperatorConsole
from teleop_ui.operator.screen import Sight
from teleop_ui.operator.video import Video
from teleop_ui.picture import Packed
from teleop_ui.supervisor import experimenter, fleet, summary
from teleop_ui.supervisor.overview import Overview
from teleop_ui.web.audit import Audit
from teleop_ui.web.banner import alarm_of, banner
from teleop_ui.web.changes import Pictures
from teleop_ui.web.desk import ORDER_LIFE_S, TOO_LATE, Desk
from teleop_ui.web.fleet_view import FleetView
from teleop_ui.web.intent import Intent, read_intent
from teleop_ui.web.logins import Logins
from teleop_ui.web.lookout import Lookout
from teleop_ui.web.page import REFUSED, SIGNED_OUT, Page, Shown
from teleop_ui.web.seat_view import SeatView, lobby

MAX_PAGES, MAX_PAGES_OF_USER = 200, 8
BUSY_S = 0.03  # Between turns, for an operator with a request.
IDLE_S, IDLE_S_PER_PAGE = 0.06, 0.005
REVIEW_S = 0.25
SILENT_S = 5.0
ORDERS = ("order", "rover", "reassign", "study")
_QUIET = ("echo", "drawn", "pad", "drag")


class Consoles(Protocol):
    def open(self, operator: str) -> OperatorConsole: ...
    def close(self, console: OperatorConsole) -> None: ...
    def watch(self, rover: str, see: Callable[[Frame | Packed], object]) -> Callable[[], None]: ...


@dataclass(frozen=True)
class Clocks:
    steady_s: Callable[[], float]
    mission_s: Callable[[], float]


class Room:
    """Use it from the thread that runs the ROS callbacks, and call `tick` every few ms."""

    def __init__(
        self, overview: Overview, consoles: Consoles, logins: Logins, audit: Audit, clocks: Clocks
    ) -> None:
        self.overview, self.logins, self.audit = overview, logins, audit
        self.pages: dict[Page, Lookout] = {}
        self.pictures = Pictures()
        self._consoles, self._clocks = consoles, clocks
        self._fleet = FleetView(overview, clocks.steady_s)
        self._seats: dict[str, SeatView] = {}
        self._wanting: set[Page] = set()  # They get their seat once the roster has it.
        self._leaving: list[OperatorConsole] = []
        self._leases: dict[int, Ticket] = {}
        self._reviewed_s = -math.inf

    @property
    def busy(self) -> bool:
        return any(seat.desk.console.seat.ticket for seat in self._seats.values())

    def join(self, page: Page, *, wants_seat: bool) -> None:
        """A page gets the seat if no other has it, or if it is the holder on a new socket."""
        for old in [p for p in self.pages if (p.you, p.tab) == (page.you, page.tab) and p.tab]:
            self._close(old, REFUSED, "")
        own = sum(each.you.name == page.you.name for each in self.pages)
        if len(self.pages) >= MAX_PAGES or own >= MAX_PAGES_OF_USER:
            page.socket.close(REFUSED, "Too many tabs are open: close one.")
            return
        self.pages[page] = Lookout(self._consoles.watch, self._clocks.mission_s)
        if wants_seat:
            self._wanting.add(page)
        self._seat_pages()

    def part(self, page: Page) -> None:
        if page in self.pages:
            self.pages.pop(page).follow(None)
            self._wanting.discard(page)
            if desk := self._desk(page):
                desk.part(page)

    def hear(self, page: Page, message: str) -> None:
        if page not in self.pages:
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
            page.due_s = -math.inf

    def tick(self) -> None:
        now_s = self._clocks.steady_s()
        if now_s - self._reviewed_s >= REVIEW_S:
            self._reviewed_s = now_s
            self._review(now_s)
        self._note_leases()
        idle_s = max(IDLE_S, IDLE_S_PER_PAGE * len(self.pages))
        for seat in self._seats.values():
            desk = seat.desk
            busy = desk.console.seat.ticket is not None
            if desk.tick(BUSY_S if busy else idle_s) and desk.holder:
                desk.holder.due_s = -math.inf
        ready = sorted((page for page in self.pages if page.ready), key=lambda page: page.due_s)
        for page in ready:
            page.due_s = now_s + idle_s * (2 if self._holds(page) else 1)
            self._show(page)
            if self._clocks.steady_s() - now_s > BUSY_S / 6:  # A key press may be waiting.
                break

    def close(self) -> None:
        for page in [*self.pages]:
            self._close(page, 1001, "The server has stopped.")
        for console in (*self._leaving, *(seat.desk.console for seat in self._seats.values())):
            self._consoles.close(console)
        self._seats, self._leaving = {}, []

    def _desk(self, page: Page) -> Desk | None:
        seat = self._seats.get(page.you.name) if page.you.role != "viewer" else None
        return seat.desk if seat else None

    def _holds(self, page: Page) -> bool:
        desk = self._desk(page)
        return desk is not None and desk.holder is page

    def _close(self, page: Page, code: int, reason: str) -> None:
        self.part(page)
        page.socket.close(code, reason)

    def _review(self, now_s: float) -> None:
        self.logins.follow_users()
        for page in [*self.pages]:
            if self.logins.identify(page.cookie) != page.you:
                self.audit.note("signed_out", page.you.name)
                self._close(page, SIGNED_OUT, "")
            elif page.ticks.silence_s(now_s) > SILENT_S:
                self._close(page, 1001, "")
        present = {page.you.name for page in self.pages if page.you.role != "viewer"}
        for name, seat in [*self._seats.items()]:
            if name not in present and (seat.desk.abandoned or name not in self.logins.users):
                self._leaving.append(self._seats.pop(name).desk.console)
        self._let_leave()
        self._seat_pages()

    def _let_leave(self) -> None:
        """A console that is done with stays only to repeat a stop until it is stored."""
        for console in [*self._leaving]:
            console.seat.held = False
            console.safety.sender.tick()
            if not console.safety.sender.unstored:
                self._leaving.remove(console)
                self._consoles.close(console)

    def _seat_pages(self) -> None:
        seats = words.seats(self.overview.roster)
        for page in self.pages:
            name = page.you.name
            if name not in seats or page.you.role == "viewer":
                continue
            if name not in self._seats:
                desk = Desk(self._consoles.open(name), self.audit, self._clocks.mission_s)
                self._seats[name] = SeatView(desk)
            if page in self._wanting and self._seats[name].desk.holder is None:
                self._seats[name].desk.give_to(page)
            self._wanting.discard(page)

    def _note_leases(self) -> None:
        tickets = self.overview.board.tickets
        leases = {t.lease_id: t for t in tickets if t.state == TicketState.LEASED}
        for event, these, others in (
            ("lease_end", self._leases, leases),
            ("lease", leases, self._leases),
        ):
            for number in sorted(these.keys() - others.keys()):
                request = these[number].request
                facts = {"lease_id": number, "rover": request.rover, "request_id": request.id}
                self.audit.note(event, these[number].operator, **facts)
        self._leases = leases

    def _obey(self, page: Page, intent: Intent) -> None:
        now_s, desk = self._clocks.steady_s(), self._desk(page)
        if intent.do in ("echo", "pad"):
            page.ticks.echo(intent.tick, now_s)
        if intent.do == "drawn":
            page.stream.drawn(intent.number, page.ticks.round_trip_s, now_s)
        elif intent.do == "look":
            page.looking, page.filter = intent.action, intent.text[: summary.MAX_FILTER]
        elif intent.do == "focus":
            page.focused = intent.number == 1
        elif intent.do == "stop":
            self._stop(page, intent)
        elif intent.do in ORDERS:
            self._order(page, intent)
        elif desk and intent.do != "echo":
            desk.obey(page, intent)
        if desk:
            desk.follow_holder()

    def _stop(self, page: Page, intent: Intent) -> None:
        """However late. One that is not confirmed is shown as undelivered, and comes again."""
        name, desk = page.you.name, self._desk(page)
        if intent.action == "fleet" and self._supervises(page, intent):
            if not intent.text:
                self.overview.stop_all(name)
            elif single := fleet.single(self.overview, intent.text):
                self.overview.act("stop", single, name)
            else:
                return
            self.audit.note("stop", name, rover=intent.text)
        elif not (intent.action == "seat" and desk and desk.stop(intent.text)):
            return
        page.stopped = [*page.stopped[-summary.MAX_LINES :], intent.number]

    def _supervises(self, page: Page, intent: Intent) -> bool:
        if page.you.role != "supervisor":
            page.notice = "Only a supervisor can do that."
            self.audit.note("refused", page.you.name, why=f"{intent.do} needs a supervisor")
        return page.you.role == "supervisor"

    def _order(self, page: Page, intent: Intent) -> None:
        if not self._supervises(page, intent):
            return
        name = page.you.name
        shown = page.ticks.shown(intent.tick, self._clocks.steady_s(), ORDER_LIFE_S)
        status = shown and (shown.single if intent.do == "rover" else shown.headline)
        if shown is None:
            page.notice = TOO_LATE
        elif intent.do == "reassign":
            self.overview.reassign(intent.text, intent.action)
            self.audit.note("reassign", name, request_id=intent.text, operator=intent.action)
        elif intent.do == "study" and intent.action in experimenter.ACTIONS:
            self.overview.conduct(intent.action, name, intent.text, intent.number)
            self.audit.note(f"study_{intent.action}", name, trial=intent.number)
        elif status and intent.action in status.actions:
            self.overview.act(intent.action, status, name)
            self.audit.note(intent.action, name, shown=f"{status.title}: {status.detail}")

    def _show(self, page: Page) -> None:
        role, seat = page.you.role, self._seats.get(page.you.name) if self._desk(page) else None
        tabs = ["drive"] * (role == "operator" or seat is not None)
        tabs += ["fleet", "history"] * (role != "operator")
        view: dict[str, Any] = dict.fromkeys(("seat", "headline", "fleet", "call"))
        cameras: dict[str, tuple[Sight, Video]] = {}
        shown, watching = Shown(), role != "operator" and page.looking == "fleet"
        if role != "operator":
            headline = self._fleet.headline(supervisor=role == "supervisor")
            view |= {"headline": banner(headline, summary.ACTIONS), "call": alarm_of(headline)}
            shown = Shown(headline=headline)
        self.pages[page].follow(self._in_view(page.filter) if watching else None)
        if watching:
            view["fleet"], single = self._fleet.view(page.filter, supervisor=role == "supervisor")
            shown, cameras = replace(shown, single=single), self.pages[page].cameras()
        if seat:
            status, own = seat.status(page), seat.desk.console.seat
            view |= {"seat": seat.view(page, status), "call": view["call"] or seat.call(status)}
            shown = replace(shown, turn=own.turn, step=own.briefing.step if own.briefing else 0)
            cameras = seat.cameras() if page.looking == "drive" else cameras
        elif role == "operator":
            heard = self.overview.roster if self.overview.roster.rovers else None
            view["seat"] = lobby(heard, page.you.name)
        view |= {
            "tabs": tabs,
            "round_trip_ms": round(page.ticks.round_trip_s * 100) * 10,
            "cameras": [{**vars(s), "frame": None, "source": n} for n, (s, _) in cameras.items()],
        }
        videos = {name: video for name, (_, video) in cameras.items()}
        page.show(view, shown, videos, self.pictures)
        if watching or self._holds(page):
            for name, video in videos.items():
                video.lag_s = page.stream.lag_s(name, video)

    def _in_view(self, text: str) -> str | None:
        """The robot whose camera the fleet's page shows."""
        rovers = self.overview.roster.rovers
        rover = rovers[0] if len(rovers) == 1 else text.strip()
        return rover if rover in rovers and self.overview.robots[rover].camera_topics else None
