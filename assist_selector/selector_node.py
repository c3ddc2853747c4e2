"""The selector as a ROS node."""

import gc
import sys
import time
from collections.abc import Callable
from functools import partial
from typing import Any

from assist_common import topics
from assist_common.records import Decision, Outcome
from assist_common.ros import wire
from assist_common.ros.node import ERROR, OK, AssistNode, run_node
from assist_selector.admission import RefusedError
from assist_selector.journal import JournalWriteError
from assist_selector.prior import lessons_from
from assist_selector.startup import open_selector
from assist_selector.views import RosterView, board_of

TICK_S = 0.05
BOARD_S = 0.4
GATHER_S = 0.003  # Requests that arrive within this time are assigned together.


class SelectorNode(AssistNode):
    def __init__(self) -> None:
        super().__init__("selector")
        self._send_decision = wire.publisher(self, topics.DECISIONS)
        self._send_outcome = wire.publisher(self, topics.OUTCOMES)
        self._send_board = wire.publisher(self, topics.BOARD)
        start = self.mission.start_from
        self.out.mkdir(parents=True, exist_ok=True)
        self._selector = selector = open_selector(
            self.mission, self.out, self._announce, lambda: lessons_from(start) if start else ()
        )
        self._frozen = False
        self._board_s, self._board_revision = 0.0, -1
        self._listen(topics.REQUESTS, selector.hear_request, then_dispatch=True)
        self._listen(topics.REPLIES, selector.hear_reply, then_dispatch=True)
        self._listen(topics.SCORES, selector.hear_score, then_dispatch=True)
        self._listen(topics.ORDERS, selector.hear_order, then_dispatch=True)
        self._listen(topics.PRESENCE, selector.hear_presence)
        for operator in selector.state.team:
            self._listen(
                topics.INDICATORS.of(operator), partial(selector.hear_indicators, operator)
            )
        if selector.state.info:
            wire.publisher(self, topics.RUN_INFO)(selector.state.info)
        self._send_roster, self._roster = wire.publisher(self, topics.ROSTER), RosterView(selector)
        self._gather = wire.every(self, GATHER_S, self._tick)
        wire.every(self, TICK_S, self._tick)
        wire.every(self, 1.0, self._each_second)
        gc.freeze()  # A full collection of what was imported would hold up an offer.

    def close(self) -> None:
        self._selector.journal.close()

    def _listen(
        self, topic: topics.Topic[Any], hear: Callable[[Any], None], then_dispatch: bool = False
    ) -> None:
        def receive(record: Any) -> None:
            self._attempt(partial(hear, record))
            if then_dispatch and self._gather.is_canceled():
                self._gather.reset()

        wire.subscribe(self, topic, receive)

    def _attempt(self, action: Callable[[], None]) -> None:
        try:
            resets = self._selector.clock_resets
            self._selector.set_time(self.now_s(), time.monotonic())
            if self._selector.clock_resets != resets:
                self.complain("clock", "the mission clock went back; all leases were revoked")
            action()
        except RefusedError as refusal:
            self.complain("messages", f"refused: {refusal}")
        except JournalWriteError as error:
            self._frozen = True
            self.diagnose("journal", ERROR, f"{error}. Every rover is stopped until then")

    def _announce(self, entry: Decision | Outcome) -> None:
        if isinstance(entry, Decision):
            self._send_decision(entry)
        else:
            self._send_outcome(entry)

    def _tick(self) -> None:
        self._gather.cancel()
        if not self._frozen:
            self._attempt(self._selector.expire)
            self._attempt(self._selector.dispatch)
        since_s = time.monotonic() - self._board_s
        changed = self._board_revision != self._selector.revision
        if since_s >= BOARD_S or (changed and since_s >= TICK_S / 2):
            self._board_s, self._board_revision = time.monotonic(), self._selector.revision
            self._send_board(board_of(self._selector, frozen=self._frozen))

    def _each_second(self) -> None:
        if self._frozen:
            self._attempt(self._thaw)
        self._send_roster(self._roster.roster())

    def _thaw(self) -> None:
        self._selector.journal.probe()
        self._frozen = False
        self.diagnose("journal", OK, "can be written again")


def main() -> int:
    return run_node(SelectorNode)


if __name__ == "__main__":
    sys.exit(main())
