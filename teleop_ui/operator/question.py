"""An answer to a robot's question, while the operator makes it."""

import math

from assist_common.packed import Packed
from assist_common.records import HelpRequest, Reply
from assist_common.states import Answer, HelpKind
from teleop_ui.operator.controls import Stick
from teleop_ui.sensors import Point
from teleop_ui.trail import point_of

FIRST_REPEAT_S, REPEAT_S = 0.35, 0.05
CHOICE_REPEAT_S = 0.35


class Question:
    """Choosing and sending are two steps, so that no stray key or click answers a robot."""

    def __init__(self, request: HelpRequest) -> None:
        self.request = request
        self.picture = Packed(0.0, request.picture) if request.picture else None
        self.chosen: int | None = None
        self.point: Point | None = None
        self._step_s: float | None = None  # When a held stick steps again.

    @property
    def wants_point(self) -> bool:
        return self.request.kind == HelpKind.POINT

    @property
    def answer(self) -> Reply | None:
        if self.chosen is not None:
            return Reply(answer=Answer.ANSWERED, choice=self.request.choices[self.chosen])
        return Reply(answer=Answer.ANSWERED, point=self.point) if self.point else None

    def choose(self, index: int) -> None:
        if 0 <= index < len(self.request.choices):
            self.chosen = index

    def pick(self, x_m: float, y_m: float) -> None:
        if self.wants_point and point_of((x_m, y_m)):
            self.point = round(float(x_m), 2), round(float(y_m), 2)

    def steer(self, stick: Stick, start: Point, step_m: float, now_s: float) -> None:
        """A step at once, and more while the stick is held. A point sets out from `start`."""
        if not (stick.right or stick.up):
            self._step_s = None
            return
        if self._step_s is not None and now_s < self._step_s:
            return
        repeat_s = REPEAT_S if self.wants_point else CHOICE_REPEAT_S
        self._step_s = now_s + (FIRST_REPEAT_S if self._step_s is None else repeat_s)
        if self.wants_point:
            x_m, y_m = self.point or start
            self.pick(x_m + stick.right * step_m, y_m + stick.up * step_m)
        elif self.chosen is None:
            self.choose(0)
        else:
            self.choose(self.chosen + int(math.copysign(1, stick.right - stick.up)))
