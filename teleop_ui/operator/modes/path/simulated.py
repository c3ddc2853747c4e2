"""A simulated operator who draws paths, and the time that it takes them."""

import math
from dataclasses import replace

import numpy as np

from assist_common.paths import stance_of
from assist_common.records import Command, Reply
from assist_common.states import Answer
from assist_tasks.base import Drawing, Form, Screen
from teleop_ui.operator.seat import Seat

LOOK_S = 3.0  # To take in the picture and the map, and choose a way.
CLICK_S = 1.3  # To point at a waypoint and click.
KEY_S = 0.5  # To mark a leg as reversed.
SEND_S = 1.5  # To check the swept footprint and press Enter.
SPREAD = 0.25  # The standard deviation of the logarithm of the whole.
LAPSE_S = 2.5  # On average, as at the wheel.


class SimulatedDrawing:
    """It lasts for the whole lease, so it remembers what it has seen when a path comes back."""

    def __init__(self, seat: Seat, drawing: Drawing, rng: np.random.Generator) -> None:
        self.given_up = False
        self._seat, self._drawing, self._rng = seat, drawing, rng
        self._reply: Reply | None = None
        self._send_s = math.inf

    def step(self, view: Screen, form: Form, now_s: float) -> Command:
        seat, pose = self._seat, view.pose
        asked_s = seat.ticket.request.stamp_s if seat.ticket else math.inf
        if self._reply is None and pose is not None and pose.stamp_s >= asked_s:
            if (path := self._drawing.draw(pose, form)) is None:
                self.given_up = True
                return Command()
            stance = stance_of(pose).numbers
            path = replace(path, origin=stance, odometry=stance)
            self._reply = Reply(answer=Answer.PATH, path=path)
            self._send_s = now_s + form.reaction_s + self._duration_s(path.backwards, form)
        elif self._reply and now_s >= self._send_s:
            seat.respond(self._reply)
            self._reply = None
        return Command()

    def _duration_s(self, backwards: tuple[bool, ...], form: Form) -> float:
        work_s = LOOK_S + CLICK_S * len(backwards) + KEY_S * backwards.count(True) + SEND_S
        work_s *= self._rng.lognormal(0, SPREAD)
        lapses = self._rng.poisson(form.lapses_per_s * work_s)
        return work_s + float(self._rng.exponential(LAPSE_S, lapses).sum())
