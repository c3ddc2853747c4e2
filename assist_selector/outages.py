"""Time that the stack lost, which is nobody's to answer for."""

import math
from collections.abc import Callable

from assist_common.mission.model import HelpSettings
from assist_common.states import TicketState
from assist_selector.entries import Outage
from assist_selector.open_request import OpenRequest
from assist_selector.state import SelectorState

STALL_S = 2.0  # A shorter hold-up of the selector is not noticed at a console.
CATCH_UP_S = 0.3  # After a stall, the simulator's clock is old until its messages are read.
STEP_S = 1.0  # The least that is worth an entry.


class Outages:
    def __init__(self, state: SelectorState, commit: Callable[[Outage], None]) -> None:
        self._state = state
        self._commit = commit
        self._from_s: float | None = None
        self._ends_s = math.inf
        self._watched_s = 0.0
        self._hindered_s: dict[int, tuple[float, float]] = {}  # By lease: in all, and stored.

    @property
    def under_way(self) -> bool:
        return self._from_s is not None

    def begin(self, from_s: float) -> None:
        """The selector has not worked since this mission time."""
        self._ends_s = math.inf
        if self._from_s is None and from_s:
            self._from_s = from_s

    def catch_up(self, now_s: float, steady_s: float) -> None:
        if self._from_s is None:
            return
        if self._ends_s == math.inf or now_s - self._from_s >= STEP_S:
            if self._state.open:
                self._commit(Outage(stamp_s=now_s, duration_s=max(now_s - self._from_s, 0.0)))
            self._ends_s = min(self._ends_s, steady_s + CATCH_UP_S)
            self._from_s = now_s
        self._watched_s = now_s
        if steady_s >= self._ends_s:
            self._from_s = None

    def watch_leases(
        self, now_s: float, hindered: Callable[[OpenRequest], bool], limits: HelpSettings
    ) -> None:
        """Give back the time in which an offer or a lease was held up, up to a whole limit."""
        step_s, self._watched_s = max(now_s - self._watched_s, 0.0), now_s
        before, self._hindered_s = self._hindered_s, {}
        for case in self._state.active:
            if case.state == TicketState.SCORING or not case.occupies:
                continue
            lost_s, stored_s = before.get(case.lease_id, (0.0, 0.0))
            if hindered(case):
                since_s = now_s - (case.accepted_s or case.offered_s)
                lost_s = min(lost_s + min(step_s, since_s), limits.recovery_limit_s)
            if lost_s - stored_s >= STEP_S:
                outage_s, stored_s = lost_s - stored_s, lost_s
                rover, name = case.key
                self._commit(
                    Outage(stamp_s=now_s, duration_s=outage_s, request_id=name, rover=rover)
                )
            self._hindered_s[case.lease_id] = lost_s, stored_s
