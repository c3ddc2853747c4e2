"""Whether this console has the operator's seat, and whether they are available in it."""

from collections.abc import Callable

from assist_common.records import Claim, Outcome
from assist_common.states import Ending
from teleop_ui import words
from teleop_ui.operator.claim import SeatClaim
from teleop_ui.operator.seat import News, Seat
from teleop_ui.operator.situation import Situation


class Attendance(Situation):
    def __init__(
        self,
        seat: Seat,
        send_claim: Callable[[Claim], None],
        mission_s: Callable[[], float],
        steady_s: Callable[[], float],
    ) -> None:
        super().__init__(seat, mission_s, steady_s)
        self.claim = SeatClaim(seat.operator, send_claim, mission_s, steady_s)
        self.away_because = ""  # Empty if the operator chose it.
        self._answered: int | None = None  # The last offer that was.
        seat.held = False
        seat.listeners.append(self._on_news)

    def on_claim(self, claim: Claim) -> None:
        self.claim.hear(claim)
        if self.seat.held and not self.claim.held:
            self._go_away("Another console had your seat.")
        self._follow_claim()

    def _on_news(self, news: News, rover: str) -> None:
        if not (isinstance(news, Outcome) and news.ending == Ending.TIMEOUT):
            return
        if self.seat.held and news.decision_id != self._answered:
            self._go_away(f"You did not answer {news.rover} in time.")

    def _take_over(self) -> None:
        if self.claim.taken:
            self.claim.take_over()
            self.seat.available = True
            self._follow_claim()

    def _follow_claim(self) -> None:
        seat = self.seat
        seat.held = self.claim.held and not words.seat_refusal(seat.roster, seat.operator)

    def _go_away(self, because: str) -> None:
        self.seat.available, self.away_because = False, because

    def _toggle_away(self) -> None:
        """Going away declines an open offer. Whoever has control must hand it back first."""
        if self.seat.held and not self.seat.in_control:
            self.seat.available, self.away_because = not self.seat.available, ""
            if not self.seat.available:
                self.seat.decline()
