"""The part of the audit log that the selector and the routers confirm, whichever console asked."""

from collections.abc import Collection
from contextlib import suppress
from dataclasses import asdict
from typing import Any

from assist_common import topics
from assist_common.errors import RefusedError
from assist_common.records import (
    Board,
    Instruction,
    Outcome,
    Receipt,
    Release,
    Reply,
    Safety,
    Stop,
    Stops,
    Ticket,
)
from assist_common.states import LEASE_STATES, Action, Answer, Ending
from assist_common.stops.book import StopBook
from assist_common.stops.rules import SUPERVISOR, Series, may_lift, series, stop_id
from assist_server.audit.log import Audit
from teleop_ui.supervisor.overview import AS_SUPERVISOR

MAX_KEPT, MAX_NOTED = 100, 2000
RESPONSES = (Answer.ANSWERED, Answer.PASSED, Answer.ON_SITE)
# Orders come first, so that of two messages that wait, the order is heard before its effect.
TOPICS: tuple[topics.Topic[Any], ...] = (
    *(topics.RELEASE, topics.INSTRUCTIONS, topics.RECEIPTS, topics.STOPS),
    *(topics.RESPONSES, topics.OUTCOMES, topics.BOARD),
)


class Witness:
    """Hears `TOPICS` and each router's `Safety`. What precedes its first news is history."""

    def __init__(self, audit: Audit) -> None:
        self.simulated: Collection[str] = ()
        self._audit = audit
        self._leases: dict[int, Ticket] = {}
        self._book = StopBook()
        self._listed = Stops()
        self._releasers: dict[Series, str] = {}
        self._instructions: dict[str, Instruction] = {}
        self._noted: dict[object, None] = {}  # Senders and the selector both repeat themselves.
        self._since_s: float | None = None

    def hear(self, news: object) -> None:
        match news:
            case Board():
                self._on_board(news)
            case Stops():
                self._on_list(news)
            case Safety():
                self._on_stops(news.stops, news.stamp_s)
            case Release():
                for stop in news.stops:
                    if may_lift(news.sender, stop) and series(stop) in self._book.held:
                        self._releasers[series(stop)] = news.name or news.sender
            case Instruction():
                self._instructions = dict([*self._instructions.items()][-MAX_KEPT:])
                self._instructions[news.id] = news
            case Receipt():
                self._on_receipt(news)
            case Reply() if news.answer in RESPONSES and self._is_news(news, news.stamp_s):
                keys = ("rover", "lease_id", "choice", "point", "note")
                self._note(news.answer, news.operator, **{key: asdict(news)[key] for key in keys})
            case Outcome(ending=Ending.DECLINED) if self._is_news(news.id, news.stamp_s):
                self._note("decline", news.operator, rover=news.rover, lease_id=news.decision_id)

    def _note(self, event: str, user: str, **facts: object) -> None:
        label = {"simulated": True} if user in self.simulated else {}
        self._audit.note(event, user, **facts, **label)

    def _on_board(self, board: Board) -> None:
        before = self._leases
        self._leases = now = {t.lease_id: t for t in board.tickets if t.state in LEASE_STATES}
        for event, these, others in (("lease_end", before, now), ("lease", now, before)):
            for number in sorted(these.keys() - others.keys()):
                request = these[number].request
                facts = {"lease_id": number, "rover": request.rover, "request_id": request.id}
                self._note(event, these[number].operator, **facts)

    def _on_list(self, listing: Stops) -> None:
        """A list tells of a release once, and can be missed. A new selector may lack a stop."""
        before = self._listed.stops if self._listed.selector_id == listing.selector_id else ()
        kept = {series(stop) for stop in listing.stops}
        gone = [stop for stop in before if series(stop) not in kept]
        for stop in (*listing.lifted, *gone):
            held = self._book.held.get(series(stop))
            self._book.lift(stop)
            if held and series(stop) not in self._book.held:
                user = self._releasers.pop(series(stop), SUPERVISOR)  # As `assist release` acts.
                self._note("release", user, owner=held.owner, **_facts(held))
        self._listed = listing
        self._on_stops(listing.stops, listing.stamp_s)

    def _on_stops(self, stops: tuple[Stop, ...], now_s: float) -> None:
        since_s = self._since_s = min(self._since_s or now_s, now_s)
        for stop in stops:
            repeat = series(stop) in self._book.held
            with suppress(RefusedError):  # The book is full, and the robot is held already.
                if self._book.add(stop) and not repeat:
                    event = "stop" if stop.stamp_s >= since_s else "stop_in_force"
                    self._note(event, stop.owner, **_facts(stop))

    def _on_receipt(self, receipt: Receipt) -> None:
        user = _user(receipt.sender)
        facts = _subject(self._instructions.pop(receipt.id, Instruction()))
        if not receipt.refusal:
            self._note(receipt.action, user, **facts)
        elif self._is_first((receipt.id, user, receipt.refusal, receipt.stamp_s // 60)):
            self._note("refused", user, order=receipt.action, why=receipt.refusal, **facts)

    def _is_news(self, event: object, stamp_s: float) -> bool:
        return self._since_s is not None and stamp_s >= self._since_s and self._is_first(event)

    def _is_first(self, event: object) -> bool:
        if event in self._noted:
            return False
        self._noted[event] = None
        if len(self._noted) > MAX_NOTED:
            del self._noted[next(iter(self._noted))]
        return True


def note_unanswered(audit: Audit, order: Instruction) -> None:
    """Only the console that gave an order knows that no answer came."""
    audit.note("unanswered", _user(order.sender), order=order.action, **_subject(order))


def _user(sender: str) -> str:
    return sender.removesuffix(AS_SUPERVISOR) or SUPERVISOR


def _facts(stop: Stop) -> dict[str, str]:
    return {"rover": stop.rover, "cause": stop.cause, "reason": stop.reason, "id": stop_id(stop)}


def _subject(order: Instruction) -> dict[str, str]:
    subjects: dict[str, dict[str, str]] = {
        Action.REASSIGN: {"request_id": order.request_id, "operator": order.operator},
        Action.TAKE_CONTROL: {
            "rover": order.rover,
            "reason": order.reason,
            "operator": order.operator,
        },
        Action.ALLOW_APPRENTICE: {"rover": order.rover, "task_type": order.task_type},
        Action.FORBID_APPRENTICE: {"rover": order.rover, "task_type": order.task_type},
        Action.KEEP_OUT: {"rover": order.rover, "patch": " ".join(map(str, order.point))},
        Action.FORGET: {"rover": order.rover, "spot": order.request_id},
        Action.FORGET_ALL: {"rover": order.rover},
        Action.GIVE_BACK: {"rover": order.rover},
        Action.ACKNOWLEDGE: {"rover": order.rover, "alert": order.request_id},
    }
    return subjects.get(order.action, {})
