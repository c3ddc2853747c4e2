"""A supervisor's instructions, each followed until the selector answers it."""

import uuid
from collections.abc import Callable
from dataclasses import dataclass, replace

from assist_common.records import Instruction, Receipt
from teleop_ui import words

ANSWER_S = 3.0
UNANSWERED = "The selector did not answer, so it may not have been done."


@dataclass(frozen=True)
class Giver:
    """Whoever pressed the button. `tell` shows them why an order was not done."""

    tell: Callable[[str], None] = lambda _: None
    name: str = ""  # Of somebody who has signed in.
    seat: str = ""  # The operator that they are, if any.
    supervises: bool = True


class Instructions:
    def __init__(self, send: Callable[[Instruction], None], steady_s: Callable[[], float]) -> None:
        self._send, self._steady_s = send, steady_s
        self._open: dict[str, tuple[Instruction, Giver, float]] = {}

    def give(self, instruction: Instruction, giver: Giver) -> None:
        """It is sent once, so that it cannot take effect much later."""
        sent = replace(instruction, id=uuid.uuid4().hex)
        self._open[sent.id] = sent, giver, self._steady_s() + ANSWER_S
        self._send(sent)

    def hear(self, receipt: Receipt) -> None:
        if receipt.id in self._open:
            _, giver, _ = self._open.pop(receipt.id)
            if receipt.refusal:
                giver.tell(f"Refused. {words.sentence(receipt.refusal)}.")

    def give_up(self) -> list[Instruction]:
        """On those whose answer is overdue."""
        now_s = self._steady_s()
        overdue = [each for each in self._open.values() if now_s > each[2]]
        for instruction, giver, _ in overdue:
            del self._open[instruction.id]
            giver.tell(UNANSWERED)
        return [instruction for instruction, _, _ in overdue]
