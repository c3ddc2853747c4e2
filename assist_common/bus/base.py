"""The bus, as a part sees it."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Protocol, TypeVar

from assist_common.topics import Topic

T = TypeVar("T")


class Timer(Protocol):
    def reset(self) -> None: ...

    def cancel(self) -> None: ...

    def is_canceled(self) -> bool: ...


@dataclass(frozen=True)
class End:
    """A publisher of a topic, or a listener to it."""

    node: str  # Its full name.
    type_name: str
    reliable: bool
    latched: bool


class Bus(Protocol):
    def now_s(self) -> float:
        """The mission clock; 0 until a simulator's first clock message."""

    def steady_s(self) -> float:
        """The clock of safety timeouts, which neither pauses nor goes back."""

    def publisher(self, topic: Topic[T]) -> Callable[[T], None]: ...

    def subscribe(self, topic: Topic[T], hear: Callable[[T], object], every_s: float = 0) -> None:
        """With `every_s`, only one message in so long is heard, and the others cost little."""

    def every(self, period_s: float, call: Callable[[], object]) -> Timer:
        """On the steady clock."""

    def branch(self) -> "Bus":
        """The same bus, for publishers, subscriptions and timers that are closed together."""

    def close(self) -> None:
        """End all that was made through this branch. It may be used again."""

    def resolve(self, name: str) -> str:
        """A topic's full name."""

    def publishers(self, name: str) -> list[End]: ...

    def listeners(self, name: str) -> list[End]: ...

    def published_by(self, node: str) -> dict[str, list[str]]:
        """The types of each topic that a node publishes."""
