"""The client through which any robot asks for help. See docs/own_robot.md."""

import uuid
from collections.abc import Callable, Sequence

from assist_common import topics
from assist_common.bus.base import Bus
from assist_common.records import HelpRequest, Outcome, Refusal, Score, Ticket
from assist_selector.client.requester import Judge, Requester

_REPEAT_S = 0.5


class BusClient:
    """Asks for help on behalf of one robot, one request at a time, through restarts and loss.

    `judge(ticket)` is called when a recovery ends and returns `(score, complete)`: a score from
    0 to 1, and whether the subtask is now done. `on_end(outcome)` is called once when the request
    closes, however it closes. A question is not judged, and its answer is `outcome.reply`.
    """

    def __init__(
        self,
        bus: Bus,
        rover: str,
        *,
        judge: Judge,
        on_end: Callable[[Outcome], object],
        log: Callable[[str], object],
    ) -> None:
        self._bus, self._log = bus, log
        self._send_request = bus.publisher(topics.REQUESTS)
        self._send_score = bus.publisher(topics.SCORES)
        self._requester = Requester(rover, send=self._send, judge=judge, on_end=on_end)
        bus.subscribe(topics.BOARD, lambda board: self._requester.hear_board(board, self._now))
        bus.subscribe(topics.OUTCOMES, self._requester.hear_outcome)
        bus.subscribe(topics.REFUSALS, self._hear_refusal)
        bus.every(_REPEAT_S, self._requester.repeat)

    @property
    def request(self) -> HelpRequest | None:
        """The open request, if any. After a restart it is taken up from the board."""
        return self._requester.request

    @property
    def ticket(self) -> Ticket | None:
        """The open request's state and operator, once the selector has it."""
        return self._requester.ticket

    @property
    def refusal(self) -> str:
        """Why the latest request ended as `refused`; else empty."""
        return self._requester.refusal

    @property
    def taken(self) -> HelpRequest | None:
        """While a person has taken control unasked, their request: see `opened_by` and `reason`."""
        return self._requester.taken

    def ask(
        self,
        task_type: str,
        reason: str,
        *,
        difficulty: float = 1.0,
        priority: float = 1.0,
        goal: Sequence[float] = (),
        position: Sequence[float] = (),
        subtask_id: str = "",
        failure: str = "",
        request_id: str = "",
        kind: str = "",
        choices: Sequence[str] = (),
        picture: bytes = b"",
        modes: Sequence[str] = (),
    ) -> None:
        """Ask for help. Does nothing while a request is open. See HelpRequest.msg."""
        self._requester.ask(
            HelpRequest(
                stamp_s=self._now,
                id=request_id or uuid.uuid4().hex,
                rover=self._requester.rover,
                task_type=task_type,
                difficulty=difficulty,
                reason=reason,
                goal=tuple(goal),
                position=tuple(position),
                subtask_id=subtask_id,
                failure=failure,
                priority=priority,
                kind=kind,
                choices=tuple(choices),
                picture=picture,
                modes=tuple(modes),
            )
        )

    def finish(self) -> None:
        """End the lease now and have it judged, because the robot sees that the job is done."""
        self._requester.finish(self._now)

    def withdraw(self) -> None:
        """Close the request unscored, because help is no longer needed."""
        self._requester.withdraw(self._now)

    @property
    def _now(self) -> float:
        return self._bus.now_s()

    def _hear_refusal(self, refusal: Refusal) -> None:
        if refusal.rover == self._requester.rover:
            self._log(f"refused: {refusal.reason}")
        self._requester.hear_refusal(refusal)

    def _send(self, record: HelpRequest | Score) -> None:
        if isinstance(record, Score):
            self._send_score(record)
        else:
            self._send_request(record)
