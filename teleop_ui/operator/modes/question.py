"""What the modes that answer a robot's question share. Nothing in them moves the robot."""

from abc import abstractmethod
from dataclasses import replace

from assist_common.packed import Packed
from assist_common.records import HelpRequest, Ticket
from teleop_ui import words
from teleop_ui.operator.controls import Stick
from teleop_ui.operator.modes.base import Hand, HelpMode
from teleop_ui.operator.modes.stepper import FIRST_REPEAT_S, Stepper
from teleop_ui.operator.situation import Situation
from teleop_ui.screen.pane import Pane
from teleop_ui.screen.parts import Button, Group, Part, Text, card, row
from teleop_ui.words import Status

LONG_TEXT = 160


class Question(HelpMode):
    """Choosing and sending are two steps, so that no stray key or click answers a robot."""

    repeat_s = FIRST_REPEAT_S

    def __init__(self, situation: Situation) -> None:
        super().__init__(situation)
        self.request = situation.seat.question or HelpRequest()
        self._picture = Packed(0.0, self.request.picture) if self.request.picture else None
        self._stepper = Stepper(self.repeat_s)

    @abstractmethod
    def step(self, stick: Stick) -> None:
        """Change the answer by one step of the arrows or the stick."""

    def steer(self, hand: Hand) -> None:
        stick = replace(hand.stick, spin=0.0)
        if self._stepper.steps(stick, self.situation.steady_s()):
            self.step(hand.stick)

    def offer(self, ticket: Ticket) -> Status:
        if self.suggested:  # Enter would send it, so no button may say that it only accepts.
            return Status("warn", "?", _title(ticket), self.approval, ("decline",))
        detail = "Answer at once, or accept to have more time."
        return Status("warn", "?", _title(ticket), detail, ("accept", "decline"))

    def progress(self, ticket: Ticket, hand: Hand) -> Status:
        return Status("good", "?", _title(ticket), "It is yours to answer.")

    def prompt(self, hand: Hand, hint: str, choices: Part | None = None) -> Group:
        ticket, ready = self.situation.seat.ticket, hand.free and self.answer is not None
        text = " ".join((self.request.reason or words.spoken(self.request.task_type)).split())
        send = Button("confirm", "Send the answer", "Enter", "good", ready, aim=hand.subject)
        hint = f"{hint} · {self.approval}" if self.suggested else hint
        return card(
            "question",
            "Question",
            Text(text, "heading" if len(text) < LONG_TEXT else "strong", "text"),
            Text(words.sentence(ticket.note), name="note") if ticket and ticket.note else None,
            self._photo(),
            choices,
            row("controls", Text(hint, share=1), send),
            share=6,
        )

    def _photo(self) -> Part:
        if self._picture is None:
            return Text("", name="no_photo", share=1)
        label, fault = "The robot's picture for this question", self._picture.fault
        return Pane("photo", label, photo=None if fault else self._picture, fault=fault)


def _title(ticket: Ticket) -> str:
    return f"{ticket.request.rover} has a question: {words.spoken(ticket.request.task_type)}"
