"""A node's open requests that are scored later or never, on their topics."""

from collections.abc import Callable

from assist_common import topics
from assist_common.bus.base import Bus
from assist_common.records import Board, HelpRequest, Outcome, Refusal, Reply, Score
from assist_selector.client.asker import Asker

_REPEAT_S = 0.5


class Asks:
    """`on_news` is called whenever an asker's ticket or result may have changed."""

    def __init__(self, bus: Bus, on_news: Callable[[], None]) -> None:
        self.send_score = bus.publisher(topics.SCORES)
        self._send_ask = bus.publisher(topics.REQUESTS)
        self._on_news = on_news
        self._askers: list[Asker] = []
        bus.subscribe(topics.BOARD, self._hear_board)
        bus.subscribe(topics.RESPONSES, self._hear)
        bus.subscribe(topics.OUTCOMES, self._hear)
        bus.subscribe(topics.REFUSALS, self._hear)
        bus.every(_REPEAT_S, lambda: self._tell(Asker.repeat))

    def open(self, request: HelpRequest) -> Asker:
        self._askers.append(Asker(request, self._send))
        return self._askers[-1]

    def _hear_board(self, board: Board) -> None:
        self._tell(lambda asker: asker.hear_board(board))

    def _hear(self, news: Reply | Outcome | Refusal) -> None:
        self._tell(lambda asker: asker.hear(news))

    def _tell(self, tell: Callable[[Asker], None]) -> None:
        for asker in self._askers:
            tell(asker)
        self._askers = [asker for asker in self._askers if asker.result is None]
        self._on_news()

    def _send(self, record: HelpRequest | Score) -> None:
        if isinstance(record, Score):
            self.send_score(record)
        else:
            self._send_ask(record)
