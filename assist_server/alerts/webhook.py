"""Deliver events to a webhook, in order, from a thread of their own."""

import asyncio
import threading
from collections import deque
from dataclasses import asdict
from queue import SimpleQueue

import aiohttp

from assist_server.alerts.events import Event

TIMEOUT_S = 10.0
MAX_DELAY_S = 60.0
_REJECTED = (400, 413, 422)  # This event will never do, but the next may.


class Webhook:
    """An event leaves `unsent` once it is delivered. `problem` never holds the secret address."""

    def __init__(self, unsent: deque[Event]) -> None:
        self.problem = ""
        self._unsent = unsent
        self._answers: SimpleQueue[tuple[Event, int | str]] = SimpleQueue()
        self._posting = False
        self._delay_s = self._next_s = 0.0

    def tick(self, address: str, now_s: float) -> None:
        """Returns at once."""
        if not self._answers.empty():
            self._posting = False
            self._settle(*self._answers.get(), now_s)
        if self._unsent and not self._posting and now_s >= self._next_s:
            self._posting = True
            threading.Thread(
                target=self._send, args=(address, self._unsent[0]), daemon=True
            ).start()

    def _settle(self, event: Event, answer: int | str, now_s: float) -> None:
        delivered = isinstance(answer, int) and 200 <= answer < 300
        cause = f"it answered {answer}" if isinstance(answer, int) else answer
        if delivered or answer in _REJECTED:
            self._delay_s = 0.0
            self.problem = "" if delivered else f"{cause}, so this was dropped: {event.text}"
            if event in self._unsent:
                self._unsent.remove(event)
        else:
            self._delay_s = min(max(1.0, 2 * self._delay_s), MAX_DELAY_S)
            self._next_s = now_s + self._delay_s
            full = (
                ", and older ones are dropped" if len(self._unsent) == self._unsent.maxlen else ""
            )
            self.problem = f"{cause}; {len(self._unsent)} unsent will be tried again{full}"

    def _send(self, address: str, event: Event) -> None:
        answer: int | str
        try:
            answer = asyncio.run(_post(address, event))
        except asyncio.TimeoutError:
            answer = f"no answer in {TIMEOUT_S:g} s"
        except Exception as error:  # Whatever it was, the event must be tried again.
            answer = f"the call failed ({type(getattr(error, 'os_error', error)).__name__})"
        self._answers.put((event, answer))


async def _post(address: str, event: Event) -> int:
    """A redirect is not followed, since it would turn the POST into a GET that seems to succeed."""
    async with (
        aiohttp.ClientSession(timeout=aiohttp.ClientTimeout(total=TIMEOUT_S)) as session,
        session.post(address, json=asdict(event), allow_redirects=False) as response,
    ):
        return response.status
