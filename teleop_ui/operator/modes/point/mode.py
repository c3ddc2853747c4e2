"""A click on the map places the point, and the arrows move it."""

from dataclasses import replace

from assist_common.records import HelpRequest, Reply
from assist_common.sensors import Point
from assist_common.states import Answer, HelpKind
from assist_tasks.base import Task
from teleop_ui import words
from teleop_ui.operator import views
from teleop_ui.operator.controls import Stick
from teleop_ui.operator.modes.base import Hand
from teleop_ui.operator.modes.question import Question
from teleop_ui.operator.situation import Situation
from teleop_ui.screen.map import flag
from teleop_ui.screen.parts import Part
from teleop_ui.trail import point_of

STEPS = 56  # Of an arrow key, across the map.
YELLOW = "#ffd60a"


class PointOnMap(Question):
    repeat_s = 0.05

    def __init__(self, situation: Situation) -> None:
        super().__init__(situation)
        self.point: Point | None = point_of(self.suggestion.point)

    @staticmethod
    def suits(question: HelpRequest | None, task: Task, way: str) -> bool:
        return question is not None and question.kind == HelpKind.POINT

    @property
    def suggested(self) -> bool:
        return self.point == self.suggestion.point

    @property
    def answer(self) -> Reply | None:
        return (
            Reply(answer=Answer.ANSWERED, point=self.point, source=self.source)
            if self.point
            else None
        )

    def pick(self, x: float, y: float, pane: str) -> None:
        if point_of((x, y)):
            self.point = round(float(x), 2), round(float(y), 2)

    def step(self, stick: Stick) -> None:
        """The point sets out from the robot."""
        step_m = 2 * self.situation.senses.viewport.window.half_m / STEPS
        x_m, y_m = self.point or self.situation.place or (0.0, 0.0)
        self.pick(x_m + stick.right * step_m, y_m + stick.up * step_m, "map")

    def view(self, hand: Hand) -> list[Part]:
        pane = views.map_of(self.situation, [self.point] if self.point else [])
        pane = replace(pane, share=6, picking=self.situation.seat.can_respond)
        hint = "Click the map, or move the point with the arrows."
        if self.point:
            hint = f"Your point: {words.point(self.point)}"
            pane = replace(pane, marks=(*pane.marks, *flag(self.point, YELLOW)))
        return [self.prompt(hand, hint), pane]
