"""One request that is scored later or never: repeat it, and learn how it ended."""

from collections.abc import Callable
from dataclasses import dataclass, replace

from assist_common.records import Board, HelpRequest, Outcome, Refusal, Reply, Score, Ticket
from assist_common.states import Answer, Ending


@dataclass(frozen=True, kw_only=True)
class HelpResult:
    """The result of AskForHelp.action."""

    ending: str
    request_id: str
    lease_id: int = 0
    operator: str = ""
    choice: str = ""
    point: tuple[float, ...] = ()
    note: str = ""
    refusal: str = ""


class Asker:
    """Call `repeat` twice a second, until there is a `result`."""

    def __init__(self, request: HelpRequest, send: Callable[[HelpRequest | Score], None]) -> None:
        self.request = replace(request, scores_later=True)
        self.ticket: Ticket | None = None
        self.result: HelpResult | None = None
        self._send = send
        self._withdrawn = False
        send(self.request)

    def withdraw(self) -> None:
        if not self._withdrawn:
            self._withdrawn = True
            self.repeat()

    def repeat(self) -> None:
        if self.result:
            return
        if self.ticket is None:
            self._send(self.request)
        if self._withdrawn:
            self._send(Score(request_id=self.request.id, rover=self.request.rover, withdrawn=True))

    def hear_board(self, board: Board) -> None:
        wanted = self.request.id, self.request.rover
        mine = (t for t in board.tickets if (t.request.id, t.request.rover) == wanted)
        self.ticket = next(mine, None)

    def hear(self, news: Reply | Outcome | Refusal) -> None:
        name = self.request.id
        if self.result or (news.request_id, news.rover) != (name, self.request.rover):
            return
        match news:
            case Refusal() if self.ticket is None:
                self.result = HelpResult(
                    ending=Ending.REFUSED, request_id=name, note=news.reason, refusal=news.code
                )
            case Reply() if news.answer != Answer.PASSED:
                self.result = HelpResult(
                    ending=news.answer,
                    request_id=name,
                    lease_id=news.lease_id,
                    operator=news.operator,
                    choice=news.choice,
                    point=news.point,
                    note=news.note,
                )
            case Outcome(final=True) if news.reply.answer not in ("", Answer.PASSED):
                self.hear(news.reply)
            case Outcome(final=True):
                self.result = HelpResult(
                    ending=news.ending,
                    request_id=name,
                    lease_id=news.decision_id,
                    operator=news.operator,
                )
