"""A number, the arrows or a click selects a choice."""

from assist_common.records import HelpRequest, Reply
from assist_common.states import Answer
from assist_tasks.base import Task
from teleop_ui.operator import views
from teleop_ui.operator.controls import Stick
from teleop_ui.operator.modes.base import Hand
from teleop_ui.operator.modes.question import Question
from teleop_ui.operator.situation import Situation
from teleop_ui.screen.parts import Button, Group, Part


class Choice(Question):
    numbered = True

    def __init__(self, situation: Situation) -> None:
        super().__init__(situation)
        choices, filled = self.request.choices, self.suggestion.choice
        self.chosen = choices.index(filled) if filled in choices else None

    @staticmethod
    def suits(question: HelpRequest | None, task: Task, way: str) -> bool:
        return question is not None

    @property
    def suggested(self) -> bool:
        return (
            self.chosen is not None and self.request.choices[self.chosen] == self.suggestion.choice
        )

    @property
    def answer(self) -> Reply | None:
        if self.chosen is None:
            return None
        return Reply(
            answer=Answer.ANSWERED, choice=self.request.choices[self.chosen], source=self.source
        )

    def choose(self, index: int) -> None:
        if 0 <= index < len(self.request.choices):
            self.chosen = index

    def step(self, stick: Stick) -> None:
        way = 1 if stick.right >= stick.up else -1
        self.choose(0 if self.chosen is None else self.chosen + way)

    def view(self, hand: Hand) -> list[Part]:
        hint = "Choose by number, arrows or mouse, then send."
        hint = f"Your answer: {self.answer.choice}" if self.answer else hint
        buttons = tuple(self._button(index, hand) for index in range(len(self.request.choices)))
        prompt = self.prompt(hand, hint, Group("options", "grid", buttons))
        return [prompt, views.camera(self.situation)] if self.situation.has_camera else [prompt]

    def _button(self, index: int, hand: Hand) -> Button:
        key, text, lit = str(index + 1), self.request.choices[index], index == self.chosen
        return Button(f"number_{key}", text, key, enabled=hand.free, lit=lit, aim=hand.subject)
