"""Requests that got no help, kept in view until the supervisor has seen them."""

from collections.abc import Iterable

from assist_common.records import Outcome, Refusal
from assist_common.states import Ending

MAX_KEPT = 100


class Unhelped:
    """A rover's latest refusal, and its latest expiry of each task type until one is recovered."""

    def __init__(self) -> None:
        self._open: dict[tuple[str, str | None], Outcome | Refusal] = {}
        self.dismissed_id = 0  # No outcome up to this one is news.
        self._refused_ids: dict[tuple[str, str], None] = {}

    @property
    def current(self) -> tuple[Outcome | Refusal, ...]:
        """The newest first."""
        return tuple(reversed(self._open.values()))

    def hear(self, news: Outcome | Refusal) -> None:
        if isinstance(news, Refusal):
            if (news.rover, news.request_id) not in self._refused_ids:  # Each repeat is refused.
                self._refused_ids[news.rover, news.request_id] = None
                self._open[news.rover, None] = news
        elif news.ending == Ending.EXPIRED and news.id > self.dismissed_id:
            self._open[news.rover, news.task_type] = news
        elif news.ending == Ending.RECOVERED:
            self._open.pop((news.rover, news.task_type), None)
        if len(self._open) > MAX_KEPT:
            del self._open[next(iter(self._open))]
        if len(self._refused_ids) > MAX_KEPT:
            del self._refused_ids[next(iter(self._refused_ids))]

    def dismiss(self, shown: Iterable[object]) -> None:
        seen = set(shown)
        ids = [news.id for news in seen if isinstance(news, Outcome)]
        self.dismissed_id = max([self.dismissed_id, *ids])
        self._open = {key: news for key, news in self._open.items() if news not in seen}
