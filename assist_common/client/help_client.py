"""The client through which any robot asks for help. See docs/own_robot.md."""

import uuid
from collections.abc import Callable, Sequence

from rclpy.node import Node

from assist_common import topics
from assist_common.client.requester import Judge, Requester
from assist_common.records import HelpRequest, Outcome, Refusal, Score, Ticket
from assist_common.ros import wire

_REPEAT_S = 0.5


class HelpClient:
    """Asks for help on behalf of one robot, one request at a time, through restarts and loss.

    `judge(ticket)` is called when a recovery ends and returns `(score, complete)`: a score from
    0 to 1, and whether the subtask is now done. `on_end(outcome)` is called once when the request
    closes, however it closes.
    """

    def __init__(
        self, node: Node, rover: str, *, judge: Judge, on_end: Callable[[Outcome], object]
    ) -> None:
        self._node = node
        self._send_request = wire.publisher(node, topics.REQUESTS)
        self._send_score = wire.publisher(node, topics.SCORES)
        self._requester = Requester(rover, send=self._send, judge=judge, on_end=on_end)
        wire.subscribe(
            node, topics.BOARD, lambda board: self._requester.hear_board(board, self._now)
        )
        wire.subscribe(node, topics.OUTCOMES, self._requester.hear_outcome)
        wire.subscribe(node, topics.REFUSALS, self._hear_refusal)
        wire.every(node, _REPEAT_S, self._requester.repeat)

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
        return wire.mission_time_s(self._node)

    def _hear_refusal(self, refusal: Refusal) -> None:
        if refusal.rover == self._requester.rover:
            self._node.get_logger().error(f"refused: {refusal.reason}", throttle_duration_sec=5.0)
        self._requester.hear_refusal(refusal)

    def _send(self, record: HelpRequest | Score) -> None:
        if isinstance(record, Score):
            self._send_score(record)
        else:
            self._send_request(record)
