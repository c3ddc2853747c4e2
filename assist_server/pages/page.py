"""One browser tab's socket: what it has been told, and how far behind it is."""

import json
import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, Protocol

from assist_server.accounts.logins import Identity
from teleop_ui.operator.seat import Turn
from teleop_ui.operator.video import Video
from teleop_ui.screen.parts import Group
from teleop_ui.web.cameras import Cameras
from teleop_ui.web.changes import Pictures, changes, plain
from teleop_ui.web.intent import Intent
from teleop_ui.web.stream import Stream
from teleop_ui.web.ticks import JITTER, Ticks
from teleop_ui.words import Status

# These two times are beyond the link's usual round trip.
MAX_BACKLOG_S = 0.6  # Unanswered for longer, a page is sent nothing more.
ORDER_LIFE_S = 1.5  # Of any intent that moves nothing, but for a stop, which never lapses.
MAX_RATE_HZ, MAX_BURST = 200, 400
GONE, REFUSED, SIGNED_OUT = 1001, 1008, 4401  # Codes of a closed socket.
TOO_LATE = "That reached the server too late, so it was not done."


class Socket(Protocol):
    """Neither call may wait."""

    def send(self, message: str | bytes) -> None: ...
    def close(self, code: int, reason: str) -> None: ...


@dataclass(frozen=True)
class Shown:
    """What a page's buttons stood for."""

    turn: Turn | None = None
    sent_s: float = 0.0
    headline: Status | None = None


class Page:
    def __init__(
        self, you: Identity, cookie: str, tab: str, socket: Socket, steady_s: Callable[[], float]
    ) -> None:
        self.you, self.cookie, self.tab, self.socket = you, cookie, tab, socket
        self.ticks: Ticks[Shown] = Ticks(steady_s())
        self.stream = Stream()
        self.looking = ""  # The view on show; empty in a hidden tab.
        self.filter = self.site = ""
        self.picked: tuple[float, ...] = ()  # On the fleet's map.
        self.form: Group | None = None  # Above its fleet, until it is closed.
        self.focused = False
        self.due_s = -math.inf
        self.notice = ""
        self.stopped: list[int] = []  # The page's numbers of stops, to be confirmed.
        self._steady_s = steady_s
        self._view: object = None
        self._allowance, self._allowance_s = float(MAX_BURST), steady_s()

    @property
    def ready(self) -> bool:
        now_s = self._steady_s()
        overdue_s = self.ticks.backlog_s(now_s) - (1 + JITTER) * self.ticks.round_trip_s
        return now_s >= self.due_s and overdue_s < MAX_BACKLOG_S

    def shown_for(self, intent: Intent) -> Shown | None:
        """What an order was meant for. None if it is too late, which the person is told."""
        shown = self.ticks.shown(
            intent.tick, self._steady_s(), ORDER_LIFE_S + self.ticks.patience_s
        )
        self.notice = self.notice if shown else TOO_LATE
        return shown

    def within_rate(self) -> bool:
        """Counts one message from the page."""
        now_s = self._steady_s()
        earned = (now_s - self._allowance_s) * MAX_RATE_HZ
        self._allowance, self._allowance_s = min(self._allowance + earned, MAX_BURST) - 1, now_s
        return self._allowance >= 0

    def show(
        self,
        view: Mapping[str, Any],
        shown: Shown,
        videos: Mapping[str, Video],
        pictures: Pictures,
        large: int = 1,
    ) -> None:
        now_s = self._steady_s()
        message = {
            "tick": self.ticks.send(shown, now_s),
            "changes": plain([*changes(self._view, view)], pictures),
            "notice": self.notice,
            "stopped": self.stopped,
        }
        self._view, self.notice, self.stopped = view, "", []
        self.socket.send(json.dumps({k: v for k, v in message.items() if v}, separators=(",", ":")))
        self.stream.follow(videos, self.ticks.round_trip_s, large)

    def film(self, cameras: Cameras) -> None:
        """Pictures do not wait for the page's turn."""
        for picture in self.stream.messages(cameras, self._steady_s()):
            self.socket.send(picture)
