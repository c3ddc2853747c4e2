"""Only one console holds an operator's seat."""

import math
import time
import uuid
from collections.abc import Callable

from assist_common.records import Claim

REPEAT_S = 0.5
LISTEN_S = 1.5  # Before a first claim, for a holder to be heard.
FREE_S = 3.0  # A holder that is silent for this long has gone.


class SeatClaim:
    """Only the holder claims. Of two, the higher turn wins, and then the console started first."""

    def __init__(
        self,
        operator: str,
        send: Callable[[Claim], None],
        mission_s: Callable[[], float],
        steady_s: Callable[[], float],
    ) -> None:
        self.held = False
        self._operator = operator
        self._console = f"{time.time_ns():020d}-{uuid.uuid4().hex[:8]}"
        self._send = send
        self._mission_s = mission_s
        self._steady_s = steady_s
        self._turn = self._rival_turn = 0
        self._rival_s = self._sent_s = self._ticked_s = -math.inf
        self._listen_until_s = math.inf

    @property
    def taken(self) -> bool:
        """By another console."""
        return not self.held and self._steady_s() - self._rival_s < FREE_S

    def hear(self, claim: Claim) -> None:
        if claim.console == self._console:
            return
        if not self.held or (-claim.turn, claim.console) < (-self._turn, self._console):
            self.held = False
            self._rival_turn, self._rival_s = claim.turn, self._steady_s()

    def take_over(self) -> None:
        if self.taken:
            self.held, self._turn = True, min(self._rival_turn + 1, 2**64 - 1)
            self._claim()

    def tick(self) -> None:
        now_s = self._steady_s()
        if now_s - self._ticked_s > LISTEN_S:  # Just started or woken: the silence was our own.
            self._listen_until_s = now_s + LISTEN_S
        self._ticked_s = now_s
        if not (self.held or self.taken) and now_s >= self._listen_until_s:
            self.held, self._turn = True, 0
        if self.held and now_s - self._sent_s >= REPEAT_S:
            self._claim()

    def _claim(self) -> None:
        self._sent_s = self._steady_s()
        self._send(
            Claim(
                stamp_s=self._mission_s(),
                operator=self._operator,
                console=self._console,
                turn=self._turn,
            )
        )
