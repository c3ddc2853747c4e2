"""Requests that the selector refused, kept in view until the supervisor has seen them."""

from collections.abc import Iterable

from assist_common.records import Refusal

MAX_KEPT = 100


class Refusals:
    """Each robot's latest."""

    def __init__(self) -> None:
        self._open: dict[str, Refusal] = {}
        self._heard: dict[tuple[str, str], None] = {}  # Each repeat of a request is refused.

    @property
    def current(self) -> tuple[Refusal, ...]:
        """The newest first."""
        return tuple(reversed(self._open.values()))

    def hear(self, news: Refusal) -> None:
        if (news.rover, news.request_id) not in self._heard:
            self._heard[news.rover, news.request_id] = None
            self._open[news.rover] = news
        self._open = dict([*self._open.items()][-MAX_KEPT:])
        self._heard = dict.fromkeys([*self._heard][-MAX_KEPT:])

    def dismiss(self, shown: Iterable[object]) -> None:
        seen = set(shown)
        self._open = {robot: news for robot, news in self._open.items() if news not in seen}
