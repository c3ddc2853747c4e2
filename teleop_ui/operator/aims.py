"""What each kind of input applies to, and whether that has been on show for long enough."""

import math
from collections import defaultdict
from typing import Literal

from assist_common.records import HelpRequest
from teleop_ui.aim import Shown
from teleop_ui.operator.situation import Situation

NOTICE_S = 3.0
TOO_SOON = "The screen had just changed, so that press was ignored."
Subject = Literal["request", "numbers", "stops", "seat", "paths"]


class Aims:
    """`seen_s` is when the person last saw the screen, on the steady clock, if not now."""

    def __init__(self, situation: Situation) -> None:
        self.scene = 0  # Rises as the panel comes into view, and as a note or a query closes.
        self.shown: dict[Subject, Shown[object]] = defaultdict(lambda: Shown(None))
        self._situation, self._steady_s = situation, situation.steady_s
        self._in_view = Shown("")
        self._to_hand_on: Shown[HelpRequest | None] = Shown(None)
        self._ignored_s = -math.inf

    @property
    def subject(self) -> str:
        """Changes with what an answer would apply to."""
        return str(hash(self.shown["request"].current))

    @property
    def notice(self) -> str:
        return TOO_SOON if self._steady_s() - self._ignored_s < NOTICE_S else ""

    def look(self, *, work: object, numbered: bool, seat_taken: bool) -> set[Subject]:
        """Returns the subjects that have changed. `work` is what the request now asks for."""
        situation, seat, now_s = self._situation, self._situation.seat, self._steady_s()
        ticket, step = seat.ticket, (seat.briefing and seat.briefing.step, seat.options)
        offer = seat.turn and seat.turn.offer
        subjects: dict[Subject, object] = {
            "request": (self.scene, offer, work, step, seat.held, ticket and situation.senses),
            "numbers": (self.scene, offer, step) if numbered or seat.options else "pumps",
            "stops": (self.scene, situation.pressed_stops, situation.site_call, situation.disabled),
            "seat": seat_taken,
            "paths": [(each.lease_id, each.number) for each in seat.paths.tickets],
        }
        changed = {name for name, value in subjects.items() if value != self.shown[name].current}
        for name in changed:
            self.shown[name].show(subjects[name], now_s)
        self._in_view.show(seat.rover, now_s)
        self._to_hand_on.show(ticket.request if ticket and situation.can_hand_on else None, now_s)
        return changed

    def admits(self, subject: Subject, seen_s: float) -> bool:
        """The person is told of a press that it does not admit."""
        if not (aimed := self.shown[subject].settled(min(seen_s, self._steady_s()))):
            self.ignore()
        return aimed

    def ignore(self) -> None:
        self._ignored_s = self._steady_s()

    def robots_to_stop(self) -> list[str]:
        """If another robot has only just come into view, either may be meant."""
        return [*filter(None, dict.fromkeys(self._in_view.lately(self._steady_s())))]

    def request_to_hand_on(self, seen_s: float) -> HelpRequest | None:
        """The one that the person saw, even if it has just ended, as they will now type."""
        return next(filter(None, self._to_hand_on.lately(min(seen_s, self._steady_s()))), None)
