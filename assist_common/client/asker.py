"""One Ask, from a robot's end: repeat it until it is heard, and learn how it ended."""

from collections.abc import Callable
from dataclasses import dataclass, replace

from assist_common.records import Ask, Board, Outcome, Refusal, Response, Score, Ticket
from assist_common.states import Ending, ResponseKind

ASKED = "asked"  # The `failure` of such a request, by which a HelpClient knows to leave it alone.
_WAITS = 6  # Repeats to wait for the Response that an Outcome may have overtaken.


@dataclass(frozen=True, kw_only=True)
class Result:
    """The result of AskForHelp.action."""

    ending: str
    request_id: str
    lease_id: int = 0
    operator: str = ""
    choice: str = ""
    point: tuple[float, ...] = ()
    note: str = ""


class Asker:
    """Call `repeat` twice a second, until there is a `result`."""

    def __init__(self, ask: Ask, send: Callable[[Ask | Score], None]) -> None:
        self.request = replace(ask.request, failure=ASKED)
        self.ticket: Ticket | None = None
        self.result: Result | None = None
        self._ask = replace(ask, request=self.request)
        self._send = send
        self._withdrawn = False
        self._closed: Result | None = None
        self._waits = 0
        send(self._ask)

    def withdraw(self) -> None:
        if not self._withdrawn:
            self._withdrawn = True
            self.repeat()

    def repeat(self) -> None:
        self._waits += self._closed is not None
        if self._waits > _WAITS:
            self.result = self.result or self._closed
        if self.result:
            return
        if self.ticket is None:
            self._send(self._ask)
        if self._withdrawn:
            self._send(Score(request_id=self.request.id, rover=self.request.rover, withdrawn=True))

    def hear_board(self, board: Board) -> None:
        wanted = self.request.id, self.request.rover
        mine = (t for t in board.tickets if (t.request.id, t.request.rover) == wanted)
        self.ticket = next(mine, None)

    def hear(self, news: Response | Outcome | Refusal) -> None:
        name = self.request.id
        if self.result or (news.request_id, news.rover) != (name, self.request.rover):
            return
        match news:
            case Refusal() if self.ticket is None:
                self.result = Result(ending=Ending.REFUSED, request_id=name, note=news.reason)
            case Response() if news.kind != ResponseKind.PASSED:
                self.result = Result(
                    ending=news.kind,
                    request_id=name,
                    lease_id=news.lease_id,
                    operator=news.operator,
                    choice=news.choice,
                    point=news.point,
                    note=news.note,
                )
            case Outcome(final=True):
                self._closed = Result(
                    ending=news.ending,
                    request_id=name,
                    lease_id=news.decision_id,
                    operator=news.operator,
                )
                if news.ending in (Ending.EXPIRED, Ending.WITHDRAWN):
                    self.result = self._closed
