"""Camera frames as a bag keeps them: in JPEG, and only around requests for help."""

import io
from collections import defaultdict, deque
from collections.abc import Callable, Collection, Iterator
from typing import Generic, TypeVar

from assist_common.frame import Frame

T = TypeVar("T")
QUALITY = 75


def to_jpeg(frame: Frame) -> bytes:
    packed = io.BytesIO()
    frame.picture.save(packed, "JPEG", quality=QUALITY)
    return packed.getvalue()


class AroundRequests(Generic[T]):
    """Holds each robot's latest frames back, and lets through those near one of its requests."""

    def __init__(self) -> None:
        self._frames: dict[str, deque[tuple[float, T]]] = defaultdict(deque)
        self._asking: set[str] = set()
        self._asked_s: dict[str, float] = {}

    def hear(self, asking: Collection[str], now_s: float) -> None:
        """`asking` has the robots whose requests are open now."""
        self._asked_s |= dict.fromkeys([*self._asking, *asking], now_s)
        self._asking = set(asking)

    def put(self, rover: str, frame: T, now_s: float) -> None:
        self._frames[rover].append((now_s, frame))

    def keep_only(self, wanted: Callable[[T], bool]) -> None:
        for rover, frames in self._frames.items():
            self._frames[rover] = deque(item for item in frames if wanted(item[1]))

    def take(self, now_s: float, margin_s: float) -> Iterator[T]:
        self._asked_s = {r: at_s for r, at_s in self._asked_s.items() if now_s - at_s <= margin_s}
        for rover, frames in self._frames.items():
            while frames and now_s - frames[0][0] > margin_s:
                frames.popleft()
            while frames and (rover in self._asking or rover in self._asked_s):
                yield frames.popleft()[1]
