"""A robot's end of the protocol: ask until heard, score the recovery, learn how it ended."""

import math
from collections.abc import Callable
from dataclasses import replace

from assist_common.records import Board, HelpRequest, Outcome, Refusal, Score, Ticket
from assist_common.states import LEASE_STATES, Ending, TicketState

Judge = Callable[[Ticket], tuple[float, bool]]
_JUDGED = (*LEASE_STATES, TicketState.SCORING)


class Requester:
    """One request at a time. A request found open on the board is taken up again."""

    def __init__(
        self,
        rover: str,
        *,
        send: Callable[[HelpRequest | Score], None],
        judge: Judge,
        on_end: Callable[[Outcome], object],
    ) -> None:
        self.rover = rover
        self.request: HelpRequest | None = None
        self.ticket: Ticket | None = None
        self.taken: HelpRequest | None = None  # One that a person has opened for this robot.
        self.refusal = ""  # Why the latest request was refused, if it was.
        self._send = send
        self._judge = judge
        self._on_end = on_end
        self._score: Score | None = None
        self._ended = ""

    def ask(self, request: HelpRequest) -> None:
        if self.request is None:
            self.request = request
            if not self.refusal:  # Else `repeat` sends it, so that no loop runs at full speed.
                self._send(request)
            self.refusal = ""

    def finish(self, now_s: float) -> None:
        if self.ticket and self.ticket.state in _JUDGED and self._score is None:
            score, complete = self._judge(self.ticket)
            if not math.isfinite(score) or not 0 <= score <= 1:
                raise ValueError(f"a judge's score must be from 0 to 1, not {score}")
            blank = self._blank_score(self.ticket.request, now_s)
            self._score = replace(
                blank, lease_id=self.ticket.lease_id, score=score, complete=complete
            )
            self._send(self._score)

    def withdraw(self, now_s: float) -> None:
        if self.request:
            self._score = replace(self._blank_score(self.request, now_s), withdrawn=True)
            self._send(self._score)

    def hear_board(self, board: Board, now_s: float) -> None:
        own = [t for t in board.tickets if t.request.rover == self.rover]
        self.taken = next((t.request for t in own if t.request.opened_by), None)
        if self.request is None:
            found = (t.request for t in own if not t.request.scores_later)
            self.request = next((each for each in found if each.id != self._ended), None)
        wanted = self.request.id if self.request else None
        self.ticket = next((t for t in own if t.request.id == wanted), None)
        if self.ticket is None:
            return
        if self._score and self._score.lease_id not in (0, self.ticket.lease_id):
            self._score = None  # That lease was revoked before its score arrived.
        if self.ticket.state == TicketState.SCORING:
            self.finish(now_s)

    def hear_outcome(self, outcome: Outcome) -> None:
        if outcome.final and self._concerns(outcome):
            self._ended = outcome.request_id
            self.request = self.ticket = self._score = None
            self._on_end(outcome)

    def hear_refusal(self, refusal: Refusal) -> None:
        if self.ticket is None and self.request and self._concerns(refusal):
            self.refusal = refusal.reason
            ended = Outcome(
                stamp_s=refusal.stamp_s,
                request_id=refusal.request_id,
                rover=self.rover,
                task_type=self.request.task_type,
                ending=Ending.REFUSED,
                final=True,
            )
            self.request = self._score = None
            self._on_end(ended)

    def repeat(self) -> None:
        """Send again what has had no effect. A closed request is answered with its outcome."""
        if self.request and self.ticket is None:
            self._send(self.request)
        if self._score:
            self._send(self._score)

    def _concerns(self, news: Outcome | Refusal) -> bool:
        request = self.request
        return request is not None and (news.request_id, news.rover) == (request.id, self.rover)

    def _blank_score(self, request: HelpRequest, now_s: float) -> Score:
        return Score(stamp_s=now_s, request_id=request.id, rover=self.rover)
