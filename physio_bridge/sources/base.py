"""What the bridge asks of a source."""

import threading
import time
from collections import deque
from typing import NamedTuple

from physio_bridge.signals import PHASIC, Track, lost

JOIN_S = 2.0


class Now(NamedTuple):
    mission_s: float
    steady_s: float


class Feed:
    """A source of tracks. Neither `poll` nor `close` may wait for a device.

    A real heart does not follow the simulator's speed, so live sensors are timed on the
    steady clock.
    """

    on_mission_clock = False
    hold_s = 0.0
    withheld = frozenset({PHASIC})  # Indicators that nobody asked for.

    def __init__(self, *signals: str) -> None:
        self.signals = signals  # Those that it is sure to give.
        self.problem = ""  # Why nothing can arrive, if that is known.
        self.inbox: deque[Track] = deque(maxlen=1000)  # Safe to fill from another thread.

    def poll(self, now: Now) -> list[Track]:
        """What arrived since the last call."""
        return [self.inbox.popleft() for _ in range(len(self.inbox))]

    def rewind(self) -> None:
        """The mission clock went back."""
        self.inbox.clear()

    def close(self) -> None:
        """Let go of the device."""

    def join(self) -> None:
        """Wait a moment for `close` to take effect."""


class ThreadFeed(Feed):
    """A feed whose device is served by a thread, which tries again whenever `serve` ends."""

    retry_s = 1.0

    def __init__(self, *signals: str) -> None:
        super().__init__(*signals)
        self.closed = threading.Event()
        self._thread = threading.Thread(target=self._run, daemon=True)
        self._connected = False

    def serve(self) -> None:
        """Deliver tracks until `closed`. Raise an error that says why the device is lost."""
        raise NotImplementedError

    def deliver(self, track: Track) -> None:
        self.problem, self._connected = "", True
        self.inbox.append(track)

    def poll(self, now: Now) -> list[Track]:
        if self._thread.ident is None:
            self._thread.start()
        return super().poll(now)

    def close(self) -> None:
        self.closed.set()

    def join(self) -> None:
        if self._thread.is_alive():
            self._thread.join(JOIN_S)

    def _run(self) -> None:
        while not self.closed.is_set():
            try:
                self.serve()
            except Exception as error:  # Drivers raise errors of many kinds; each is shown.
                self.problem = str(error) or type(error).__name__
            if self._connected:
                self._connected = False
                self.inbox.extend(lost(signal, time.monotonic()) for signal in self.signals)
            self.closed.wait(self.retry_s)
