"""Keeps the guessing of passwords slow, without counting one source's guesses against another.

A source is an address, or a browser in which that user has signed in before.
"""

import asyncio
import hmac
import math
import secrets
from collections import Counter, deque
from collections.abc import Callable

from assist_server.accounts.users import User, digest

MINUTE_S, HOUR_S = 60.0, 3600.0
MAX_OF_NAME_A_MINUTE, MAX_OF_NAME_AN_HOUR, MAX_A_MINUTE = 5, 30, 20
MAX_WAITING = 100
MAX_PROOFS = 8  # The users that one browser is known for.


class Throttle:
    """Counts each source's wrong passwords of the last hour."""

    def __init__(self, steady_s: Callable[[], float]) -> None:
        self._steady_s = steady_s
        self._order: deque[str] = deque()
        self._failures: dict[str, deque[tuple[float, str]]] = {}

    def count(self, source: str) -> int:
        return len(self._failures.get(source, ()))

    def wait_s(self, name: str, source: str) -> int:
        """0 if a try is allowed now."""
        now_s = self._steady_s()
        while self._order and self._failures[self._order[0]][0][0] <= now_s - HOUR_S:
            self._failures[oldest := self._order.popleft()].popleft()
            if not self._failures[oldest]:
                del self._failures[oldest]
        failures = self._failures.get(source, ())
        of_name = [at_s for at_s, who in failures if who == name]
        limits = (
            (of_name, MAX_OF_NAME_A_MINUTE, MINUTE_S),
            (of_name, MAX_OF_NAME_AN_HOUR, HOUR_S),
            ([at_s for at_s, _ in failures], MAX_A_MINUTE, MINUTE_S),
        )
        ends_s = [times[-most] + span_s for times, most, span_s in limits if len(times) >= most]
        return math.ceil(max([now_s, *ends_s]) - now_s)

    def fail(self, name: str, source: str) -> None:
        self._order.append(source)
        self._failures.setdefault(source, deque()).append((self._steady_s(), name))


class Line:
    """Tries go one at a time, and the source that has failed and asked the least goes first."""

    def __init__(self, throttle: Throttle) -> None:
        self._throttle = throttle
        self._waiting: dict[asyncio.Future[bool], str] = {}
        self._busy = False

    async def enter(self, source: str) -> bool:
        """False if the line is full of better claims. Otherwise, `leave` must follow."""
        place = asyncio.get_running_loop().create_future()
        self._waiting[place] = source
        if len(self._waiting) > MAX_WAITING:
            self._answer(self._in_order()[-1], served=False)
        if not self._busy:
            self._next()
        return bool(await place)

    def leave(self, rest_s: float) -> None:
        asyncio.get_running_loop().call_later(rest_s, self._next)

    def _next(self) -> None:
        self._busy = bool(self._waiting)
        if self._waiting:
            self._answer(self._in_order()[0], served=True)

    def _answer(self, place: asyncio.Future[bool], *, served: bool) -> None:
        del self._waiting[place]
        place.set_result(served)

    def _in_order(self) -> list[asyncio.Future[bool]]:
        asked: Counter[str] = Counter()
        ranks = {}
        for place, source in self._waiting.items():
            asked[source] += 1
            ranks[place] = asked[source] + self._throttle.count(source)
        return sorted(ranks, key=ranks.__getitem__)


def proof_in(cookie: str, user: User | None) -> str | None:
    """The part of a browser's cookie which shows that `user` has signed in there."""
    for proof in cookie.split(".")[:MAX_PROOFS]:
        if user and hmac.compare_digest(digest(proof), digest(_proof(proof[:16], user))):
            return proof
    return None


def with_proof(cookie: str, user: User) -> str:
    proof = proof_in(cookie, user) or _proof(secrets.token_hex(8), user)
    others = [each for each in cookie.split(".") if each.isalnum() and each != proof]
    return ".".join([proof, *others][:MAX_PROOFS])


def _proof(nonce: str, user: User) -> str:
    """The key is secret, as it rests on the password's salted hash. A new password voids it."""
    return nonce + hmac.new(user.mark.encode(), digest(nonce).encode(), "sha256").hexdigest()[:32]
