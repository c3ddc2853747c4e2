"""Deliver one destination's events from a thread of their own, so that none holds up another."""

import math
import threading
from collections import deque
from collections.abc import Generator, Sequence
from contextlib import closing
from queue import SimpleQueue
from typing import NamedTuple, Protocol

from assist_server.alerts.events import Event

MAX_DELAY_S = 60.0
DROP_SHOWN_S = 5.0  # At least, however soon the next event is delivered.


class Attempt(NamedTuple):
    """`fault` is empty if they were delivered, and never holds a secret."""

    events: Sequence[Event]
    fault: str = ""
    hopeless: bool = False  # These will never do, but the next may.


class Destination(Protocol):
    name: str
    in_order: bool  # Otherwise what has failed goes behind the rest.

    def send(self, events: Sequence[Event]) -> Generator[Attempt, None, None]: ...


class Courier:
    """An event leaves `unsent` once it is delivered."""

    def __init__(self, destination: Destination, unsent: deque[Event]) -> None:
        self.problem = ""
        self._destination, self._unsent = destination, unsent
        self._attempts: SimpleQueue[Attempt] = SimpleQueue()
        self._closed = False
        self._dropped_s = -math.inf
        self._delay_s = self._next_s = 0.0
        self._thread = self._start(())  # That checks the address before there is any alert.

    def tick(self, now_s: float) -> None:
        """Returns at once."""
        busy = self._thread.is_alive()
        self._settle(now_s)
        if self._unsent and not busy and now_s >= self._next_s:
            self._thread = self._start(tuple(self._unsent))

    def close(self) -> None:
        self._closed = True
        self._settle(0.0)

    def _start(self, events: Sequence[Event]) -> threading.Thread:
        (thread := threading.Thread(target=self._send, args=(events,), daemon=True)).start()
        return thread

    def _send(self, events: Sequence[Event]) -> None:
        with closing(self._destination.send(events)) as attempts:
            for attempt in attempts:
                self._attempts.put(attempt)
                if self._closed or (attempt.fault and not attempt.hopeless):
                    return

    def _settle(self, now_s: float) -> None:
        gone, failed = set(), None
        while not self._attempts.empty():
            attempt = self._attempts.get()
            if attempt.fault and not attempt.hopeless:
                failed = attempt
                continue
            gone |= {event.id for event in attempt.events}
            self._delay_s = 0.0
            if attempt.fault:
                self.problem = f"{attempt.fault}, so this was dropped: {attempt.events[0].text}"
                self._dropped_s = now_s
            elif now_s - self._dropped_s > DROP_SHOWN_S:
                self.problem = ""
        if not (gone or failed):
            return
        left = [event for event in self._unsent if event.id not in gone]
        if failed and not self._destination.in_order:
            behind = {event.id for event in failed.events}
            left.sort(key=lambda event: event.id in behind)
        self._unsent.clear()
        self._unsent.extend(left)
        if failed:
            self._delay_s = min(max(1.0, 2 * self._delay_s), MAX_DELAY_S)
            self._next_s = now_s + self._delay_s
            full = ", and older ones are dropped" if len(left) == self._unsent.maxlen else ""
            again = f"; {len(left)} unsent will be tried again{full}" if left else ""
            self.problem, self._dropped_s = failed.fault + again, -math.inf
