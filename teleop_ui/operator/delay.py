"""A radio link's delay."""

from collections import deque
from typing import Generic, TypeVar

T = TypeVar("T")


class DelayLine(Generic[T]):
    """Gives items back in order, `delay_s` after they went in. Past `capacity` the oldest go."""

    def __init__(self, delay_s: float = 0.0, capacity: int = 20_000) -> None:
        self.delay_s = delay_s
        self._items: deque[tuple[float, T]] = deque(maxlen=capacity)

    def put(self, item: T, now_s: float) -> None:
        self._items.append((now_s, item))

    def take(self, now_s: float) -> list[T]:
        """What has arrived. Items from before a reset of the clock are dropped."""
        arrived = []
        while self._items:
            sent_s, item = self._items[0]
            if sent_s <= now_s < sent_s + self.delay_s:
                break
            self._items.popleft()
            if sent_s <= now_s:
                arrived.append(item)
        return arrived
